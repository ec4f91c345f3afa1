"""The shape of an interval, which follows from the kind of metric."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import brentq

from .._data import FloatArray
from .design import Design
from .proportion import wilson_interval
from .uncertainty import Uncertainty

NO_CLAIM = (math.nan, math.nan)
_NO_ROWS = 1e-12


class Scale(ABC):
    """Turns a value and its uncertainty into the ends of an interval."""

    name: ClassVar[str]

    @property
    def span(self) -> float:
        """The most by which one row's term can differ; 0 if that has no limit."""
        return 0.0

    def limits(self, value: float) -> tuple[float, float]:
        """Return the least and the greatest value that the metric can take."""
        return -math.inf, math.inf

    @abstractmethod
    def ends(
        self, value: float, uncertainty: Uncertainty, confidence: float
    ) -> tuple[float, float]:
        """Return the low and the high end."""

    def widen(
        self, value: float, ends: tuple[float, float], design: Design, confidence: float
    ) -> tuple[float, float]:
        """Move the ends to allow for what no variance shows."""
        return ends

    def of_mean(self, scales: list[Self]) -> Self:
        """Return the scale of the mean of metrics that have these scales."""
        return self


class Linear(Scale):
    """For a metric of which nothing is known."""

    name = "approximate t interval"

    def ends(
        self, value: float, uncertainty: Uncertainty, confidence: float
    ) -> tuple[float, float]:
        margin = _margin(uncertainty, confidence)
        # Scores that never vary say nothing of how far they could.
        is_flat = not margin > 1e-12 * abs(value)
        return NO_CLAIM if is_flat else (value - margin, value + margin)


@dataclass(frozen=True)
class Logarithmic(Scale):
    """For a metric that cannot pass ``perfect``: a loss, or R²."""

    name = "t interval on a log scale"
    perfect: float = 0.0

    def limits(self, value: float) -> tuple[float, float]:
        is_loss = value >= self.perfect
        return (self.perfect, math.inf) if is_loss else (-math.inf, self.perfect)

    def ends(
        self, value: float, uncertainty: Uncertainty, confidence: float
    ) -> tuple[float, float]:
        gap, margin = value - self.perfect, _margin(uncertainty, confidence)
        if not 1e-12 * abs(gap) < margin < 100 * abs(gap):
            return NO_CLAIM
        factor = math.exp(margin / abs(gap))
        ends = self.perfect + gap / factor, self.perfect + gap * factor
        return min(ends), max(ends)


@dataclass(frozen=True)
class Bounded(Scale):
    """For a mean of terms within limits. For terms of 0 and 1 it is Wilson's.

    Each end is the furthest mean, among mixtures of the terms seen with that limit,
    that a score test at its own variance accepts. So unseen outcomes are allowed for.
    """

    name = "score interval"
    least: float
    most: float

    @property
    def span(self) -> float:
        return self.most - self.least

    def limits(self, value: float) -> tuple[float, float]:
        return self.least, self.most

    def ends(
        self, value: float, uncertainty: Uncertainty, confidence: float
    ) -> tuple[float, float]:
        if not self.span:
            return NO_CLAIM
        if_independent = uncertainty.row_variance
        z = _adjusted_critical_value(uncertainty, if_independent, self.span, confidence)
        pseudo_count = z**2 / uncertainty.effective_rows
        variance = if_independent * uncertainty.effective_rows

        def margin(room: float) -> float:
            if room <= 0:
                return 0.0
            slope = pseudo_count * (room - variance / room) / 2
            root = slope + math.sqrt(
                slope**2 + (1 + pseudo_count) * pseudo_count * variance
            )
            return min(room, root / (1 + pseudo_count))

        return value - margin(value - self.least), value + margin(self.most - value)


