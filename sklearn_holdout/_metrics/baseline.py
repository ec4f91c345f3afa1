"""The constant predictions that a model must beat to be of use."""

from collections.abc import Iterator

import numpy as np

from .._data import FloatArray, IntArray
from .._data.target import Target
from .._inference import Design
from .half_samples import ResampledMetric
from .metric import LABELS, Metric
from .outputs import Outputs
from .row_mean import MEAN

# Beyond this, only the most frequent classes are tried, unless there are costs.
_MOST_CLASSES_TRIED = 100
# The same for a metric that takes a pass over all rows for each.
_MOST_CLASSES_RESAMPLED = 10


def constant_outputs(
    metric: Metric, target: Target, design: Design
) -> Iterator[np.ndarray]:
    """Yield held-out outputs among which the best constant's are.

    Forward in time, each split has its own constant, which its past gives.
    """
    if design.forecasts is not None:
        for summaries in design.forecasts:
            for by_split in _forecasts(metric, target, summaries):
                yield by_split[design.splits]
        return
    truth = target.truth[design.rows]
    weights = np.ones(len(truth)) if design.weights is None else design.weights
    if target.classes is None:
        constants = [metric.best_constant(truth[weights > 0], weights[weights > 0])]
    else:
        shares = np.bincount(truth, weights, target.n_classes)[None] / weights.sum()
        constants = [each[0] for each in _for_classes(metric, target, shares)]
    for constant in constants:
        yield np.repeat([constant], len(truth), axis=0)


def _forecasts(
    metric: Metric, target: Target, summaries: FloatArray
) -> list[np.ndarray]:
    """List the ways to turn one rule's summary of each split's past into outputs."""
    if target.classes is not None:
        return _for_classes(metric, target, summaries)
    if target.kind == "multilabel" and metric.methods == LABELS:
        likeliest = summaries == summaries.max(axis=1, keepdims=True)
        label_sets = summaries > 0.5, likeliest, summaries > 0
        return [each.astype(np.intp) for each in label_sets]
    return [summaries.reshape(-1, *target.truth.shape[1:])]


def _for_classes(
    metric: Metric, target: Target, shares: FloatArray
) -> list[np.ndarray]:
    """List the outputs that may be best for each row of ``shares`` of the classes."""
    if metric.methods != LABELS:
        return [shares]
    by_frequency = np.argsort(-shares, axis=1, kind="stable").T
    if target.costs is None:
        by_frequency = by_frequency[:_MOST_CLASSES_TRIED]
    if isinstance(metric, ResampledMetric):
        return list(by_frequency[:_MOST_CLASSES_RESAMPLED])
    if metric is MEAN or metric.is_of_numbers:
        return list(by_frequency)
    values = np.array([_value(metric, target, shares, each) for each in by_frequency])
    best = np.nan_to_num(metric.sign * values, nan=-np.inf).argmax(axis=0)
    return [by_frequency[best, np.arange(len(shares))]]


def _value(
    metric: Metric, target: Target, shares: FloatArray, labels: IntArray
) -> FloatArray:
    """Score each label on its row of ``shares``, a weighted row for each class."""
    segments, truth = np.indices(shares.shape).reshape(2, -1)
    coding = target.classes, target.positive, target.costs
    rows = Outputs(
        truth, labels[segments], segments, len(shares), shares.ravel(), *coding
    )
    return metric.by_segment(metric.adapt(rows))
