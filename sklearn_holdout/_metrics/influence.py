"""Each row's influence on a vectorised metric, from which all its variances follow."""

from collections.abc import Iterable
from dataclasses import replace
from functools import singledispatch
from typing import NamedTuple

import numpy as np
from scipy.special import pdtrc

from .._data import BoolArray, FloatArray
from .._inference.design import Design
from .._inference.measurement import Measurement, defined_mean
from .._inference.scales import (
    Areas,
    Bounded,
    FScores,
    Logarithmic,
    Proportions,
    Scale,
    scale_of_mean,
)
from .._inference.uncertainty import Uncertainty
from . import Metric, Outputs
from .base import ratio
from .class_counts import FRACTIONS, ClassFraction, Matthews, count_classes
from .explained import Explained
from .ranking import AreaUnderRoc, pairs_won
from .row_means import RowMean


class Linearised(NamedTuple):
    """The arguments of ``Uncertainty.of_influence``, for rows of weight 1."""

    by_segment: FloatArray
    by_repeat: FloatArray
    influence: FloatArray
    leverage: FloatArray
    scale: Scale | None
    is_count: bool = False
    may_vanish: bool = False


def measure(metric: Metric, outputs: Outputs, design: Design) -> Measurement:
    """Measure outputs that are cut into the design's segments."""
    found = linearise(metric, outputs, design)
    fold_scores = found.by_segment
    if design.has_one_row_tests:
        fold_scores = np.full(design.n_splits, np.nan)
        if isinstance(metric, RowMean) and not metric.root:
            fold_scores = metric.terms(outputs).astype(np.float64)
    return _finish(found, fold_scores, design)


def measure_mean(terms: FloatArray, scale: Scale, design: Design) -> Measurement:
    """Measure the mean of a term for each held-out prediction."""
    outputs = Outputs.of(design, terms, terms)
    mean = RowMean("mean", True, lambda rows: rows.output)
    return replace(measure(mean, outputs, design), scale=scale, is_count=False)


def measure_columns(
    metric: Metric, columns: Iterable[Outputs], design: Design
) -> Measurement:
    """Measure the mean of a metric over the columns of a target that has several."""
    influence, leverage = np.zeros((2, len(design.rows)))
    by_segment, by_repeat, scales = [], [], []
    for outputs in columns:
        found = linearise(metric, outputs, design)
        influence += np.nan_to_num(found.influence)
        leverage += found.leverage
        by_segment.append(found.by_segment)
        by_repeat.append(found.by_repeat)
        scales.append(found.scale)
    share = design.for_each_row(_inverse(np.isfinite(by_repeat).sum(axis=0)))
    found = Linearised(
        _mean_of_defined(by_segment),
        _mean_of_defined(by_repeat),
        influence * share,
        leverage * share,
        scale_of_mean(scales),
    )
    no_scores = np.full(design.n_splits, np.nan)
    fold_scores = no_scores if design.has_one_row_tests else found.by_segment
    return _finish(found, fold_scores, design)


def _finish(found: Linearised, fold_scores: FloatArray, design: Design) -> Measurement:
    influence, leverage = (
        found.influence,
        np.broadcast_to(found.leverage, len(design.rows)),
    )
    if np.isnan(found.by_repeat).any():
        is_defined = np.isfinite(found.by_repeat)[design.repeats]
        influence, leverage = (
            np.where(is_defined, x, 0.0) for x in (influence, leverage)
        )
    if design.weights is not None:
        influence, leverage = influence * design.weights, leverage * design.weights
    uncertainty = Uncertainty.of_influence(
        design, found.by_repeat, influence, np.array(leverage)
    )
    value = defined_mean(found.by_repeat)
    return Measurement(
        value,
        fold_scores,
        uncertainty,
        found.scale,
        found.is_count,
        may_vanish=found.may_vanish,
    )


@singledispatch
def linearise(metric: Metric, outputs: Outputs, design: Design) -> Linearised:
    """Differentiate each repeat's value by the weight of each of its rows."""
    raise NotImplementedError(type(metric))


@linearise.register
def _of_mean(metric: RowMean, outputs: Outputs, design: Design) -> Linearised:
    terms = metric.terms(outputs)
    tally = np.array([outputs.total(terms), outputs.total()]).T
    pooled = design.pool(tally)
    by_repeat = metric.value(pooled)
    leverage = design.for_each_row(_inverse(pooled[:, 1]))
    means = ratio(pooled[:, 0], pooled[:, 1], np.nan)
    influence = (terms - design.for_each_row(means)) * leverage
    if metric.root:
        influence *= design.for_each_row(_inverse(2 * by_repeat))
    scale: Scale = Logarithmic()
    if is_count := terms.dtype == bool or metric.name == "top_k_accuracy":
        weights = outputs.weights
        squares = len(terms) if weights is None else weights @ weights
        size = pooled[:, 1].sum() ** 2 / squares / design.n_repeats / design.coverage
        share = np.array([defined_mean(by_repeat)])
        scale = Proportions(share, np.ones(1), np.array([size]))
    elif metric.name == "cost":
        assert outputs.costs is not None
        scale = Bounded(outputs.costs.min(), outputs.costs.max())
    elif metric.name == "brier_score":
        scale = Bounded(0.0, 1.0 if outputs.n_classes == 2 else 2.0)
    return Linearised(
        metric.value(tally), by_repeat, influence, leverage, scale, is_count
    )


