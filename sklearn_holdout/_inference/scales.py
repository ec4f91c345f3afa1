"""The shape of an interval, which follows from the kind of metric."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import brentq

from .._data import FloatArray
from .proportion import wilson_interval
from .spread import Spread, quantile

NO_CLAIM = (math.nan, math.nan)
_NO_ROWS = 1e-12


class Scale(ABC):
    """Turns a value and its spread into the ends of an interval."""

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
        self, value: float, spread: Spread, confidence: float
    ) -> tuple[float, float]:
        """Return the low and the high end."""


class Linear(Scale):
    """For a metric of which nothing is known."""

    name = "approximate t interval"

    def ends(
        self, value: float, spread: Spread, confidence: float
    ) -> tuple[float, float]:
        reach = _reach(spread, confidence)
        # Scores that never vary say nothing of how far they could.
        is_flat = not reach > 1e-12 * abs(value)
        return NO_CLAIM if is_flat else (value - reach, value + reach)


@dataclass(frozen=True)
class Logarithmic(Scale):
    """For a metric that cannot pass ``perfect``: a loss, or R²."""

    name = "t interval on a log scale"
    perfect: float = 0.0

    def limits(self, value: float) -> tuple[float, float]:
        is_loss = value >= self.perfect
        return (self.perfect, math.inf) if is_loss else (-math.inf, self.perfect)

    def ends(
        self, value: float, spread: Spread, confidence: float
    ) -> tuple[float, float]:
        gap, reach = value - self.perfect, _reach(spread, confidence)
        if not 1e-12 * abs(gap) < reach < 100 * abs(gap):
            return NO_CLAIM
        factor = math.exp(reach / abs(gap))
        ends = self.perfect + gap / factor, self.perfect + gap * factor
        return min(ends), max(ends)


@dataclass(frozen=True)
class Bounded(Scale):
    """For a mean of terms within limits. For terms of 0 and 1 it is Wilson's.

    Each end is the furthest mean, among mixtures of the terms seen with that limit,
    that is within reach by its own variance. So unseen outcomes are allowed for.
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
        self, value: float, spread: Spread, confidence: float
    ) -> tuple[float, float]:
        if not self.span:
            return NO_CLAIM
        nominal = spread.row_variance
        pull = _stretched(spread, nominal, self.span, confidence) ** 2 / spread.size
        variance = nominal * spread.size

        def reach(room: float) -> float:
            if room <= 0:
                return 0.0
            slope = pull * (room - variance / room) / 2
            root = slope + math.sqrt(slope**2 + (1 + pull) * pull * variance)
            return min(room, root / (1 + pull))

        return value - reach(value - self.least), value + reach(self.most - value)


@dataclass(frozen=True)
class _Average(Scale):
    """For a weighted mean of ``parts``, one for each class, that lie from 0 to 1.

    The parts' own intervals are joined in quadrature (Zou and Donner's MOVER).
    """

    parts: FloatArray
    weights: FloatArray

    @property
    def span(self) -> float:
        return 1.0

    def limits(self, value: float) -> tuple[float, float]:
        return 0.0, 1.0

    @abstractmethod
    def _variance(self, index: int, part: float) -> float:
        """Return a part's variance on independent rows, if this were its truth."""

    @abstractmethod
    def _part_ends(self, index: int, part: float, reach: float) -> tuple[float, float]:
        """Return a part's score interval."""

    def ends(
        self, value: float, spread: Spread, confidence: float
    ) -> tuple[float, float]:
        parts = list(enumerate(np.clip(self.parts, 0, 1).tolist()))
        nominal = float(self.weights**2 @ [self._variance(*each) for each in parts])
        reach = _stretched(spread, nominal, 1.0, confidence)
        ends = np.array([self._part_ends(*each, reach) for each in parts])
        down, up = np.linalg.norm((ends.T - self.parts) * self.weights, axis=1)
        return max(0.0, value - down), min(1.0, value + up)


@dataclass(frozen=True)
class Proportions(_Average):
    """Each part is a share of ``sizes`` rows."""

    name = "Wilson interval"
    sizes: FloatArray

    def _variance(self, index: int, part: float) -> float:
        return part * (1 - part) / max(self.sizes[index], _NO_ROWS)

    def _part_ends(self, index: int, part: float, reach: float) -> tuple[float, float]:
        return wilson_interval(part, max(self.sizes[index], _NO_ROWS), reach)


class FScores(Proportions):
    """Each part is 2J / (1 + J), where J, the Jaccard index, is a proportion."""

    name = "Wilson interval for the Jaccard index"

    def _variance(self, index: int, part: float) -> float:
        return super()._variance(index, part / (2 - part)) * (2 - part) ** 4 / 4

    def _part_ends(self, index: int, part: float, reach: float) -> tuple[float, float]:
        low, high = super()._part_ends(index, part / (2 - part), reach)
        return 2 * low / (1 + low), 2 * high / (1 + high)


@dataclass(frozen=True)
class Areas(_Average):
    """Each part is an AUC, with Newcombe's form of Hanley and McNeil's variance.

    ``sizes`` are the harmonic means of the two sides' rows.
    """

    name = "score interval on the Hanley-McNeil variance"
    sizes: FloatArray
    pairs: FloatArray

    def _variance(self, index: int, part: float) -> float:
        return part * (1 - part) * self._per_unit(index, part)

    def _per_unit(self, index: int, area: float) -> float:
        shared = (1 - area) / (2 - area) + area / (1 + area)
        return shared / self.sizes[index] + (1 - shared) / self.pairs[index]

    def _part_ends(self, index: int, part: float, reach: float) -> tuple[float, float]:
        def lower_end(area: float) -> float:
            def slack(truth: float) -> float:
                # Dividing by 1 - truth removes the false root at a perfect score.
                gap = (area - truth) ** 2 / (1 - truth) if truth < 1 else 0.0
                return reach**2 * truth * self._per_unit(index, truth) - gap

            return brentq(slack, 0, area) if area > 0 else 0.0

        return lower_end(part), 1 - lower_end(1 - part)


def scale_of_mean(scales: list[Any]) -> Scale:
    """Return the scale of the mean of metrics, given theirs, all of one kind."""
    first = scales[0]
    if not isinstance(first, _Average):
        return first
    joined = {
        name: np.concatenate([getattr(scale, name) for scale in scales])
        for name in vars(first)
    }
    joined["weights"] /= joined["weights"].sum()
    return type(first)(**joined)


def _reach(spread: Spread, confidence: float) -> float:
    return quantile(confidence, spread.tail_freedom) * math.sqrt(spread.variance())


def _stretched(spread: Spread, nominal: float, span: float, confidence: float) -> float:
    """Return the quantile at which an interval for independent rows fits the design.

    A few errors cannot show whether errors come in clusters, so one is added that does.
    """
    one_error = (span / spread.size) ** 2
    variance = spread.variance(least=nominal, extra=one_error * spread.cluster_size)
    stretch = math.sqrt(variance / (nominal + one_error))
    return quantile(confidence, spread.freedom) * stretch
