"""How often the intervals of subgroups, thresholds and curves hold the truth.

The truth is that of the model which the report names, on a large new sample.
"""

from collections import defaultdict

import numpy as np
from sklearn import clone
from sklearn.metrics import roc_curve
from tabulate import tabulate

from sklearn_holdout import compare_estimators
from sklearn_holdout._reports.results.plots import one_versus_rest

from ._learners import Centroids, LeastSquares, Stump
from ._worlds import World, draw, stream, true_metrics

RUNS, POPULATION = 300, 20_000
EVEN, NUMBERS = World(separation=1.5), World(priors=None)
SETTINGS = {
    "default, 200 rows": (EVEN, Centroids, 200, None),
    "default, 1,000 rows": (EVEN, Centroids, 1000, None),
    "default, stump": (EVEN, Stump, 300, None),
    "default, 15% positive": (World((0.85, 0.15)), Centroids, 500, None),
    "default, weights": (World(weighted=True), Centroids, 300, None),
    "default, numbers": (NUMBERS, LeastSquares, 250, None),
    "5 folds": (EVEN, Centroids, 300, 5),
    "30 groups": (World(n_groups=30), Centroids, 400, None),
    "forward": (World(memory=0.8), Centroids, 500, None),
    "prefit": (EVEN, Centroids, 250, "prefit"),
    "prefit, 30 groups": (World(n_groups=30), Centroids, 400, "prefit"),
    "prefit, numbers": (NUMBERS, LeastSquares, 250, "prefit"),
}


def subgroups_of(X):
    """Two large subgroups whose targets differ, and one of a tenth of the rows."""
    return np.where(X[:, 9] > 1.4, "small", np.where(X[:, 5] > 0.3, "high", "low"))


def true_curves(model, X, y):
    risk = model.predict_proba(X)[:, 1]
    false, true, _ = roc_curve(y, risk)
    alarms = np.interp(0.6, true, false) * (1 - y.mean())
    return {
        "roc": np.interp(0.25, false, true),
        "precision_recall": 0.6 * y.mean() / (0.6 * y.mean() + alarms),
        "net_benefit": np.mean((risk >= 0.3) * np.where(y, 1, -0.3 / 0.7)),
        "recall": np.mean(risk[y == 1] >= 0.3),
        "precision": np.mean(y[risk >= 0.3]) if (risk >= 0.3).any() else 0.0,
    }


def one_run(world, learner, n_rows, cv, population, rng):
    """Yield each figure's name, its interval and its truth."""
    X, y, keywords = draw(world, n_rows, rng)
    models = [learner(block) for block in (0, 1)]
    if cv == "prefit":
        fitted = models = [each.fit(*draw(world, 200, rng)[:2]) for each in models]
    else:
        weights = keywords.get("sample_weight")
        fitted = [clone(each).fit(X, y, weights) for each in models]
    scoring = ["accuracy", "roc_auc"]
    if not world.priors:
        scoring = ["mean_absolute_error", "root_mean_squared_error"]
    result = compare_estimators(
        dict(enumerate(models)), X, y, cv=cv, scoring=scoring, **keywords
    )
    report, metric = result.evaluations[0], result.metric
    parts, names = report.by(subgroups_of(X)), subgroups_of(population[0])
    truths = {
        name: true_metrics(fitted[0], *(each[names == name] for each in population))
        for name in parts
    }
    for name, part in parts.items():
        for key in scoring:
            found = part.metrics[key]
            size = "small" if name == "small" else "large"
            yield f"{size} subgroup", (found.low, found.high), truths[name][key]
    gap = parts.difference("high", "low")
    yield "gap", (gap.low, gap.high), truths["high"][metric] - truths["low"][metric]
    # The hardest case for no_worse: a margin just short of the true loss.
    scores = [true_metrics(each, *population)[metric] for each in fitted]
    worse = int(np.argmin(scores) if world.priors else np.argmax(scores))
    claims = result.no_worse(worse, 1 - worse, margin=0.999 * np.ptp(scores))
    yield "wrong no_worse", (1, 1), claims
    if learner is Centroids:
        truth = true_curves(fitted[0], *population)
        for key, found in report.at_threshold(0.3).metrics.items():
            if key in ("recall", "precision"):
                yield "threshold", (found.low, found.high), truth[key]
        ((_, contest),) = one_versus_rest(report, "calibration")
        for kind, x in (("roc", 0.25), ("precision_recall", 0.6), ("net_benefit", 0.3)):
            curve = getattr(contest, kind)("")
            ends = [np.interp(x, curve.x, end) for end in (curve.low, curve.high)]
            yield kind, ends, truth[kind]


def main():
    rows = []
    for name, (world, learner, n_rows, cv) in SETTINGS.items():
        rng, held = stream("sign off", name), defaultdict(list)
        population = world.sample(POPULATION, rng, independent=True)[:2]
        for _ in range(RUNS):
            for figure, (low, high), truth in one_run(
                world, learner, n_rows, cv, population, rng
            ):
                if not np.isnan(low):
                    held[figure].append(low <= truth <= high)
        rows.append({"setting": name} | {k: 100 * np.mean(v) for k, v in held.items()})
    figures = [key for key in rows[0] if key != "setting"]
    means = {key: np.mean([row[key] for row in rows if key in row]) for key in figures}
    print(f"Percentages of the runs that made a claim, of {RUNS} for each setting")
    print(tabulate([*rows, {"setting": "mean"} | means], "keys", "rst", ".1f"))