@linearise.register
def _of_fraction(metric: ClassFraction, outputs: Outputs, design: Design) -> Linearised:
    tally = count_classes(outputs)
    pooled = design.pool(tally)
    hits, true, predicted = pooled.swapaxes(0, 1)
    fraction = FRACTIONS[metric.fraction]
    above, below = fraction(hits, true, predicted)
    parts = ratio(above, below, 0.0)
    shares = _class_shares(metric, outputs, true, predicted)
    by_repeat = np.where(true.any(axis=1), np.vecdot(shares, parts), np.nan)
    # What a hit, a true row and a predicted row each add above and below the line.
    adds_above, adds_below = (side[:, None, None] for side in fraction(*np.eye(3)))
    per_row = shares * _inverse(below)
    slopes = per_row * (adds_above - parts * adds_below)
    if metric.average == "weighted":
        slopes[1] += (parts - by_repeat[:, None]) * _inverse(true.sum(axis=1))[:, None]
    influence = _chain(slopes, outputs, design)
    leverage = _chain(per_row * adds_below, outputs, design)
    counted = shares.any(axis=0)
    weights = shares.mean(axis=0)[counted]
    means = (shares * parts).mean(axis=0)[counted] / weights
    sizes = _class_sizes(metric.fraction, pooled, outputs, design)[counted]
    scale = (FScores if metric.fraction == "f1" else Proportions)(means, weights, sizes)
    may_vanish = False
    if metric.average == "binary":
        tally = tally[..., [outputs.positive]]
        may_vanish = _some_fits_ignore_class(outputs, design)
    by_segment = metric.value(tally)
    return Linearised(
        by_segment, by_repeat, influence, leverage, scale, False, may_vanish
    )


def _some_fits_ignore_class(outputs: Outputs, design: Design) -> bool:
    """Tell whether splits that predict no positive row may be more than chance."""
    if outputs.n_segments < 2 or design.clusterings:
        return False
    said = outputs.output == outputs.positive
    n_silent = np.sum(np.bincount(outputs.segments, said) == 0)
    if not n_silent:
        return False
    side = (outputs.truth == outputs.positive).astype(np.intp)
    rates = np.bincount(side, said, 2) / np.maximum(np.bincount(side, minlength=2), 1)
    rows = np.bincount(2 * outputs.segments + side, minlength=2 * outputs.n_segments)
    expected = np.prod((1 - rates) ** rows.reshape(-1, 2), axis=1).sum()
    # If most positives are missed, chance cannot be told from a fit that ignores them.
    return bool(rates[1] < 0.5 or pdtrc(n_silent - 1, expected) < 0.05)


def _class_shares(
    metric: ClassFraction, outputs: Outputs, true: FloatArray, predicted: FloatArray
) -> FloatArray:
    shares: np.ndarray = true
    if metric.average == "binary":
        shares = np.zeros_like(true)
        shares[:, outputs.positive] = 1
    elif metric.average != "weighted":
        shares = (true + predicted if metric.average == "macro" else true) > 0
    return ratio(shares, shares.sum(axis=1, keepdims=True), 0.0)


def _class_sizes(
    name: str, pooled: FloatArray, outputs: Outputs, design: Design
) -> FloatArray:
    """Count the rows of equal weight that each class's proportion rests on."""
    fraction = FRACTIONS["jaccard" if name == "f1" else name]
    sums = squares = fraction(*pooled.sum(axis=0))[1]
    if outputs.weights is not None:
        squared = replace(outputs, weights=outputs.weights**2)
        squares = fraction(*count_classes(squared).sum(axis=0))[1]
    return ratio(sums * sums, squares, 0.0) / design.n_repeats / design.coverage


def _chain(slopes: FloatArray, outputs: Outputs, design: Design) -> FloatArray:
    """Apply slopes by hits, true and predicted rows, shape (3, repeats, classes)."""
    by_hit, by_true, by_predicted = slopes.reshape(3, -1)
    true, predicted = outputs.truth, outputs.output
    is_right = true == predicted
    if design.n_repeats > 1:
        first = design.repeats * outputs.n_classes
        true, predicted = true + first, predicted + first
    return by_hit[true] * is_right + by_true[true] + by_predicted[predicted]


