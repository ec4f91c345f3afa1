"""Integration over a problem by randomised quasi-Monte Carlo.

Each replicate is the same Sobol sequence under its own random digital shift, so the
replicates' means are independent and unbiased, and give a t interval.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit
from scipy.stats import qmc

from .._data import FloatArray
from .._inference import Estimate
from .densities.base import normalise
from .population import Population

N_REPLICATES = 32
_BITS = 30
_NUMBERS_PER_BLOCK = 2**19
# With many columns, smaller blocks would spend their time on calls.
_LEAST_POINTS_PER_BLOCK = 1024
# With fewer points than this carrying the sum, their spread cannot be trusted.
_FEW_POINTS = 100


class WeightedPoints(NamedTuple):
    """Points at which to evaluate an integral over each class's distribution."""

    points: FloatArray  # (n_points, n_features)
    weights: FloatArray  # (n_classes, n_points): probabilities or importance weights


class SobolStream:
    """Equally many points from each class, in independently shifted replicates.

    Points count as draws from the equal mixture of the classes, so that a rare class
    is explored as well as a common one.
    """

    def __init__(self, population: Population, rng: np.random.RandomState) -> None:
        self._population, self._rng = population, rng
        width = max(1, *(density.n_uniforms for density in population.densities))
        self._engine = qmc.Sobol(width, bits=_BITS, rng=rng.randint(2**31))
        n_classes = len(population.classes)
        shape = (n_classes, N_REPLICATES, 1, width)
        self._shifts = rng.randint(2**_BITS, size=shape, dtype=np.int32)
        self.points_per_step = n_classes * N_REPLICATES
        n_points = _NUMBERS_PER_BLOCK / max(population.n_features, n_classes)
        n_steps = max(n_points, _LEAST_POINTS_PER_BLOCK) / self.points_per_step
        self._steps_per_block = 2 ** max(0, int(np.log2(n_steps)))

    def steps_for(self, n_points: float) -> int:
        """Return the power of two whose steps come nearest to this many points."""
        return 2 ** max(0, round(np.log2(n_points / self.points_per_step)))

    def steps_to_divide_error(self, factor: float) -> int:
        """Return how many more steps to take, which is at most as many as so far."""
        taken, block = self._engine.num_generated, self._steps_per_block
        # Sobol points are only balanced at powers of two; random ones need not wait.
        if taken <= block or all(d.n_uniforms for d in self._population.densities):
            return taken
        return min(taken, block * int(np.ceil(taken * (1.1 * factor**2 - 1) / block)))

    def advance(self, n_steps: int) -> Iterator[WeightedPoints]:
        """Yield the next points, ordered by class, then replicate, then step."""
        size = min(n_steps, self._steps_per_block)
        for _ in range(n_steps // size):
            digits = (self._engine.random(size) * 2**_BITS).astype(np.int32)
            rows = []
            pairs = zip(self._population.densities, self._shifts, strict=True)
            for density, shifts in pairs:
                used = slice(density.n_uniforms)
                cells = digits[:, used] ^ shifts[..., used]
                uniforms = (cells + 0.5).reshape(N_REPLICATES * size, -1) / 2**_BITS
                rows.append(density.transform(uniforms, self._rng))
            points = np.concatenate(rows)
            shares = normalise(self._population.log_likelihoods(points))
            yield WeightedPoints(points, len(rows) * shares)

    def by_replicate(self, values: FloatArray) -> FloatArray:
        """Arrange one value per point of a block in one row per replicate."""
        cube = values.reshape(len(self._shifts), N_REPLICATES, -1)
        return cube.transpose(1, 0, 2).reshape(N_REPLICATES, -1)


@dataclass(frozen=True)
class Approximation:
    """A number, its standard error (0 if it is exact), and how it was found."""

    value: float
    standard_error: float = 0.0
    method: str = ""

    def __add__(self, other: "Approximation") -> "Approximation":
        """Add an independent term. The first inexact term names the method."""
        method = (
            self.method
            if self.standard_error or not other.standard_error
            else other.method
        )
        error = np.hypot(self.standard_error, other.standard_error)
        return Approximation(self.value + other.value, error, method)

    def __neg__(self) -> "Approximation":
        return replace(self, value=-self.value)

    def p_value(self) -> float:
        """Test against 0, on both sides."""
        if not self.standard_error:
            return float(self.value == 0)
        return 2 * stdtr(N_REPLICATES - 1, -abs(self.value) / self.standard_error)

    def estimate(self, confidence: float, least: float) -> Estimate:
        """Return the t interval of a quantity that is known to be ``least`` or more."""
        margin = stdtrit(N_REPLICATES - 1, (1 + confidence) / 2) * self.standard_error
        ends = np.maximum(self.value + np.array([0, -margin, margin]), least)
        return Estimate(ends[0], ends[1], ends[2], confidence, self.method)


class ReplicateSums:
    """Running sums of an integrand whose size is at most ``bound``."""

    def __init__(self, bound: float) -> None:
        self._bound = bound
        self._sums = np.zeros(N_REPLICATES)
        self._absolute = self._squares = self._largest = 0.0
        self.n_points = 0

    def add(self, values: FloatArray) -> "ReplicateSums":
        """Take in values that have one row per replicate."""
        sizes = np.abs(values).ravel()
        self._sums += values.sum(axis=1)
        self._absolute += sizes.sum()
        self._squares += sizes @ sizes
        self._largest = max(self._largest, sizes.max())
        self.n_points += values.size
        return self

    def mean(self, integrand: str) -> Approximation:
        """Return the integral.

        Replicates cannot show a region that all of them missed. So the standard error
        allows for two points more, each of the largest size seen or, where few points
        have counted, of the largest size possible.
        """
        means = self._sums * N_REPLICATES / self.n_points
        is_sparse = self._absolute**2 <= _FEW_POINTS * self._squares
        unseen = 2 * (self._bound if is_sparse else self._largest) / self.n_points
        error = np.hypot(means.std(ddof=1) / np.sqrt(N_REPLICATES), unseen)
        method = f"{integrand} at {self.n_points:,} randomised Sobol points"
        return Approximation(means.mean(), error, method)
