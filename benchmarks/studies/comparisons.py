"""How often the default design finds the better model, or loses the best."""

import numpy as np
from scipy import stats
from sklearn import clone
from tabulate import tabulate

from sklearn_holdout import StratifiedKFold, compare_estimators

from ._learners import Centroids, Stump, Tree
from ._worlds import World, draw, stream

RUNS = 500
# A learner, the rows, and the weaker model's share of the signal.
CONTESTS = [
    (Centroids, 100, 0.5),
    (Centroids, 500, 0.75),
    (Centroids, 2000, 0.87),
    (Stump, 200, 0.5),
    (Tree, 200, 0.5),
]


def _comparisons(learner, n_rows, strengths):
    world, rng = World(strengths=strengths), stream(n_rows, strengths)
    models = {block: learner(block) for block in range(len(strengths))}
    for _ in range(RUNS):
        X, y, _ = draw(world, n_rows, rng)
        result = compare_estimators(models, X, y, scoring="accuracy", progress=False)
        yield result, models, X, y


def left_out_rate(learner, n_rows):
    """Return how often the best of five, by a hair, is not in ``tied_with_best``."""
    runs = _comparisons(learner, n_rows, (1.02, 1, 1, 1, 1))
    return 100 * np.mean([0 not in result.tied_with_best for result, *_ in runs])


def claim_rates(learner, n_rows, strength):
    """Return how often our test, and the 5x2cv F test, find a difference.

    Where there is one, a claim in the wrong direction does not count.
    """
    claims = []
    for result, *data in _comparisons(learner, n_rows, (1, strength)):
        gap = result.difference(0, 1)
        tests = (gap.value, gap.p_value < 0.05), _five_by_two(*data)
        claims.append([real and (lead > 0 or strength == 1) for lead, real in tests])
    return 100 * np.mean(claims, axis=0)


def _five_by_two(models, X, y):
    """Return the first model's lead, and whether Alpaydin's F test calls it real."""
    hits = [
        [
            np.mean(clone(m).fit(X[train], y[train]).predict(X[test]) == y[test])
            for m in models.values()
        ]
        for train, test in StratifiedKFold(2, n_repeats=5, random_state=0).split(X, y)
    ]
    gaps = np.subtract(*np.transpose(hits)).reshape(5, 2)
    limit = stats.f.ppf(0.95, 10, 5) * 2 * gaps.var(axis=1, ddof=1).sum()
    return gaps.mean(), (gaps**2).sum() > limit


def main():
    rows = [
        [
            f"{learner.__name__}, {n_rows:,}",
            *claim_rates(learner, n_rows, strength),
            *claim_rates(learner, n_rows, 1),
        ]
        for learner, n_rows, strength in CONTESTS
    ]
    headers = ["Learner, rows", "Power", "Power, F", "False", "False, F"]
    print(tabulate(rows, headers, "rst", floatfmt=".1f"))
    for learner, n_rows in [(Centroids, 300), (Stump, 100)]:
        rate = left_out_rate(learner, n_rows)
        print(f"Best of five left out, {learner.__name__}, {n_rows} rows: {rate:.1f}%")
