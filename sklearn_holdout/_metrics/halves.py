"""The spread of any metric, from its values on random halves of the held-out rows."""

import math

import numpy as np

from .._data import FloatArray, IntArray
from .._inference.design import Design
from .._inference.measurement import Measurement, defined_mean
from .._inference.scales import Bounded, Logarithmic, Scale
from .._inference.uncertainty import Uncertainty
from . import OtherMetric, is_ranking

_N_HALVES = 40


def measure_by_halves(
    metric: OtherMetric, truth: np.ndarray, output: np.ndarray, design: Design
) -> Measurement:
    """Measure a metric of which nothing is known but its values.

    A half's distance from the whole varies as the whole's from the truth does, even
    for a median, where the jackknife fails.
    """

    def score(part: IntArray) -> float:
        pieces = [part]
        if is_ranking(metric.name):
            pieces = [part[run] for run in _runs(design.segments[part])]
        weights = design.weights
        values = [
            metric(truth[at], output[at], None if weights is None else weights[at])
            for at in pieces
        ]
        return defined_mean(np.array(values))

    scale = _scale_of(metric)
    repeats = _runs(design.repeats)
    by_repeat = np.array([score(part) for part in repeats])
    fold_scores = np.full(design.n_splits, np.nan)
    if design.n_splits == design.n_repeats:
        fold_scores = by_repeat
    elif not design.has_one_row_tests:
        fold_scores = np.array([score(part) for part in _runs(design.segments)])
    # Every model gets the same halves, so that their differences are paired.
    rng = np.random.RandomState(0)

    def deviations(units: IntArray) -> FloatArray:
        gaps = np.empty(_N_HALVES)
        for draw in range(_N_HALVES):
            part = repeats[repeat := draw % len(repeats)]
            present = np.flatnonzero(np.bincount(units[part]))
            is_kept = np.zeros(present[-1] + 1, dtype=bool)
            is_kept[rng.permutation(present)[: len(present) // 2]] = True
            half = part[is_kept[units[part]]]
            gaps[draw] = score(half) - by_repeat[repeat] if len(half) else np.nan
        is_defined = np.isfinite(gaps)
        factor = math.sqrt(min(1.0, design.coverage) / max(1, is_defined.sum()))
        return np.where(is_defined, gaps * factor, 0.0)

    uncertainty = Uncertainty(design, fold_scores)
    if scale is not None:
        units = [design.rows, *(each.codes for each in design.clusterings)]
        n_clusters = min((c.n_distinct for c in design.clusterings), default=math.inf)
        found = tuple(map(deviations, units))
        size = _telling_rows(metric, truth, design)
        uncertainty = Uncertainty(
            design, fold_scores, found, size, n_clusters, _N_HALVES
        )
    value = defined_mean(by_repeat)
    return Measurement(value, fold_scores, uncertainty, scale, is_approximate=True)


def _scale_of(metric: OtherMetric) -> Scale | None:
    name = metric.name
    if name == "max_error":
        return None  # A sample's maximum says nothing of how large errors can get.
    if name.startswith("d2_"):
        return Logarithmic(perfect=1.0)
    if name.endswith(("_error", "_deviance", "_ratio")) or name == "mutual_info_score":
        return Logarithmic()
    return Bounded(-1.0 if name.startswith("adjusted_") else 0.0, 1.0)


def _telling_rows(metric: OtherMetric, truth: np.ndarray, design: Design) -> float:
    """Count the distinct rows of equal weight that the metric rests on."""
    weights = np.ones(len(truth)) if design.weights is None else design.weights
    size = weights.sum() ** 2 / (weights @ weights) / len(truth)
    if metric.n_classes and is_ranking(metric.name):
        shares = np.bincount(truth, minlength=metric.n_classes) / len(truth)
        if metric.n_classes == 2 and metric.name == "average_precision":
            shares = shares[[metric.positive]]
        shares = shares[shares > 0]
        size *= len(shares) ** 2 / np.sum(1 / shares) if len(shares) else 0.0
    return size * design.n_distinct_rows


def _runs(codes: IntArray) -> list[IntArray]:
    return np.split(np.arange(len(codes)), np.flatnonzero(np.diff(codes)) + 1)
