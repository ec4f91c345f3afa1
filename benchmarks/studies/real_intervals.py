"""Coverage and width of intervals and tests, with real tables as the populations.

Each run draws a sample and cross-validates on it. The truth is the score, on the whole
table, of the model refitted on the sample. The ideal half-width is the 95th percentile
of the distance between the estimate and that truth. The first repeats of the default
design serve as the designs with fewer.
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from sklearn_holdout import KFold, StratifiedKFold
from sklearn_holdout._data.target import Target
from sklearn_holdout._inference import Design, difference
from sklearn_holdout._metrics import LABELS, named_scorer
from sklearn_holdout._splitters.splits import Splits

from ._populations import (
    DEVELOPMENT,
    SET_ASIDE,
    boosting,
    load,
    logistic,
    neighbours,
    ridge,
    tree,
    undersampled,
)
from ._worlds import metrics_of, stream

FOLDS, REPEATS = 5, (5, 3, 1)
_SMALL = dict.fromkeys([logistic, undersampled, neighbours, tree, boosting], 100)
# By sample size, each learner's runs. The first learner is compared with the others.
# None that memorises gets 10,000 rows, as it would know much of the table by heart.
CLASSIFIERS = {
    300: _SMALL,
    1500: _SMALL,
    10_000: dict.fromkeys([logistic, undersampled, boosting], 30),
}
REGRESSORS = {
    300: {ridge: 300, boosting: 100},
    1500: {ridge: 300, boosting: 100},
    10_000: {ridge: 100},
}
OF_CLASSES = ["accuracy", "roc_auc", "precision", "recall", "f1"]
OF_NUMBERS = ["mean_absolute_error", "root_mean_squared_error", "r2"]


def draw_rows(population, n_rows, run):
    """Draw a sample. For classes, runs 2i and 2i + 1 are twins.

    Twins have the same labels and independent rows, so a learner on one and the same
    learner on the other are two models that are equally good.
    """
    y = load(population)[1]
    is_twinned = y.dtype.kind == "i"
    rng = stream(*population[:2], n_rows, run // 2 if is_twinned else run)
    rows = rng.integers(len(y), size=n_rows)
    while is_twinned and np.bincount(y[rows], minlength=2).min() < FOLDS:
        rows = rng.integers(len(y), size=n_rows)
    for label in (0, 1) if is_twinned and run % 2 else ():
        has_label = y[rows] == label
        rows[has_label] = rng.choice(np.flatnonzero(y == label), has_label.sum())
    return rows


def cross_validate(population, n_rows, learner, run):
    """Return a sample's target, its splits, the held-out predictions and the truth."""
    all_X, all_y = load(population)
    rows = draw_rows(population, n_rows, run)
    X, y, rng = all_X[rows], all_y[rows], stream(population.table, n_rows, run, "fit")
    splitter = KFold if y.dtype.kind == "f" else StratifiedKFold
    splits = list(splitter(FOLDS, n_repeats=max(REPEATS), random_state=0).split(X, y))
    predicted = [learner(X[train], y[train], rng)(X[test]) for train, test in splits]
    refitted = learner(X, y, rng)(all_X)
    if y.dtype.kind == "i":
        refitted = np.column_stack([1 - refitted, refitted])
    return y, splits, np.concatenate(predicted), metrics_of(all_y, refitted)


def measure(y, splits, predicted, truth):
    """Return each metric's measurement and its truth, by the number of repeats."""
    target, names = Target("regression", y, y), OF_NUMBERS
    if y.dtype.kind == "i":
        target, names = Target("binary", y, y, np.arange(2)), OF_CLASSES
    found = {}
    for n_repeats in REPEATS:
        design = Design.of(Splits.from_splits(splits[: FOLDS * n_repeats], len(y)))
        for name in names:
            scorer, output = named_scorer(name, target), predicted[: len(design.rows)]
            if target.n_classes and scorer.methods == LABELS:
                output = (output > 0.5).astype(np.intp)
            found[n_repeats, name] = scorer.measure(output, target, design), truth[name]
    return found


