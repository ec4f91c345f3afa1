"""scipy's distributions of one column, in its classic style and its new one."""

from typing import Any

import numpy as np
from scipy import integrate, stats

from ..._data import FloatArray, brief
from .atoms import NEGLIGIBLE
from .base import CONTINUOUS, UNDERFLOW, Density
from .checks import check_cdf, check_total
from .discrete import Categorical, Lattice
from .normal import Normal
from .scipy_api import ScipyDensity


def is_univariate(distribution: Any) -> bool:
    """Tell whether this is one of scipy's distributions of a single number."""
    family = getattr(distribution, "dist", distribution)
    is_classic = isinstance(family, stats.rv_continuous | stats.rv_discrete)
    return is_classic or hasattr(distribution, "iccdf")


def wrap_univariate(distribution: Any, name: str) -> Density:
    """Check the parameters, and choose the class that can do most with them."""
    family = getattr(distribution, "dist", distribution)
    if family is distribution and getattr(family, "shapes", None):
        raise ValueError(
            f"{name} lacks its parameters. Pass {family.name}({family.shapes})."
        )
    low, high = distribution.support()
    if np.ndim(low) or np.ndim(high):
        raise ValueError(
            f"{name} has arrays as parameters. For several columns, pass "
            "problems.Independent with one distribution each."
        )
    if not low <= high:
        given = getattr(distribution, "args", ()), getattr(distribution, "kwds", {})
        raise ValueError(
            f"{name} has parameters that scipy does not allow"
            f"{f': {brief(given)}' if any(given) else ''}. See its documentation."
        )
    if type(family) is type(stats.norm) or isinstance(family, stats.Normal):
        moments = ScipyDensity.moments_of(distribution)
        return Normal.from_covariance(*moments, name)
    if type(family) is type(stats.vonmises) and np.isinf(low):
        return _Angle(distribution, name)
    if hasattr(family, "xk"):
        return Categorical(family.xk + (low - family.xk[0]), family.pk)
    # scipy does not export the base class of its new discrete distributions.
    bases = {base.__name__ for base in type(family).__mro__}
    if bases & {"rv_discrete", "DiscreteDistribution"}:
        return Lattice(distribution, name)
    return _Continuous(distribution, name)


class _Continuous(ScipyDensity):
    kinds = (CONTINUOUS,)
    has_cdf = True

    def __init__(self, distribution: Any, name: str) -> None:
        super().__init__(distribution)
        # Without these hooks, scipy searches for quantiles and integrates for the cdf.
        family, plain = self._family, stats.rv_continuous
        self._can_invert = self._is_new or family._ppf is not plain._ppf
        self.n_uniforms = int(self._can_invert)
        self.may_have_spikes = issubclass(family, stats.rv_histogram)
        if self.is_users_family and not self._is_new and family._cdf is plain._cdf:
            check_total(
                integrate.quad(distribution.pdf, *distribution.support())[0], name
            )
        elif self.is_users_family:
            self.may_have_spikes = True
            check_cdf(self, name)

    def log_density(self, X: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            values = self._source.logpdf(X[:, 0])
            if (is_pole := values == np.inf).any():
                values[is_pole] = self._log_mean_density(X[is_pole, 0])
        # Some formulas overflow far out in a tail.
        return np.where(np.isnan(values), -np.inf, values)

    def _log_mean_density(self, poles: FloatArray) -> FloatArray:
        """Many rows can round to a pole, and their number tells the classes apart."""
        step = np.maximum(np.spacing(abs(poles)), UNDERFLOW)
        probabilities = np.maximum(
            self.cdf(poles + step) - self.cdf(poles - step),
            self.sf(poles - step) - self.sf(poles + step),
        )
        return np.where(probabilities > 0, np.log(probabilities) - np.log(step), np.inf)

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        if not self._can_invert:
            return self._random_rows(len(uniforms), rng)
        return (self._source.icdf if self._is_new else self._source.ppf)(uniforms)

    def quantiles(self, tails: FloatArray) -> FloatArray:
        source = self._source
        if not self._can_invert:
            inner = search_quantiles(self, tails)
        elif self._is_new:
            inner = np.append(source.icdf(tails), source.iccdf(tails))
        else:
            inner = np.append(source.ppf(tails), source.isf(tails))
        return np.append(inner, source.support())


class _Angle(_Continuous):
    """Von Mises: scipy draws from -pi to pi, but repeats the density without end."""

    def __init__(self, distribution: Any, name: str) -> None:
        super().__init__(distribution, name)
        self._can_invert, self.n_uniforms = False, 0
        if abs(self.cdf(np.array(np.pi)) - 1) > 1e-6:
            raise ValueError(
                f"{name} is a von Mises distribution with a scale, which scipy does "
                "not define. Leave the scale out, or use vonmises_line."
            )

    def log_density(self, X: FloatArray) -> FloatArray:
        return np.where(abs(X[:, 0]) <= np.pi, super().log_density(X), -np.inf)

    def cdf(self, x: FloatArray) -> FloatArray:
        return self._source.cdf(x.clip(-np.pi, np.pi)) - self._source.cdf(-np.pi)

    def sf(self, x: FloatArray) -> FloatArray:
        return 1 - self.cdf(x)

    def moments(self) -> None:  # type: ignore[override]
        # scipy's are circular ones.
        return None


def search_quantiles(density: Density, tails: FloatArray) -> FloatArray:
    """Find quantiles roughly, by splitting gaps that hold too much probability."""
    x = np.sort(density.draw(32, np.random.RandomState(0))[:, 0])
    steps = (x[-1] - x[0]) * 2.0 ** np.arange(-3, 100)
    # A distribution function says little of the far tails: it rounds to 0 and 1.
    least = max(tails.min(), NEGLIGIBLE)
    ends = []
    for outwards, tail in ((x[0] - steps, density.cdf), (x[-1] + steps, density.sf)):
        empty = (i for i in range(len(steps)) if not tail(outwards[[i]])[0] > least)
        ends.append(outwards[: next(empty, len(steps)) + 1])
    x = np.concatenate([ends[0][::-1], x, ends[1]])
    levels = np.unique(np.append(tails, 1 - tails).clip(least, 1 - least))
    ranks = np.searchsorted(levels, density.cdf(x))
    for _ in range(40):
        wide = np.flatnonzero(np.diff(ranks) > 1)
        if not wide.size:
            break
        middles = (x[wide] + x[wide + 1]) / 2
        x = np.insert(x, wide + 1, middles)
        found = np.searchsorted(levels, density.cdf(middles))
        ranks = np.insert(ranks, wide + 1, found.clip(ranks[wide], ranks[wide + 1]))
    return x
