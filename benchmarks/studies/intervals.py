"""How often intervals hold the truth, and how often tests err, on known problems.

Each run draws data and compares two models that are equally good by symmetry. The
truth is the first one's score on 30,000 new rows: that of the model that was scored if
there is one test set, else that of the model refitted on all rows.
"""

import copy
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn import clone
from tabulate import tabulate

from sklearn_holdout import (
    Holdout,
    KFold,
    LeaveOneOut,
    StratifiedHoldout,
    StratifiedKFold,
    TimeSeriesSplit,
    compare_estimators,
)

from ._learners import Centroids, LeastSquares, RegressionStump, Stump, Tree
from ._worlds import COSTS, World, draw, stream, true_metrics

RUNS = 500
_TRUTH_ROWS = 30_000
# A new large sample this often keeps its own luck out of the coverage.
_RUNS_PER_TRUTH = 25
_PREFIT_TRAIN_ROWS = 200

EVEN, RARE = World(), World((0.95, 0.05), 2.5)
FOUR, NUMBERS = World((0.5, 0.3, 0.15, 0.05)), World(None)
WEIGHTED, COSTLY = World(weighted=True), World((0.8, 0.2))


class Setting(NamedTuple):
    design: str
    data: str
    world: World
    learner: type
    n_rows: int
    cv: Any = None


def _settings():
    def design(name, cv, *rows):
        return [Setting(name, *row, cv) for row in rows]

    ten_groups, fifty_groups = World(n_groups=10), World(n_groups=50)
    return [
        *design(
            "default",
            None,
            ("even", EVEN, Centroids, 30),
            ("even", EVEN, Centroids, 100),
            ("even", EVEN, Centroids, 1000),
            ("even", EVEN, Stump, 100),
            ("even", EVEN, Stump, 500),
            ("even", EVEN, Tree, 100),
            ("5% positive", RARE, Centroids, 100),
            ("5% positive", RARE, Centroids, 1000),
            ("5% positive", RARE, Stump, 100),
            ("5% positive", RARE, Stump, 500),
            ("30 columns", World(width=30), Centroids, 100),
            ("no signal", World(separation=0), Centroids, 100),
            ("1% errors", World(separation=4.7), Centroids, 200),
            ("4 classes", FOUR, Centroids, 100),
            ("4 classes", FOUR, Centroids, 500),
            ("4 classes", FOUR, Stump, 200),
            ("weights", WEIGHTED, Centroids, 200),
            ("costs", COSTLY, Centroids, 200),
            ("numbers", NUMBERS, LeastSquares, 50),
            ("numbers", NUMBERS, LeastSquares, 1000),
            ("numbers", NUMBERS, RegressionStump, 200),
            ("heavy tails", World(None, heavy_tails=True), LeastSquares, 200),
        ),
        *design(
            "2 folds",
            2,
            ("even", EVEN, Tree, 200),
            ("30 columns", World(width=30), Centroids, 100),
            ("numbers", NUMBERS, LeastSquares, 50),
        ),
        *design("3 folds", 3, ("even", EVEN, Stump, 500)),
        *design(
            "5 folds",
            5,
            ("even", EVEN, Stump, 100),
            ("even", EVEN, Tree, 500),
            ("5% positive", RARE, Stump, 500),
            ("numbers", NUMBERS, RegressionStump, 200),
        ),
        *design(
            "10 folds",
            10,
            ("5% positive", RARE, Centroids, 200),
            ("even", EVEN, Stump, 200),
        ),
        *design("20 folds", 20, ("even", EVEN, Stump, 200)),
        *design(
            "5 folds, twice",
            StratifiedKFold(5, n_repeats=2, random_state=0),
            ("even", EVEN, Stump, 200),
        ),
        *design(
            "10 folds, 5 times",
            StratifiedKFold(10, n_repeats=5, random_state=0),
            ("even", EVEN, Stump, 200),
        ),
        *design("10 plain folds", KFold(10), ("even", EVEN, Centroids, 100)),
        *design(
            "holdout",
            StratifiedHoldout(0.25, shuffle=False),
            ("even", EVEN, Stump, 100),
            ("5% positive", RARE, Centroids, 1000),
        ),
        *design(
            "holdout", Holdout(shuffle=False), ("numbers", NUMBERS, LeastSquares, 200)
        ),
        *design(
            "10 holdouts",
            StratifiedHoldout(0.25, n_repeats=10, random_state=0),
            ("even", EVEN, Stump, 200),
        ),
        *design(
            "prefit",
            "prefit",
            ("even", EVEN, Centroids, 30),
            ("even", EVEN, Stump, 1000),
            ("5% positive", RARE, Centroids, 100),
            ("4 classes", FOUR, Centroids, 200),
            ("weights", WEIGHTED, Centroids, 100),
            ("costs", COSTLY, Centroids, 50),
            ("numbers", NUMBERS, LeastSquares, 30),
            ("weighted numbers", World(None, weighted=True), LeastSquares, 100),
            ("heavy tails", World(None, heavy_tails=True), LeastSquares, 100),
            ("10 groups", ten_groups, Centroids, 300),
            ("memory 0.9", World(memory=0.9), Centroids, 500),
        ),
        *design(
            "leave-one-out",
            LeaveOneOut(),
            ("even", EVEN, Stump, 40),
            ("even", EVEN, Stump, 100),
            ("numbers", NUMBERS, LeastSquares, 40),
        ),
        *design(
            "rebalanced",
            LeaveOneOut(rebalance=True, random_state=0),
            ("even", EVEN, Centroids, 40),
        ),
        *design(
            "grouped",
            None,
            ("10 groups", ten_groups, Centroids, 200),
            ("50 groups", fifty_groups, Stump, 300),
            ("numbers, 20 groups", World(None, n_groups=20), LeastSquares, 200),
        ),
        *design(
            "forward",
            None,
            ("memory 0.5", World(memory=0.5), Stump, 300),
            ("memory 0.98", World(memory=0.98), Centroids, 300),
            ("numbers, memory 0.9", World(None, memory=0.9), LeastSquares, 300),
        ),
        *design(
            "20 forward",
            TimeSeriesSplit(20, test_size=15),
            ("memory 0.9", World(memory=0.9), Centroids, 500),
        ),
    ]