@linearise.register
def _of_correlation(metric: Matthews, outputs: Outputs, design: Design) -> Linearised:
    tally = metric.tally(outputs)
    pooled = design.pool(tally)
    by_repeat = metric.value(pooled)
    hits, true, predicted = pooled.swapaxes(0, 1)
    size, n_right = true.sum(axis=1, keepdims=True), hits.sum(axis=1, keepdims=True)
    by_true, by_predicted = (
        _inverse(size**2 - np.vecdot(side, side)[:, None]) for side in (true, predicted)
    )
    norm, value = np.sqrt(by_true * by_predicted), by_repeat[:, None]
    slopes = np.broadcast_arrays(
        norm * size,
        norm * (n_right - predicted) - value * by_true * (size - true),
        -norm * true - value * by_predicted * (size - predicted),
    )
    influence = _chain(np.array(slopes), outputs, design)
    balanced = _inverse(true * np.count_nonzero(true, axis=1, keepdims=True))
    leverage = balanced[design.repeats, outputs.truth]
    return Linearised(
        metric.value(tally), by_repeat, influence, leverage, Bounded(-1, 1)
    )


@linearise.register
def _of_explained(metric: Explained, outputs: Outputs, design: Design) -> Linearised:
    tally = metric.tally(outputs)
    pooled = design.pool(tally)
    by_repeat = metric.value(pooled)
    size, sums, squares, errors, _ = pooled.T
    each, leverage = design.for_each_row, _inverse(size)
    target = outputs.truth - outputs.truth.mean() - each(sums * leverage)
    error = outputs.output - outputs.truth
    if metric.forgives_bias:
        error -= each(errors * leverage)
    influence = each(1 - by_repeat) * target**2 - error**2
    influence *= each(_inverse(squares - sums * sums * leverage))
    scale = Logarithmic(perfect=1.0)
    return Linearised(metric.value(tally), by_repeat, influence, each(leverage), scale)


@linearise.register
def _of_area(metric: AreaUnderRoc, outputs: Outputs, design: Design) -> Linearised:
    influence, leverage = np.zeros((2, len(design.rows)))
    by_segment, by_repeat, sizes = [], [], []
    for is_positive, scores in metric.contests(outputs):
        found, size = _of_contest(is_positive, scores, outputs, design)
        if size is not None:
            influence += found.influence
            leverage += found.leverage
            sizes.append((defined_mean(found.by_repeat), *size))
        by_segment.append(found.by_segment)
        by_repeat.append(found.by_repeat)
    # A class without pairs has no area, so it is left out of the mean.
    share = _inverse(np.isfinite(by_repeat).sum(axis=0))
    areas, rows, pairs = np.array(sizes).reshape(-1, 3).T
    scale = Areas(areas, np.ones(len(areas)) / max(1, len(areas)), rows, pairs)
    return Linearised(
        _mean_of_defined(by_segment),
        _mean_of_defined(by_repeat),
        influence * design.for_each_row(share),
        leverage * design.for_each_row(share),
        scale,
    )


def _of_contest(
    is_positive: BoolArray, scores: FloatArray, outputs: Outputs, design: Design
) -> tuple[Linearised, tuple[float, float] | None]:
    """Return DeLong's components, and the rows and pairs that they amount to."""
    won = pairs_won(outputs, is_positive, scores)
    sides = np.array([outputs.total(is_positive), outputs.total(~is_positive)])
    wins, pairs = outputs.total(won * is_positive), sides[0] * sides[1]
    wins = np.clip(wins, 0, pairs)  # Sums of weights round.
    by_segment = ratio(wins, pairs, np.nan)
    by_repeat = ratio(design.pool(wins), design.pool(pairs), np.nan)
    per_pair = _inverse(design.pool(pairs))[design.repeat_of_segment]
    # A pair's two rows share its fold's distance from the pooled area.
    centres = np.nan_to_num((by_segment + by_repeat[design.repeat_of_segment]) / 2)
    segments = outputs.segments
    leverage = (sides * per_pair)[is_positive.view(np.uint8), segments]
    influence = won * per_pair[segments] - leverage * centres[segments]
    found = Linearised(by_segment, by_repeat, influence, leverage / 2, None)
    if not (n_repeats := np.isfinite(by_repeat).sum()):
        return found, None
    squared = outputs
    if outputs.weights is not None:
        squared = replace(outputs, weights=outputs.weights**2)
    squares = np.array([squared.total(is_positive), squared.total(~is_positive)])
    scale = design.coverage / n_repeats
    by_rows = np.sum(squares * (sides[::-1] * per_pair) ** 2) / 2
    by_pairs = squares[0] * squares[1] @ per_pair**2
    return found, (1 / (by_rows * scale), 1 / (by_pairs * scale))


def _mean_of_defined(areas: list[FloatArray]) -> FloatArray:
    return ratio(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0), np.nan)


def _inverse(values: np.ndarray) -> FloatArray:
    return ratio(np.ones(1), values, 0.0)
