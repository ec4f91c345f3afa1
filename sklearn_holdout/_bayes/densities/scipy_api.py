"""One interface for scipy's classic distributions and its new-style ones."""

from typing import Any

import numpy as np

from ..._data import FloatArray
from .base import Density, MeanCovariance


class ScipyDensity(Density):
    """Hides the differences in naming between scipy's two styles."""

    def __init__(self, distribution: Any) -> None:
        self._source = distribution
        self._is_new = hasattr(distribution, "iccdf")
        self._family = type(getattr(distribution, "dist", distribution))
        self.is_users_family = not self._family.__module__.startswith("scipy.")

    @staticmethod
    def moments_of(distribution: Any) -> MeanCovariance:
        variance = getattr(distribution, "variance", None) or distribution.var
        # scipy finds higher moments too, which may not exist.
        with np.errstate(all="ignore"):
            return MeanCovariance(
                np.array([distribution.mean()]), np.array([[variance()]])
            )

    def moments(self) -> MeanCovariance:
        return self.moments_of(self._source)

    def cdf(self, x: FloatArray) -> FloatArray:
        return self._source.cdf(x)

    def sf(self, x: FloatArray) -> FloatArray:
        return self._source.ccdf(x) if self._is_new else self._source.sf(x)

    def _random_rows(self, n_rows: int, rng: np.random.RandomState) -> FloatArray:
        if self._is_new:
            seed = rng.randint(2**31)
            values = self._source.sample(n_rows, rng=np.random.default_rng(seed))
        else:
            values = self._source.rvs(size=n_rows, random_state=rng)
        return np.asarray(values, dtype=np.float64)[:, None]