SETTINGS = _settings()


def _run(setting, rng):
    """Return a comparison, and the two fitted models that its intervals are for."""
    world, cv = setting.world, setting.cv
    X, y, keywords = draw(world, setting.n_rows, rng)
    weights = keywords.get("sample_weight")
    models = [setting.learner(block, world.width) for block in (0, 1)]
    if cv == "prefit":
        first = models[0].fit(*draw(world, _PREFIT_TRAIN_ROWS, rng)[:2])
        models = fitted = [first, copy.copy(first).set_params(block=1)]
    elif setting.design == "holdout":
        ((train, _),) = cv.split(X, y)
        fitted = [clone(model).fit(X[train], y[train]) for model in models]
    else:
        fitted = [clone(model).fit(X, y, weights) for model in models]
    costs = COSTS if world is COSTLY else None
    named = dict(enumerate(models))
    return compare_estimators(
        named, X, y, cv=cv, costs=costs, progress=False, **keywords
    ), fitted


def _note_coverage(outcomes, estimate, truth):
    if np.isfinite(estimate.high - estimate.low):
        outcomes.append(estimate.low - 1e-12 <= truth <= estimate.high + 1e-12)


def simulate(setting, runs=RUNS):
    """Return the runs' outcomes by (what, metric); a run with no claim has none."""
    rng = stream(setting.design, setting.data, setting.learner.__name__, setting.n_rows)
    found = defaultdict(list)
    for run in range(runs):
        if run % _RUNS_PER_TRUTH == 0:
            new_rows = setting.world.sample(_TRUTH_ROWS, rng, independent=True)[:2]
        result, fitted = _run(setting, rng)
        truth, other = (true_metrics(model, *new_rows) for model in fitted)
        evaluation = result.evaluations[0]
        for metric, estimate in evaluation.metrics.items():
            _note_coverage(found["coverage", metric], estimate, truth[metric])
            gap = result.difference(0, 1, metric)
            _note_coverage(found["gap", metric], gap, truth[metric] - other[metric])
            # Models fitted on one train set really differ, and a holdout may show it.
            if setting.design != "holdout" and not np.isnan(gap.p_value):
                found["false", metric].append(gap.p_value < 0.05)
        scores = evaluation.fold_scores[result.metric]
        if len(scores) > 1 and not np.isnan(scores).any():
            reach = stats.t.ppf(0.975, len(scores) - 1) * scores.std(ddof=1)
            miss = abs(scores.mean() - truth[result.metric]) * np.sqrt(len(scores))
            found["usual t", result.metric].append(miss <= reach)
        if setting.design == "default" and result.metric == "accuracy":
            accuracy = evaluation.metrics["accuracy"]
            if not setting.world.weighted:
                wilson = _wilson_width(accuracy.value, setting.n_rows)
                found["width", "accuracy"].append(
                    (accuracy.high - accuracy.low) / wilson
                )
    return found


def _wilson_width(share, size):
    pseudo_count = stats.norm.ppf(0.975) ** 2 / size
    return (
        2
        * np.sqrt(pseudo_count * (share * (1 - share) + pseudo_count / 4))
        / (1 + pseudo_count)
    )


def rates(found, what):
    """Return, by metric, the share of runs with a claim in which ``what`` held."""
    return {
        metric: 100 * np.mean(outcomes)
        for (kind, metric), outcomes in found.items()
        if kind == what and outcomes
    }


def _row(setting, found):
    def cell(what, pick):
        values = list(rates(found, what).values())
        return f"{pick(values):.1f}" if values else "-"

    def first(values):
        return values[0]

    return [
        setting.design,
        f"{setting.data}, {setting.learner.__name__}, {setting.n_rows:,}",
        cell("usual t", first),
        cell("coverage", first),
        cell("coverage", min),
        cell("gap", min),
        cell("false", max),
    ]


def _summary(results):
    lines = []
    for what, worst in [
        ("coverage", min),
        ("gap", min),
        ("false", max),
        ("usual t", min),
    ]:
        by_metric = defaultdict(list)
        for found in results:
            for metric, rate in rates(found, what).items():
                by_metric["all"].append(rate)
                by_metric[metric].append(rate)
        lines += [
            [what, metric, len(values), np.mean(values), worst(values)]
            for metric, values in by_metric.items()
        ]
    return tabulate(lines, ["", "metric", "cases", "mean", "worst"], floatfmt=".1f")


def main():
    results = [simulate(setting) for setting in SETTINGS]
    headers = [
        "Design",
        "Data, learner, rows",
        "Usual t",
        "First",
        "Worst",
        "Gap",
        "False",
    ]
    rows = list(map(_row, SETTINGS, results))
    print(tabulate(rows, headers, "rst", disable_numparse=True), end="\n\n")
    print(_summary(results), end="\n\n")
    usual = [
        rate
        for setting, found in zip(SETTINGS, results, strict=True)
        if setting.design.endswith("folds")
        for rate in rates(found, "usual t").values()
    ]
    print(f"Usual t, one pass: mean {np.mean(usual):.1f}, worst {min(usual):.1f}")
    widths = [
        rate / 100 for found in results for rate in rates(found, "width").values()
    ]
    print(f"Width over Wilson's: mean {np.mean(widths):.2f}, most {max(widths):.2f}")