@dataclass(frozen=True)
class _Average(Scale):
    """For a weighted mean of ``parts``, one for each class, that lie from 0 to 1.

    The parts' own intervals are joined in quadrature (Zou and Donner, 2008).

    Attributes
    ----------
    parts : ndarray of shape (n_parts,)
        Each class's value.
    weights : ndarray of shape (n_parts,)
        Each class's weight in the mean. They add up to 1.
    """

    parts: FloatArray
    weights: FloatArray

    @property
    def span(self) -> float:
        return 1.0

    def limits(self, value: float) -> tuple[float, float]:
        return 0.0, 1.0

    def of_mean(self, scales: list[Self]) -> Self:
        joined = {
            name: np.concatenate([getattr(scale, name) for scale in scales])
            for name in vars(self)
        }
        joined["weights"] /= joined["weights"].sum()
        return type(self)(**joined)

    @abstractmethod
    def _variance(self, index: int, part: float) -> float:
        """Return a part's variance on independent rows, if this were its truth."""

    @abstractmethod
    def _part_ends(self, index: int, part: float, z: float) -> tuple[float, float]:
        """Return a part's score interval."""

    def ends(
        self, value: float, uncertainty: Uncertainty, confidence: float
    ) -> tuple[float, float]:
        parts = list(enumerate(np.clip(self.parts, 0, 1).tolist()))
        if_independent = float(
            self.weights**2 @ [self._variance(*each) for each in parts]
        )
        z = _adjusted_critical_value(uncertainty, if_independent, 1.0, confidence)
        ends = np.array([self._part_ends(*each, z) for each in parts])
        down, up = np.linalg.norm((ends.T - self.parts) * self.weights, axis=1)
        return max(0.0, value - down), min(1.0, value + up)


@dataclass(frozen=True)
class Proportions(_Average):
    """Each part is a share of rows; ``sizes``, of shape (n_parts,), counts them."""

    name = "Wilson interval"
    sizes: FloatArray

    def _variance(self, index: int, part: float) -> float:
        return part * (1 - part) / max(self.sizes[index], _NO_ROWS)

    def _part_ends(self, index: int, part: float, z: float) -> tuple[float, float]:
        return wilson_interval(part, max(self.sizes[index], _NO_ROWS), z)


class FScores(Proportions):
    """Each part is 2J / (1 + J), where J, the Jaccard index, is a proportion."""

    name = "Wilson interval for the Jaccard index"

    def _variance(self, index: int, part: float) -> float:
        return super()._variance(index, part / (2 - part)) * (2 - part) ** 4 / 4

    def _part_ends(self, index: int, part: float, z: float) -> tuple[float, float]:
        low, high = super()._part_ends(index, part / (2 - part), z)
        return 2 * low / (1 + low), 2 * high / (1 + high)


@dataclass(frozen=True)
class Areas(_Average):
    """Each part is an AUC, with Newcombe's (2006) form of Hanley and McNeil's variance.

    Attributes
    ----------
    sizes : ndarray of shape (n_parts,)
        The harmonic mean of the numbers of positive and of negative rows.
    pairs : ndarray of shape (n_parts,)
        The number of pairs of a positive and a negative row that were compared.
    """

    name = "score interval on the Hanley-McNeil variance"
    sizes: FloatArray
    pairs: FloatArray

    def _variance(self, index: int, part: float) -> float:
        return part * (1 - part) * self._per_unit(index, part)

    def _per_unit(self, index: int, area: float) -> float:
        shared = (1 - area) / (2 - area) + area / (1 + area)
        return shared / self.sizes[index] + (1 - shared) / self.pairs[index]

    def _part_ends(self, index: int, part: float, z: float) -> tuple[float, float]:
        def lower_end(area: float) -> float:
            def slack(truth: float) -> float:
                # Dividing by 1 - truth removes the false root at a perfect score.
                gap = (area - truth) ** 2 / (1 - truth) if truth < 1 else 0.0
                return z**2 * truth * self._per_unit(index, truth) - gap

            return brentq(slack, 0, area) if area > 0 else 0.0

        return lower_end(part), 1 - lower_end(1 - part)


def _margin(uncertainty: Uncertainty, confidence: float) -> float:
    """Return the half-width of a t interval."""
    return uncertainty.margin(confidence, uncertainty.satterthwaite_df)


def _adjusted_critical_value(
    uncertainty: Uncertainty, if_independent: float, span: float, confidence: float
) -> float:
    """Return the critical value that fits an interval for independent rows to a design.

    It is scaled by the root of the design effect (Korn and Graubard, 1998).
    """
    one_error = (span / uncertainty.effective_rows) ** 2
    margin = uncertainty.margin(
        confidence,
        uncertainty.jackknife_df,
        least=if_independent,
        extra=uncertainty.pseudo_count(span),
    )
    return margin / math.sqrt(if_independent + one_error)
