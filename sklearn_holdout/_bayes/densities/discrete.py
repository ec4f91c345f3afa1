"""Discrete distributions of one column."""

from functools import cached_property
from typing import Any

import numpy as np

from ..._data import FloatArray
from .atoms import MOST_LISTED, NEGLIGIBLE, Atoms, is_same_value
from .base import DISCRETE, Density, MeanCovariance
from .checks import check_total
from .scipy_api import ScipyDensity


class Categorical(Density):
    """Sorted values with their probabilities."""

    kinds = (DISCRETE,)
    n_uniforms = 1

    def __init__(self, values: FloatArray, probabilities: FloatArray) -> None:
        self._values = np.array(values, dtype=np.float64)
        self._probabilities = probabilities / np.sum(probabilities)
        self._cuts = self._probabilities.cumsum()[:-1]
        self._midpoints = self._values[:-1] + np.diff(self._values) / 2

    def __repr__(self) -> str:
        return f"<table of {len(self._values)} values>"

    def log_density(self, X: FloatArray) -> FloatArray:
        found = np.searchsorted(self._midpoints, X[:, 0])
        is_listed = is_same_value(self._values[found], X[:, 0])
        with np.errstate(divide="ignore"):
            return np.log(self._probabilities[found] * is_listed)

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        return self._values[np.searchsorted(self._cuts, uniforms, side="right")]

    def atoms(self) -> Atoms:
        return Atoms(self._values[:, None], self._probabilities)


class Lattice(ScipyDensity):
    """A distribution on whole numbers, perhaps shifted."""

    kinds = (DISCRETE,)
    n_uniforms = 1

    def __init__(self, distribution: Any, name: str) -> None:
        # scipy loses the points at which a fractional shift does not cancel exactly.
        self._shift = 0.0
        if (family := getattr(distribution, "dist", None)) is not None:
            names = [*(family.shapes or "").replace(",", " ").split(), "loc"]
            given = dict(zip(names, distribution.args, strict=False))
            given |= distribution.kwds
            if given.get("loc", 0) % 1:
                self._shift = given.pop("loc")
                distribution = family(**given)
        super().__init__(distribution)
        self._is_short = np.ptp(distribution.support()) < 64
        if self.is_users_family and (atoms := self.atoms()) is not None:
            whole = np.round(atoms.points[:, 0] - self._shift)
            check_total(distribution.pmf(whole).sum(), name)

    def log_density(self, X: FloatArray) -> FloatArray:
        if self._is_short and self._table is not None:
            return self._table.log_density(X)
        whole = np.round(X[:, 0] - self._shift)
        with np.errstate(divide="ignore"):
            values = self._source.logpmf(whole)
        return np.where(is_same_value(whole + self._shift, X[:, 0]), values, -np.inf)

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        if self._table is None:
            return self._random_rows(len(uniforms), rng) + self._shift
        return self._table.transform(uniforms, rng)

    def atoms(self) -> Atoms | None:
        return None if self._table is None else self._table.atoms()

    def moments(self) -> MeanCovariance:
        mean, variance = super().moments()
        return MeanCovariance(mean + self._shift, variance)

    @cached_property
    def _table(self) -> Categorical | None:
        low, high = self._source.support()
        if self._is_short:
            values = low + np.arange(round(high - low) + 1.0)
            return Categorical(values + self._shift, self._source.pmf(values))
        # The mean is at hand where the median may take a long search.
        if not np.isfinite(mean := self._source.mean()):
            return None
        anchor = low if np.isfinite(low) else self._source.median()
        centre = anchor + np.round(mean - anchor)
        for reach in 2.0 ** np.arange(5, np.log2(MOST_LISTED) - 2):
            first, last = max(low, centre - reach), min(high, centre + reach)
            if self.cdf(first - 1) + self.sf(last) < NEGLIGIBLE / 2:
                values = first + np.arange(round(last - first) + 1.0)
                probabilities = self._source.pmf(values)
                outer = np.minimum(
                    probabilities.cumsum(), probabilities[::-1].cumsum()[::-1]
                )
                kept = outer > NEGLIGIBLE / 100
                return Categorical(values[kept] + self._shift, probabilities[kept])
        return None
