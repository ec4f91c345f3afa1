"""scipy's distributions of one column, in its classic style and its new one."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from ..._inputs import FloatArray, brief
from .atoms import MOST_LISTED, NEGLIGIBLE_MASS, Atoms
from .base import CONTINUOUS, DISCRETE, Density, Moments
from .normal import Normal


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
        moments = _Scipy.moments_of(distribution)
        return Normal.from_covariance(*moments, name)
    if type(family) is type(stats.vonmises) and np.isinf(low):
        return _Angle(distribution, name)
    if hasattr(family, "xk"):
        return Table(family.xk + (low - family.xk[0]), family.pk)
    # scipy does not export the base class of its new discrete distributions.
    bases = {base.__name__ for base in type(family).__mro__}
    if bases & {"rv_discrete", "DiscreteDistribution"}:
        return _Lattice(distribution)
    return _Continuous(distribution)


class Table(Density):
    """Sorted values with their probabilities."""

    kinds = (DISCRETE,)
    n_uniforms = 1

    def __init__(self, values: FloatArray, masses: FloatArray) -> None:
        self._values = np.array(values, dtype=np.float64)
        self._masses = masses / np.sum(masses)
        self._cuts = self._masses.cumsum()[:-1]

    def __repr__(self) -> str:
        return f"<table of {len(self._values)} values>"

    def log_density(self, X: FloatArray) -> FloatArray:
        found = np.searchsorted(self._values[:-1], X[:, 0])
        with np.errstate(divide="ignore"):
            return np.log(self._masses[found] * (self._values[found] == X[:, 0]))

    def place(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        return self._values[np.searchsorted(self._cuts, uniforms, side="right")]

    def atoms(self) -> Atoms:
        return Atoms(self._values[:, None], self._masses)


class _Scipy(Density):
    """Hides the differences in naming between scipy's two styles."""

    def __init__(self, distribution: Any) -> None:
        self._source = distribution
        self._is_new = hasattr(distribution, "iccdf")

    @staticmethod
    def moments_of(distribution: Any) -> Moments:
        variance = getattr(distribution, "variance", None) or distribution.var
        # scipy finds higher moments too, which may not exist.
        with np.errstate(all="ignore"):
            return Moments(np.array([distribution.mean()]), np.array([[variance()]]))

    def moments(self) -> Moments:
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


class _Continuous(_Scipy):
    kinds = (CONTINUOUS,)
    has_cdf = True

    def __init__(self, distribution: Any) -> None:
        super().__init__(distribution)
        # A family that does not override this hook finds each quantile by a search.
        family = type(getattr(distribution, "dist", distribution))
        self._can_invert = self._is_new or family._ppf is not stats.rv_continuous._ppf
        self.n_uniforms = int(self._can_invert)

    def log_density(self, X: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            values = self._source.logpdf(X[:, 0])
        # Some formulas overflow far out in a tail.
        return np.where(np.isnan(values), -np.inf, values)

    def place(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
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
        super().__init__(distribution)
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


class _Lattice(_Scipy):
    """A distribution on whole numbers, perhaps shifted."""

    kinds = (DISCRETE,)
    n_uniforms = 1

    def log_density(self, X: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            return self._source.logpmf(X[:, 0])

    def place(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        if self._table is None:
            return self._random_rows(len(uniforms), rng)
        return self._table.place(uniforms, rng)

    def atoms(self) -> Atoms | None:
        return None if self._table is None else self._table.atoms()

    @cached_property
    def _table(self) -> Table | None:
        low, high = self._source.support()
        if high - low < 64:
            values = low + np.arange(round(high - low) + 1.0)
            return Table(values, self._source.pmf(values))
        # The mean is at hand where the median may take a long search.
        if not np.isfinite(mean := self._source.mean()):
            return None
        anchor = low if np.isfinite(low) else self._source.median()
        centre = anchor + np.round(mean - anchor)
        for reach in 2.0 ** np.arange(5, np.log2(MOST_LISTED) - 2):
            first, last = max(low, centre - reach), min(high, centre + reach)
            if self.cdf(first - 1) + self.sf(last) < NEGLIGIBLE_MASS / 2:
                values = first + np.arange(round(last - first) + 1.0)
                masses = self._source.pmf(values)
                outer = np.minimum(masses.cumsum(), masses[::-1].cumsum()[::-1])
                kept = outer > NEGLIGIBLE_MASS / 100
                return Table(values[kept], masses[kept])
        return None


def search_quantiles(density: Density, tails: FloatArray) -> FloatArray:
    """Find quantiles roughly, by splitting gaps that hold too much probability."""
    x = np.sort(density.draw(32, np.random.RandomState(0))[:, 0])
    steps = (x[-1] - x[0]) * 2.0 ** np.arange(-3, 100)
    # A distribution function says little of the far tails: it rounds to 0 and 1.
    least = max(tails.min(), NEGLIGIBLE_MASS)
    ends = []
    for outwards, mass in ((x[0] - steps, density.cdf), (x[-1] + steps, density.sf)):
        empty = (i for i in range(len(steps)) if not mass(outwards[[i]])[0] > least)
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
