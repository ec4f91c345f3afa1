"""Each kind of interval holds a known truth, and is no wider than it needs to be.

The ideal half-width is the 95th percentile of the distance to the truth. These runs are
few, so the bounds are loose; the studies in ``benchmarks`` measure it closely.
"""

import numpy as np
import pytest
from scipy import stats

from benchmarks.studies._learners import Centroids, LeastSquares, Stump
from benchmarks.studies._worlds import COSTS, World, draw, stream, true_metrics
from sklearn_holdout import LeaveOneOut, compare_estimators, evaluate

EVEN, NUMBERS, FOUR = World(), World(None), World((0.4, 0.3, 0.2, 0.1))


def check(estimates, truths, widest):
    value, low, high = np.array([(e.value, e.low, e.high) for e in estimates]).T
    assert np.mean((low <= truths) & (truths <= high)) >= 0.87
    ideal = np.quantile(np.abs(value - truths), 0.95)
    assert 0.8 < np.mean(high - low) / 2 / ideal < widest


@pytest.mark.parametrize(
    ("world", "metrics"),
    [
        (EVEN, ["accuracy", "precision", "f1", "roc_auc", "cost"]),
        (FOUR, ["recall_macro", "f1_macro", "roc_auc_ovr"]),
        (NUMBERS, ["root_mean_squared_error", "mean_absolute_error", "r2"]),
        (World(weighted=True), ["accuracy", "roc_auc"]),
        (World(n_groups=25), ["accuracy"]),
        (World(None, n_groups=25), ["mean_absolute_error"]),
        (World(None, memory=0.8), ["mean_absolute_error"]),
    ],
)
def test_intervals_on_one_test_set(world, metrics):
    rng = stream("one test set")
    new_rows = world.sample(30_000, rng, independent=True)[:2]
    models = [(Centroids if world.priors else LeastSquares)(block) for block in (0, 1)]
    models = [model.fit(new_rows[0][:100], new_rows[1][:100]) for model in models]
    truth, other = (true_metrics(model, *new_rows) for model in models)
    options = {"scoring": metrics, "costs": COSTS if "cost" in metrics else None}
    results = [
        compare_estimators(
            dict(enumerate(models)), X, y, cv="prefit", **options, **given
        )
        for X, y, given in (draw(world, 300, rng) for _ in range(100))
    ]
    for name in metrics:
        check([r.evaluations[0].metrics[name] for r in results], truth[name], 1.5)
        gaps = [result.difference(0, 1, name) for result in results]
        check(gaps, truth[name] - other[name], 1.5)


def test_intervals_from_random_halves():
    rng = stream("halves")
    estimates = [
        evaluate(
            lambda X: X[:, 0],
            np.zeros((150, 1)),
            rng.normal(size=150),
            cv="prefit",
            scoring="neg_median_absolute_error",
        ).metrics["median_absolute_error"]
        for _ in range(40)
    ]
    check(estimates, stats.norm.ppf(0.75), 1.7)


@pytest.mark.parametrize(
    ("world", "learner", "cv", "widest"),
    [
        (EVEN, Centroids, None, 1.5),
        (EVEN, Stump, None, 1.5),
        (NUMBERS, LeastSquares, None, 1.5),
        (EVEN, Centroids, 5, 1.6),
        (EVEN, Stump, 5, 1.6),
    ],
)
def test_intervals_for_the_refitted_model(world, learner, cv, widest):
    rng = stream("refitted")
    metric = "accuracy" if world.priors else "mean_absolute_error"
    new_rows = world.sample(5000, rng)[:2]
    models = {block: learner(block) for block in (0, 1)}
    results, truths = [], []
    for _ in range(80):
        X, y, _ = draw(world, 200, rng)
        results.append(compare_estimators(models, X, y, cv=cv, scoring=metric))
        fitted = (learner(block).fit(X, y) for block in models)
        truths.append([true_metrics(model, *new_rows)[metric] for model in fitted])
    first, second = np.transpose(truths)
    check([result.evaluations[0].metrics[metric] for result in results], first, widest)
    gaps = [result.difference(0, 1) for result in results]
    check(gaps, first - second, 1.6 if cv is None else 2.6)
    assert np.mean([gap.p_value < 0.05 for gap in gaps]) <= 0.12


@pytest.mark.parametrize("separation", [0, 2])
def test_leave_one_out_seldom_tells_equal_stumps_apart(separation):
    rng, models = stream("leave-one-out"), {0: Stump(0), 1: Stump(1)}
    samples = (draw(World(separation=separation), 50, rng)[:2] for _ in range(40))
    results = (
        compare_estimators(models, X, y, cv=LeaveOneOut(), scoring="accuracy")
        for X, y in samples
    )
    assert sum(len(result.tied_with_best) == 1 for result in results) <= 2
