"""Curves of a classifier's scores, with pointwise bands that follow the design."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ..._data import BoolArray, FloatArray, IntArray
from ..._data.target import Target
from ..._inference import Design, Estimate
from ..._metrics import named_scorer
from ..._render import Curve
from .provenance import Provenance

# Squares put more points where a ROC curve is steep.
_RATES = np.linspace(0, 1, 201) ** 2
_MEASURED_RATES = np.linspace(0, 1, 17) ** 2
_THRESHOLDS = np.linspace(0.025, 0.975, 39)
_CALIBRATION_BINS = 10
_LEAST_ROWS_IN_BIN = 20
# So many rows of the rarer class show a band's shape.
_ROWS_IN_BAND = 10_000


@dataclass(frozen=True)
class OneVersusRest:
    """One class against the others, as a model scored them.

    Attributes
    ----------
    design : Design
        The row and the split of each prediction.
    target : Target
        Two classes, of which the second is the class in question.
    scores : ndarray of shape (n_predictions,)
        Greater for that class.
    about : Provenance
        Decides whether there are bands.
    confidence : float
        The level of each point of a band.
    """

    design: Design
    target: Target
    scores: FloatArray
    about: Provenance
    confidence: float

    def estimate(self, name: str, output: np.ndarray) -> Estimate:
        found = named_scorer(name, self.target).measure(
            output, self.target, self.design
        )
        return self.about.claimed(found.estimate(self.confidence))

    @cached_property
    def area(self) -> Estimate:
        return self.estimate("roc_auc", self.scores)

    def roc(self, label: str, *, band: bool = True) -> Curve | None:
        """Average the folds' curves, as their scores share no scale.

        The band is the envelope of the ellipses that the intervals for the two rates
        span at each threshold. None if no fold tests both classes.
        """
        is_positive, weights = self._is_positive(), self._weights()
        total, n_pairs = np.zeros(len(_RATES)), 0.0
        # The false positive rate, in its own fold, at which each row is first flagged.
        placements = np.full(len(weights), np.nan)
        rng = np.random.default_rng(0)
        for fold in self._folds():
            scores, positive = self.scores[fold], is_positive[fold]
            order = rng.permutation(len(scores))  # Ties must not follow the classes.
            order = order[np.argsort(-scores[order])]
            true, false = (
                np.append(0, (weights[fold] * side)[order].cumsum())
                for side in (positive, ~positive)
            )
            if pairs := true[-1] * false[-1]:
                placements[fold.start + order] = false[1:] / false[-1]
                ranked = scores[order]
                corners = np.r_[True, ranked[1:] != ranked[:-1], True]
                x, y = false[corners] / false[-1], true[corners] / true[-1]
                total += pairs * np.interp(_RATES, x, y)
                n_pairs += pairs
        if not n_pairs:
            return None
        rates = total / n_pairs
        low, high = self._roc_band(rates, placements) if band else (rates, rates)
        return Curve(label, *(np.r_[0, each] for each in (_RATES, rates, low, high)))

    def precision_recall(self, label: str, *, band: bool = True) -> Curve | None:
        """Turn the ROC curve and the class's share into precision, by Bayes' rule."""
        if (roc := self.roc(label, band=band)) is None:
            return None
        share = self.prevalence()
        recalls = np.linspace(0.01, 1, 100)
        # The best end of the ROC band is the one with the fewest false positives.
        centre, least, most = (
            np.log(recalls / np.maximum(_inverse(recalls, roc.x, rates), 1e-12))
            for rates in (roc.y, roc.low, roc.high)
        )
        odds, low_odds, high_odds = logit([share.value, share.low, share.high])
        down = np.hypot(centre - least, odds - low_odds) * band
        up = np.hypot(most - centre, high_odds - odds) * band
        ends = (expit(centre + odds + shift) for shift in (0, -down, up))
        return Curve(label, recalls, *ends)

    def prevalence(self) -> Estimate:
        return self.estimate("accuracy", np.ones(len(self.scores), dtype=np.intp))

    def calibration(self, label: str) -> Curve:
        """Set the share of the class against the mean probability, in bins."""
        edges = _calibration_edges(self.scores, self.design.n_distinct_rows)
        bins = edges.searchsorted(self.scores)
        weights, means, rates = self._weights(), [], []
        for index in np.flatnonzero(np.bincount(bins, weights)):
            at = np.flatnonzero(bins == index)
            part = replace(self, design=self.design.take(at), scores=self.scores[at])
            means.append(np.average(part.scores, weights=weights[at]))
            rates.append(part.prevalence())
        return Curve.of(label, np.array(means), rates)

    def by_threshold(self, name: str) -> Curve:
        """Follow a metric of labels as the threshold on the probability rises."""
        # Precision is undefined where no row is flagged.
        top = self.scores.max() if name == "precision" else 1.0
        thresholds = _THRESHOLDS[top >= _THRESHOLDS]
        found = [self.estimate(name, self._flagged(each)) for each in thresholds]
        return Curve.of(name, thresholds, found)

    def net_benefit(self, label: str) -> Curve:
        """Return the decision curve of Vickers and Elkin (2006)."""
        found = []
        for threshold in _THRESHOLDS:
            gains = np.array([[0, -threshold / (1 - threshold)], [0, 1]])
            priced = replace(self, target=replace(self.target, costs=gains))
            found.append(priced.estimate("cost", self._flagged(threshold)))
        return Curve.of(label, _THRESHOLDS, found)

    def _roc_band(
        self, rates: FloatArray, placements: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        # A fold's threshold moves its point along the curve, which is no doubt about
        # the curve. So take one repeat, or a part of a long one, as one test set, and
        # let the interval for the area say how much the design differs from that.
        is_placed, design = ~np.isnan(placements), self.design
        is_placed &= design.repeats == design.repeats[is_placed][0]
        at = _thin(is_placed, self._is_positive())
        whole: dict[str, Any] = {
            "bounds": np.array([0, len(at)]),
            "repeat_of_split": np.zeros(1, int),
            "forecasts": None,
        }
        part = replace(self, design=replace(design.take(at), **whole))
        areas = self.area, part.estimate("roc_auc", -placements[at])
        widths = [each.high - each.low for each in areas]
        labels = [(placements[at] <= rate).astype(np.intp) for rate in _MEASURED_RATES]
        recalls = [part.estimate("recall", each) for each in labels]
        specificities = [part.estimate("specificity", each) for each in labels[::-1]]
        margins = np.vstack(
            [_rising_margins(recalls), np.fliplr(_rising_margins(specificities))]
        )
        if np.isnan(margins).any() or np.isnan(widths).any():
            return np.full((2, len(rates)), np.nan)  # type: ignore[return-value]
        down, up, right, left = (
            np.interp(_RATES, _MEASURED_RATES, each)[:, None]
            for each in margins * widths[0] / widths[1]
        )
        angles = np.linspace(0, np.pi / 2, 30)
        x, y, across, along = (
            _RATES[:, None],
            rates[:, None],
            np.cos(angles),
            np.sin(angles),
        )
        high = _frontier(x - left * across, y + up * along, _RATES)
        low = -_frontier(-x - right * across, -y + down * along, -_RATES)
        return np.clip(low, 0, rates), np.clip(high, rates, 1)

    def _flagged(self, threshold: float) -> np.ndarray:
        return (self.scores >= threshold).astype(np.intp)

    def _is_positive(self) -> BoolArray:
        return self.target.truth[self.design.rows] == 1

    def _weights(self) -> FloatArray:
        weights = self.design.weights
        return np.ones(len(self.scores)) if weights is None else weights

    def _folds(self) -> list[slice]:
        segments = self.design.segments
        bounds = segments.searchsorted(np.arange(segments[-1] + 2))
        return [slice(start, stop) for start, stop in pairwise(bounds)]


def _thin(is_chosen: BoolArray, is_positive: BoolArray) -> IntArray:
    """Draw as few of the chosen rows as leave enough of both classes."""
    sides = [np.flatnonzero(is_chosen & side) for side in (is_positive, ~is_positive)]
    share, rng = _ROWS_IN_BAND / min(map(len, sides)), np.random.default_rng(0)
    kept = (rng.permutation(rows)[: round(share * len(rows))] for rows in sides)
    return np.sort(np.concatenate(list(kept)))


def _rising_margins(points: list[Estimate]) -> tuple[FloatArray, FloatArray]:
    """Return the margins below and above a rate that rises from point to point.

    Each end also bounds the points beyond it, whose few errors may say much less.
    """
    value, low, high = np.transpose([(p.value, p.low, p.high) for p in points])
    lows, highs = np.maximum.accumulate(low), np.minimum.accumulate(high[::-1])[::-1]
    return value - lows, highs - value


def _calibration_edges(scores: FloatArray, n_rows: int) -> FloatArray:
    """Return quantiles, and more edges where a rare class leaves those far apart."""
    n_bins = np.clip(n_rows // _LEAST_ROWS_IN_BIN, 1, _CALIBRATION_BINS)
    ordered = np.sort(scores)
    edges = np.quantile(ordered, np.linspace(0, 1, n_bins + 1)[1:-1])
    for edge in np.arange(1, _CALIBRATION_BINS) / _CALIBRATION_BINS:
        at = edges.searchsorted(edge)
        around = np.r_[-np.inf, edges, np.inf][at : at + 2]
        sizes = np.diff(ordered.searchsorted([around[0], edge, around[1]], "right"))
        is_far = np.abs(around - edge).min() > 0.5 / _CALIBRATION_BINS
        if is_far and sizes.min() * n_rows >= _LEAST_ROWS_IN_BIN * len(scores):
            edges = np.insert(edges, at, edge)
    return edges


def _frontier(x: FloatArray, y: FloatArray, grid: FloatArray) -> FloatArray:
    """Return the greatest ``y`` that any column's curve reaches by each ``x``."""
    order = x.argsort(axis=0)
    x, y = (np.take_along_axis(each, order, axis=0) for each in (x, y))
    curves = zip(x.T, np.maximum.accumulate(y).T, strict=True)
    return np.max([np.interp(grid, *curve) for curve in curves], axis=0)


def _inverse(levels: FloatArray, x: FloatArray, y: FloatArray) -> FloatArray:
    """Return where a rising curve first reaches each level."""
    return np.interp(levels - 1e-9, y, x) if np.isfinite(y).all() else levels * np.nan
