"""How often the intervals of the metrics beyond the defaults hold the truth.

As in the study ``intervals``, the truth is the score on 30,000 new rows: that of the
model that was scored if there is one test set, else that of the model refitted on all
rows. It is computed with none of the package's code. The held-out predictions go
straight to the scorers, which spares each run the checks of a report.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics import make_scorer
from tabulate import tabulate

from sklearn_holdout._data.target import Target
from sklearn_holdout._inference import Design
from sklearn_holdout._metrics import (
    LABELS,
    measure_calibration,
    naive_forecasts,
    read_scoring,
)
from sklearn_holdout._splitters import default_splitter
from sklearn_holdout._splitters.splits import Splits, draw_splits

from ._learners import Centroids, LeastSquares, Stump
from ._worlds import World, _area, draw, stream

RUNS = 300
_TRUTH_ROWS = 30_000
_RUNS_PER_TRUTH = 10
_PREFIT_TRAIN_ROWS = 200


class Setting(NamedTuple):
    design: str
    data: str
    world: World
    n_rows: int
    learner: type = Centroids


def _world(priors=(0.5, 0.5), separation=1.5, **keywords):
    return World(priors, separation, strengths=(1.0,), **keywords)


RARE, FOUR = (0.9, 0.1), (0.4, 0.3, 0.2, 0.1)
SETTINGS = [
    Setting("prefit", "even", _world(), 60),
    Setting("prefit", "10% positive", _world(RARE), 200),
    Setting("prefit", "even", _world(), 1000),
    Setting("prefit", "weights", _world(weighted=True), 200),
    Setting("prefit", "20 groups", _world(n_groups=20), 300),
    Setting("prefit", "memory 0.9", _world(memory=0.9), 500),
    Setting("default", "even", _world(), 100),
    Setting("default", "10% positive", _world(RARE), 300),
    Setting("default", "no signal", _world(RARE, 0.0), 200),
    Setting("default", "even, Stump", _world(), 300, Stump),
    Setting("default", "weights", _world(weighted=True), 200),
    Setting("default", "30 groups", _world(n_groups=30), 300),
    Setting("5 folds", "10% positive", _world(RARE), 300),
    Setting("forward", "memory 0.9", _world(memory=0.9), 400),
    Setting("prefit", "4 classes", _world(FOUR), 200),
    Setting("default", "4 classes", _world(FOUR), 200),
    Setting("default", "4 classes, 30 groups", _world(FOUR, n_groups=30), 300),
    Setting("forward", "4 classes, memory 0.5", _world(FOUR, memory=0.5), 400),
    Setting("prefit", "numbers", _world(None), 100, LeastSquares),
    Setting(
        "default", "numbers, weights", _world(None, weighted=True), 200, LeastSquares
    ),
    Setting(
        "default", "numbers, 30 groups", _world(None, n_groups=30), 300, LeastSquares
    ),
    Setting(
        "forward", "numbers, memory 0.5", _world(None, memory=0.5), 300, LeastSquares
    ),
]


def f2(y, predicted, sample_weight=None):
    hits, true, said = (
        np.average(x, weights=sample_weight) for x in (y * predicted, y, predicted)
    )
    return 5 * hits / (4 * true + said) if hits else 0.0


def pinball(y, predicted, sample_weight=None):
    errors = y - predicted
    return -np.average(np.maximum(0.9 * errors, -0.1 * errors), weights=sample_weight)


def _true_of_two_classes(y, p):
    said, ranked = p > 0.5, y[np.argsort(-p)]
    ends = np.flatnonzero(np.append(np.diff(np.sort(-p)), 1))
    hits = ranked.cumsum()[ends]
    recall, false_alarms = hits / y.sum(), (ends + 1 - hits) / (1 - y).sum()
    x = logit(np.clip(p, 1e-15, 1 - 1e-15))
    return {
        "specificity": np.mean(~said[y == 0]),
        "npv": np.mean(y[~said] == 0),
        "gini": 2 * _area(y == 1, p) - 1,
        "ks": np.abs(recall - false_alarms).max(),
        "average_precision": np.diff(recall, prepend=0) @ (hits / (ends + 1)),
        "d2_brier_score": 1 - np.mean((y - p) ** 2) / y.var(),
        "f2": f2(y, said),
        "slope": _logistic(np.array([np.ones(len(y)), x]), 0, y),
        "intercept": _logistic(np.ones((1, len(y))), x, y),
        "observed_over_expected": y.sum() / p.sum(),
    }


def _logistic(columns, offset, y):
    coefficients = np.zeros(len(columns))
    for _ in range(7):
        p = expit(coefficients @ columns + offset)
        hessian = (columns * p * (1 - p)) @ columns.T
        coefficients += np.clip(np.linalg.solve(hessian, columns @ (y - p)), -2, 2)
    return coefficients[-1]


def _true_of_more_classes(y, p):
    shares = np.bincount(y) / len(y)
    pairs = np.array(list(permutations(range(len(shares)), 2)))
    areas = [
        _area(y[at] == a, p[at, a]) for a, b in pairs for at in [(y == a) | (y == b)]
    ]
    against_rest = [_area(y == label, scores) for label, scores in enumerate(p.T)]
    return {
        "roc_auc_ovo": np.mean(areas),
        "roc_auc_ovo_weighted": np.average(areas, weights=shares[pairs].sum(axis=1)),
        "roc_auc_ovr_weighted": shares @ against_rest,
    }


def _true_of_numbers(y, predicted):
    errors = y - predicted
    return {
        "r2": 1 - np.mean(errors**2) / y.var(),
        "d2_absolute_error_score": 1
        - np.abs(errors).mean() / np.abs(y - np.median(y)).mean(),
        "pinball": pinball(y, predicted),
    }


def _truth(model, X, y):
    if y.dtype.kind == "f":
        return _true_of_numbers(y, model.predict(X))
    p = model.predict_proba(X)
    return (
        _true_of_two_classes(y, p[:, 1])
        if y.max() == 1
        else _true_of_more_classes(y, p)
    )


def _hold_out(setting, rng):
    """Return the final model, a target, a design and the held-out responses."""
    world, n_rows = setting.world, setting.n_rows
    X, y, keywords = draw(world, n_rows, rng)
    weights, times = keywords.pop("sample_weight", None), keywords.get("times")
    target = Target("regression", y, y)
    if world.priors:
        kind = "binary" if len(world.priors) == 2 else "multiclass"
        target = Target(kind, y, y, np.arange(len(world.priors)))

    def fit(rows):
        return setting.learner().fit(
            X[rows], y[rows], None if weights is None else weights[rows]
        )

    if setting.design == "prefit":
        splits = Splits.from_splits([(np.arange(0), np.arange(n_rows))], n_rows)
        final = setting.learner().fit(*draw(world, _PREFIT_TRAIN_ROWS, rng)[:2])
        models = [final]
    else:
        cv = default_splitter(
            5,
            stratify=bool(world.priors),
            grouped="groups" in keywords,
            timed=times is not None,
            n_repeats=5 if setting.design == "default" else 1,
            shuffle=True,
            random_state=0,
            quiet=True,
        )
        splits, final = draw_splits(cv, X, y, **keywords), fit(slice(None))
        models = [fit(splits.train(split)) for split in range(splits.n_splits)]
    design = Design.of(splits, weights=weights, **keywords)
    if times is not None:
        design = replace(
            design, forecasts=naive_forecasts(target, splits, times, weights)
        )
    responses = np.zeros((len(design.rows), max(1, target.n_classes)))
    for split, model in enumerate(models):
        at, rows = splits.span(split), X[splits.test(split)]
        if world.priors:
            responses[at, model.classes_] = model.predict_proba(rows)
        else:
            responses[at, 0] = model.predict(rows)
    return final, target, design, responses


def simulate(setting, runs=RUNS, seed=0):
    """Return, by metric, whether each run's truth was below, inside or above."""
    rng = stream(setting.design, setting.data, setting.n_rows, seed)
    made = {"f2": make_scorer(f2), "pinball": make_scorer(pinball)}
    found, scorers = defaultdict(list), None
    for run in range(runs):
        if run % _RUNS_PER_TRUTH == 0:
            new_rows = setting.world.sample(_TRUTH_ROWS, rng, independent=True)[:2]
        model, target, design, responses = _hold_out(setting, rng)
        truth, measurements = _truth(model, *new_rows), {}
        if target.kind == "binary":
            is_positive = target.truth[design.rows] == 1
            measurements = measure_calibration(responses[:, 1], is_positive, design)
        if scorers is None:
            scoring = {x: made.get(x, x) for x in truth if x not in measurements}
            weighted = setting.world.weighted
            scorers = read_scoring(scoring, None, target, design, weighted=weighted)
        labels = responses.argmax(axis=1) if target.n_classes else responses[:, 0]
        for name, scorer in scorers.by_name.items():
            output = labels if scorer.methods == LABELS else responses
            measurements[name] = scorer.measure(output, target, design)
        for name, measurement in measurements.items():
            estimate = measurement.estimate(0.95)
            if not np.isnan(estimate.low):
                below, above = (
                    truth[name] < estimate.low - 1e-12,
                    truth[name] > estimate.high + 1e-12,
                )
                found[name].append(int(above) - int(below))
    return found


def main():
    by_metric = defaultdict(list)
    for setting in SETTINGS:
        where = f"{setting.design}, {setting.data}, {setting.n_rows:,} rows"
        for name, outcomes in simulate(setting).items():
            by_metric[name].append((100 * np.mean(np.equal(outcomes, 0)), where))
    rows = [
        [name, len(found), np.mean([rate for rate, _ in found]), *min(found)]
        for name, found in by_metric.items()
    ]
    print(
        tabulate(
            rows,
            ["Metric", "Settings", "Mean", "Worst", "Where"],
            "rst",
            floatfmt=".1f",
        )
    )