def _intervals(runs):
    for run in runs:
        for key, (measurement, truth) in run.items():
            yield key, measurement.estimate(0.95), truth


def _differences(pairs):
    for first, second in pairs:
        for key, (ours, our_truth) in first.items():
            theirs, their_truth = second[key]
            yield key, difference(ours, theirs, 0.95), our_truth - their_truth


def simulate(population):
    """Return a row for each interval: of a model, of a gap, or of a gap of twins."""
    y = load(population)[1]
    kind = "classes" if y.dtype.kind == "i" else "light"
    if kind == "light" and stats.skew(y) > 1:
        kind = "skewed"
    records = []
    for n_rows, learners in (CLASSIFIERS if kind == "classes" else REGRESSORS).items():
        reference = None
        for learner, n_runs in learners.items() if n_rows < len(y) else ():
            runs = [
                measure(*cross_validate(population, n_rows, learner, run))
                for run in range(n_runs)
            ]
            found = {"model": _intervals(runs)}
            if reference:
                found["gap"] = _differences(zip(reference, runs, strict=False))
            if kind == "classes":
                found["twins"] = _differences(list(pairwise(runs))[::2])
            reference = reference or runs
            setting = population.table, kind, n_rows, learner.__name__
            records += [
                (*setting, of, *key, each.value, each.low, each.high, truth)
                for of, estimates in found.items()
                for key, each, truth in estimates
            ]
    names = "table target rows learner of repeats metric value low high truth"
    return pd.DataFrame(records, columns=names.split())


def by_setting(runs):
    """Sum up each setting's runs. Coverage and width are of those with both ends."""
    claims = np.isfinite(runs.high - runs.low)
    covers = (runs.low - 1e-12 <= runs.truth) & (runs.truth <= runs.high + 1e-12)
    groups = runs.assign(
        coverage=(100.0 * covers).where(claims),
        no_claim=100.0 * ~claims,
        significant=100.0 * ((runs.low > 0) | (runs.high < 0)),
        margin=((runs.high - runs.low) / 2).where(claims),
        error=(runs.value - runs.truth).abs(),
    ).groupby(list(runs.columns[:7]))
    found = groups[["coverage", "no_claim", "significant", "margin"]].mean()
    ideal = groups.error.quantile(0.95)
    return found.assign(width=found.margin / ideal.where(ideal > 0)).reset_index()


def report(settings):
    def show(title, rows, keys, **columns):
        table = rows.groupby(keys).agg(settings=("coverage", "size"), **columns)
        print(f"{title}\n{table.round(2).to_string()}\n")

    usual = {
        "coverage": ("coverage", "mean"),
        "worst": ("coverage", "min"),
        "no_claim": ("no_claim", "mean"),
        "width": ("width", "mean"),
    }
    models, gaps, twins = (
        settings[settings.of == x] for x in ("model", "gap", "twins")
    )
    show("One model", models, ["repeats", "target", "metric"], **usual)
    show("Differences", gaps, ["repeats", "target", "metric"], **usual)
    false = {"false": ("significant", "mean")}
    show("Equally good models", twins, ["repeats", "learner", "rows"], **false)
    keys = ["table", "target", "learner", "of", "metric"]
    largest = settings[(settings.rows == 10_000) & (settings.of != "twins")]
    default = largest[largest.repeats == max(REPEATS)]
    largest = largest.merge(default, on=keys, suffixes=("", "_default"))
    show(
        "Fewer repeats on 10,000 rows",
        largest.assign(ratio=largest.margin / largest.margin_default),
        ["of", "repeats", "metric"],
        coverage=usual["coverage"],
        width_over_default=("ratio", "mean"),
    )


def main():
    for title, populations in [("Development", DEVELOPMENT), ("Set aside", SET_ASIDE)]:
        print(f"{title}\n{'=' * len(title)}")
        report(by_setting(pd.concat(map(simulate, populations), ignore_index=True)))
