"""The best constant prediction, which a model must beat to be of use."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from .._data.target import Target
from .._inference import Design
from .._inference.measurement import defined_mean
from .influence import SmoothMetric
from .metric import LABELS, Metric
from .outputs import Outputs
from .scorer import Scorer

# Beyond this, only the most frequent classes are tried, unless there are costs.
_MOST_CLASSES_TRIED = 100


def baseline_output(
    scorer: Scorer, target: Target, design: Design
) -> np.ndarray | None:
    """Return the best constant for the held-out rows, as a model's output would be.

    There is none for a scorer that needs a model, or that no constant suits.
    """
    if (metric := scorer.metric) is None:
        return None
    best, found = -np.inf, None
    for constant in _constants(scorer, metric, target, design):
        output = np.repeat([constant], len(design.rows), axis=0)
        if metric.is_ranking:
            return output
        # A constant may lie outside the metric's domain, as 0 does for a deviance.
        with suppress(ValueError):
            outputs = scorer.outputs(output, target, design)
            repeats = replace(
                outputs, segments=design.repeats, n_segments=design.n_repeats
            )
            value = _sign(metric) * defined_mean(metric.by_segment(repeats))
            if value > best:
                best, found = value, output
    return found


def _constants(
    scorer: Scorer, metric: Metric, target: Target, design: Design
) -> list[np.ndarray]:
    """List the constants among which the best one is."""
    truth = target.truth[design.rows]
    weights = np.ones(len(truth)) if design.weights is None else design.weights
    if target.classes is None:
        return [metric.best_constant(truth[weights > 0], weights[weights > 0])]
    totals = np.bincount(truth, weights, target.n_classes)
    if metric.methods != LABELS:
        return [totals / totals.sum()]
    tried = np.argsort(-totals, kind="stable")
    if target.costs is None:
        tried = tried[:_MOST_CLASSES_TRIED]
    if scorer.row_scores or metric.is_of_numbers:
        return list(tried)
    if not isinstance(metric, SmoothMetric):
        return list(tried[:2])
    # One weighted row stands for each class, and a segment for each constant.
    size = target.n_classes
    table = Outputs(
        np.tile(np.arange(size), len(tried)),
        tried.repeat(size),
        np.arange(len(tried)).repeat(size),
        len(tried),
        np.tile(totals, len(tried)),
        target.classes,
        target.positive,
        target.costs,
    )
    return [tried[(_sign(metric) * metric.by_segment(table)).argmax()]]


def _sign(metric: Metric) -> int:
    return 1 if metric.greater_is_better else -1
