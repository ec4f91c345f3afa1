"""The best constant prediction for the held-out rows, by the ranking metric."""

from contextlib import suppress

import numpy as np

from .._data import FloatArray
from .._data.target import Target
from .._inference import Design
from . import LABELS, Outputs
from .criteria import Criterion, Opaque, Resampled, Tallied

# Beyond this, only the most frequent classes are tried, unless there are costs.
_MOST_CLASSES_TRIED = 100


def baseline_output(
    criterion: Criterion, target: Target, design: Design
) -> np.ndarray | None:
    """Return the best constant's output; None for a scorer that needs a model."""
    if isinstance(criterion, Opaque):
        return None
    truth = target.truth[design.rows]
    weights = np.ones(len(truth)) if design.weights is None else design.weights
    if target.classes is not None:
        constants = _class_constants(criterion, target, truth, weights)
    elif target.kind == "multilabel":
        constants = _label_sets(criterion, truth, weights)
    else:
        counted = weights > 0
        constants = _number_constants(criterion, truth[counted], weights[counted])
    if len(constants) == 1 and target.kind != "regression":
        return np.repeat(constants, len(truth), axis=0)
    found = []
    for constant in constants:
        output = np.repeat([constant], len(truth), axis=0)
        # A constant may lie outside the metric's domain, as 0 does for a deviance.
        with suppress(ValueError):
            found.append((criterion.measure(output, target, design).value, output))
    if not found:
        return None
    sign = 1 if criterion.greater_is_better else -1
    return max(found, key=lambda each: np.nan_to_num(sign * each[0], nan=-np.inf))[1]


def _class_constants(
    criterion: Criterion, target: Target, truth: np.ndarray, weights: FloatArray
) -> list[np.ndarray]:
    totals = np.bincount(truth, weights, target.n_classes)
    if criterion.methods != LABELS:
        return [totals / totals.sum()]
    tried = np.argsort(-totals, kind="stable")
    if target.costs is None:
        tried = tried[:_MOST_CLASSES_TRIED]
    if not isinstance(criterion, Tallied):
        return list(tried[: 2 if isinstance(criterion, Resampled) else None])
    # One weighted row stands for each class, and a segment for each constant.
    size, metric = target.n_classes, criterion.metric
    table = Outputs(
        np.tile(np.arange(size), len(tried)),
        tried.repeat(size),
        np.arange(len(tried)).repeat(size),
        len(tried),
        np.tile(totals, len(tried)),
        size,
        target.positive,
        target.costs,
    )
    values = metric.value(metric.tally(table))
    return [tried[values.argmax() if metric.greater_is_better else values.argmin()]]


def _name_of(criterion: Criterion) -> str:
    return criterion.metric.name if isinstance(criterion, Tallied | Resampled) else ""


def _label_sets(
    criterion: Criterion, truth: np.ndarray, weights: FloatArray
) -> list[np.ndarray]:
    shares = weights @ truth / weights.sum()
    if criterion.methods != LABELS:
        return [shares]
    name = _name_of(criterion)
    if name in ("accuracy", "error_rate"):
        packed = np.packbits(truth.astype(bool), axis=1)
        _, first, sets = np.unique(packed, True, True, axis=0)
        return [truth[first[np.bincount(sets.ravel(), weights).argmax()]]]
    if not name.endswith(("_micro", "_samples")) or name.startswith("recall"):
        return [np.ones(len(shares), dtype=np.intp)]
    if name.startswith("precision"):
        return [(np.arange(len(shares)) == shares.argmax()).astype(np.intp)]
    # Given the number of labels predicted, each adds its own gain to F1. Jaccard's
    # index rises with F1: exactly if pooled, and nearly if averaged over rows.
    lengths = truth.sum(axis=1)
    if name.endswith("_micro"):
        lengths = np.full(len(truth), shares.sum())
    distinct, codes = np.unique(lengths, return_inverse=True)
    hits = np.array([np.bincount(codes, weights * column) for column in truth.T])
    sizes = np.arange(1, min(len(shares), _MOST_CLASSES_TRIED) + 1)
    gains = 1 / (sizes[:, None] + distinct) @ hits.T
    is_chosen = (-gains).argsort(axis=1).argsort(axis=1) < sizes[:, None]
    return [is_chosen[np.vecdot(gains, is_chosen).argmax()].astype(np.intp)]


def _densest_half(values: FloatArray, weights: FloatArray) -> float:
    """Return the middle of the shortest range that holds over half of the weight."""
    order = values.argsort()
    values, reached = values[order], weights[order].cumsum()
    ends = reached.searchsorted(reached - weights[order] + reached[-1] / 2, "right")
    highs = np.append(values, np.inf)[ends]
    start = (highs - values).argmin()
    return (values[start] + highs[start]) / 2


def _number_constants(
    criterion: Criterion, truth: FloatArray, weights: FloatArray
) -> list[np.ndarray]:
    name = _name_of(criterion)
    if name == "median_absolute_error":
        return [np.apply_along_axis(_densest_half, 0, truth, weights)]
    if name == "max_error":
        return [(truth.min() + truth.max()) / 2]
    if "squared_log" in name:
        return [np.expm1(weights @ np.log1p(truth) / weights.sum())]
    if "absolute" not in name:
        return [weights @ truth / weights.sum()]
    shares = np.broadcast_to(weights, truth.T.shape).T
    if "percentage" in name:
        shares = shares / np.maximum(np.abs(truth), np.finfo(float).eps)
    return [np.quantile(truth, 0.5, axis=0, weights=shares, method="inverted_cdf")]
