"""The best constant prediction for the held-out rows, by the ranking metric."""

import numpy as np

from .._inference import Design, Estimate
from .._inputs import FloatArray
from .._metrics import LABELS, Outputs
from .criteria import Criterion, Opaque, Resampled, Tallied
from .target import Target

# Beyond this, only the most frequent classes are tried, unless there are costs.
_MOST_CLASSES_TRIED = 100


def measure_baseline(
    criterion: Criterion, target: Target, design: Design, confidence: float
) -> Estimate | None:
    """Return the best constant's estimate; None for a scorer that needs a model."""
    if isinstance(criterion, Opaque):
        return None
    truth = target.truth[design.rows]
    weights = np.ones(len(truth)) if design.weights is None else design.weights
    if target.classes is not None:
        constants = _class_constants(criterion, target, truth, weights)
    elif target.kind == "multilabel":
        shares = weights @ truth / weights.sum()
        labels = [(shares > 0.5).astype(np.intp), np.ones(len(shares), dtype=np.intp)]
        constants = labels if criterion.methods == LABELS else [shares]
    else:
        constants = _number_constants(criterion, truth, weights)
    found = [
        criterion.measure(np.repeat([constant], len(truth), axis=0), target, design)
        for constant in constants
    ]
    sign = 1 if criterion.greater_is_better else -1
    best = max(found, key=lambda each: np.nan_to_num(sign * each.value, nan=-np.inf))
    return best.estimate(confidence)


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


def _number_constants(
    criterion: Criterion, truth: FloatArray, weights: FloatArray
) -> list[np.ndarray]:
    name = criterion.metric.name if isinstance(criterion, Tallied | Resampled) else ""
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
