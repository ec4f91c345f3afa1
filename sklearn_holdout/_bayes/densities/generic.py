"""A distribution that is known by its methods alone."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ..._data import FloatArray, brief
from .atoms import MOST_LISTED, Atoms
from .base import CONTINUOUS, DISCRETE, Density
from .checks import check_cdf
from .univariate import search_quantiles

_TRIAL_ROWS = 5
# How far rounding may take the sum of a complete list of points from 1.
_ROUNDING = 1e-11


class GenericDensity(Density):
    """Any object with ``rvs``, and ``logpdf`` or ``logpmf``."""

    def __init__(self, source: Any, name: str) -> None:
        self._source, self._name = source, name
        self.is_custom = not type(source).__module__.startswith("scipy.")
        rows = np.asarray(self._rvs(_TRIAL_ROWS, np.random.RandomState(0)))
        if rows.ndim not in (1, 2) or len(rows) != _TRIAL_ROWS:
            raise ValueError(
                f"{name} must draw one number or one row at a time; "
                f"rvs(size={_TRIAL_ROWS}) gave shape {rows.shape}."
            )
        if rows.dtype.kind not in "biuf":
            raise ValueError(
                f"{name} must draw numbers; got {brief(rows)}. Number the categories."
            )
        self._row_shape, self._dtype = rows.shape[1:], rows.dtype
        is_discrete = not hasattr(source, "logpdf") or (
            hasattr(source, "logpmf") and not (rows % 1).any()
        )
        kind = DISCRETE if is_discrete else CONTINUOUS
        self.kinds = (kind,) * rows[0].size
        self.has_cdf = self.kinds == (CONTINUOUS,) and hasattr(source, "cdf")
        if np.isneginf(self.log_density(rows.reshape(_TRIAL_ROWS, -1))).any():
            raise ValueError(f"{name} draws rows to which it gives no density.")
        if self.has_cdf:
            self.may_have_spikes = True
            check_cdf(self, name)

    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        return self._source.rvs(size=n_rows, random_state=rng)

    def _log(self, rows: FloatArray) -> Any:
        if self.kinds[0] != DISCRETE:
            return self._source.logpdf(rows)
        # The method may use what it drew as an index, so whole numbers stay whole.
        as_drawn = rows.astype(self._dtype)
        possible = (as_drawn == rows).reshape(len(rows), -1).all(axis=1)
        return np.where(possible, np.ravel(self._source.logpmf(as_drawn)), -np.inf)

    def log_density(self, X: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.ravel(self._log(X.reshape(len(X), *self._row_shape)))
        if len(values) != len(X) or np.isnan(values).any():
            raise ValueError(
                f"{self._name} must give one log density per row, -inf where a row "
                f"is impossible; got {brief(values)} for {len(X):,} rows."
            )
        return values.astype(np.float64)

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        rows = np.asarray(self._rvs(len(uniforms), rng), dtype=np.float64)
        return rows.reshape(len(uniforms), len(self.kinds))

    def atoms(self) -> Atoms | None:
        """Try ever longer lists of rows, until one has all the probability."""
        if self.kinds[0] != DISCRETE:
            return None
        # The method may not expect rows beyond those that can be drawn.
        with suppress(LookupError, ValueError):
            for points in self._candidates():
                probabilities = np.exp(self.log_density(points))
                if abs(probabilities.sum() - 1) < _ROUNDING:
                    return Atoms(
                        points[probabilities > 0], probabilities[probabilities > 0]
                    )
        return None

    def _candidates(self) -> Iterator[FloatArray]:
        """Yield rows that were drawn, then boxes of whole numbers around them."""
        rng = np.random.RandomState(0)
        yield np.unique(self.draw(2**10, rng), axis=0)
        rows = self.draw(2**16, rng)
        if not (rows % 1).any():
            low, high = rows.min(axis=0), rows.max(axis=0)
            for reach in np.outer([0, 0.01, 1, 4], high - low).round():
                first = np.maximum(low - reach, np.where(low < 0, -np.inf, 0))
                sizes = [int(size) for size in high + reach - first + 1]
                if math.prod(sizes) * len(sizes) <= MOST_LISTED:
                    yield first + np.indices(sizes).reshape(len(sizes), -1).T
        yield np.unique(rows, axis=0)

    def cdf(self, x: FloatArray) -> FloatArray:
        return np.ravel(self._source.cdf(x.reshape(len(x), *self._row_shape)))

    def quantiles(self, tails: FloatArray) -> FloatArray:
        return search_quantiles(self, tails)
