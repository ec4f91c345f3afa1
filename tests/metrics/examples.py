"""Targets, outputs and designs that the tests of metrics share."""

import numpy as np

from sklearn_holdout._data.target import Target
from sklearn_holdout._inference import Design
from sklearn_holdout._metrics import LABELS
from sklearn_holdout._metrics.catalogue import find_metrics, metric_names
from sklearn_holdout._splitters.splits import Splits


def cases(keep=lambda metric: True):
    """List each name with each kind of target that it suits."""
    return [
        (name, kind)
        for name in metric_names()
        for metric in filter(keep, find_metrics(name))
        for kind in metric.targets
    ]


def draw(kind, methods, n_rows, rng):
    """Return a target, and the outputs of a model that has some skill."""
    if kind in ("regression", "multioutput"):
        y = rng.uniform(2, 9, n_rows if kind == "regression" else (n_rows, 2))
        return Target("regression", y, y), y + rng.uniform(-1, 2, y.shape)
    if kind == "multilabel":
        y = rng.randint(2, size=(n_rows, 3))
        scores = 1 / (1 + np.exp(1 - 2 * y - rng.normal(size=y.shape)))
        return Target(kind, y, y), scores.round().astype(
            int
        ) if methods == LABELS else scores
    shares = [0.6, 0.4] if kind == "binary" else [0.4, 0.3, 0.2, 0.1]
    classes = np.arange(len(shares))
    y = rng.choice(classes, n_rows, p=shares)
    odds = np.exp(
        1.2 * (y[:, None] == classes) + rng.normal(size=(n_rows, len(shares)))
    )
    scores = odds / odds.sum(axis=1, keepdims=True)
    costs = rng.uniform(1, 5, (len(shares),) * 2) * (classes[:, None] != classes)
    target = Target(kind, y, y, classes, 1, costs)
    return target, scores.argmax(axis=1) if methods == LABELS else scores


def folds(n_rows, n_folds=1, n_repeats=1):
    """Cut the rows into consecutive test sets."""
    rows = np.arange(n_rows)
    tests = np.array_split(rows, n_folds) * n_repeats
    return Splits.from_splits([(np.delete(rows, test), test) for test in tests], n_rows)


def design_of(n_rows, n_folds=1, **keywords):
    return Design.of(folds(n_rows, n_folds), **keywords)
