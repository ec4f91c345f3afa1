"""scipy's distributions of several columns, whose conventions all differ."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import betaln, gammaln, softmax

from ..._data import FloatArray, brief
from .atoms import MOST_LISTED, Atoms, count_vectors, n_count_vectors
from .base import Density, MeanCovariance
from .generic import GenericDensity
from .normal import Normal
from .univariate import search_quantiles, wrap_univariate


class _Counts(GenericDensity):
    """Counts with a fixed total."""

    def _log(self, rows: FloatArray) -> Any:
        total = self._source.n
        possible = ((rows >= 0) & (rows % 1 == 0)).all(axis=1) & (rows.sum(1) == total)
        values = np.full(len(rows), -np.inf)
        if possible.any():
            values[possible] = self._source.logpmf(rows[possible].astype(np.intp))
        return np.where(np.isnan(values), -np.inf, values)

    def atoms(self) -> Atoms | None:
        total, n_bins = int(self._source.n), len(self.kinds)
        if n_count_vectors(total, n_bins) * n_bins > MOST_LISTED:
            return None
        points = count_vectors(total, n_bins).astype(np.float64)
        return Atoms(points, np.exp(self.log_density(points)))

    def moments(self) -> MeanCovariance:
        return MeanCovariance(self._source.mean(), self._source.cov())


class _DirichletCounts(_Counts):
    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        shares = rng.dirichlet(self._source.alpha, n_rows)
        generator = np.random.default_rng(rng.randint(2**31))
        return generator.multinomial(int(self._source.n), shares)


class _Dirichlet(GenericDensity):
    """With small parameters, Sobol points suit it, and shares round to zero."""

    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        self.kinds = ("a share of a whole",) * len(self.kinds)
        self.n_uniforms = len(self.kinds)

    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        return self.transform(rng.uniform(size=(n_rows, len(self._source.alpha))), rng)

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        # A Gamma(a) variable is a Gamma(a + 1) one times a uniform to the power 1 / a.
        alpha = self._source.alpha
        gammas = rng.standard_gamma(alpha + 1, uniforms.shape)
        return softmax(np.log(uniforms) / alpha + np.log(gammas), axis=1)

    def _log(self, rows: FloatArray) -> Any:
        alpha = self._source.alpha
        possible = (rows >= 0).all(axis=1) & (abs(rows.sum(axis=1) - 1) < 1e-6)
        values = np.log(rows.clip(np.spacing(0))) @ (alpha - 1)
        values += gammaln(alpha.sum()) - gammaln(alpha).sum()
        return np.where(possible, values, -np.inf)

    def moments(self) -> MeanCovariance:
        return MeanCovariance(self._source.mean(), self._source.cov())


class _Direction(GenericDensity):
    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        self.kinds = ("part of a unit vector",) * len(self.kinds)

    def _log(self, rows: FloatArray) -> Any:
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        possible = abs(lengths - 1) < 1e-6
        values = self._source.logpdf(
            np.where(possible, rows / lengths, self._source.mu)
        )
        return np.where(possible[:, 0], values, -np.inf)


class _NormalInverseGamma(GenericDensity):
    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        return np.column_stack(super()._rvs(n_rows, rng))

    def _log(self, rows: FloatArray) -> Any:
        return self._source.logpdf(*rows.T)


class _Kernels(Density):
    """A kernel density estimate: normal noise about one of many centres."""

    def __init__(self, source: Any, name: str) -> None:
        self._source = source
        self._noise = Normal.from_covariance(
            np.zeros(source.d), source.covariance, name
        )
        self.kinds, self.has_cdf = self._noise.kinds, self._noise.has_cdf
        self.n_uniforms = source.d + 1
        # In order, nearby uniform numbers give nearby rows, which suits Sobol points.
        order = source.dataset[0].argsort()
        self._centres, self._weights = source.dataset.T[order], source.weights[order]

    def log_density(self, X: FloatArray) -> FloatArray:
        return self._source.logpdf(X.T)

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        chosen = np.searchsorted(self._weights.cumsum()[:-1], uniforms[:, 0])
        return self._centres[chosen] + self._noise.transform(uniforms[:, 1:], rng)

    def moments(self) -> MeanCovariance:
        spread = np.cov(self._centres.T, aweights=self._weights, bias=True)
        return MeanCovariance(
            self._weights @ self._centres, spread + self._source.covariance
        )

    def cdf(self, x: FloatArray) -> FloatArray:
        centres = self._centres[:, 0]
        return np.array([self._noise.cdf(at - centres) @ self._weights for at in x])

    def quantiles(self, tails: FloatArray) -> FloatArray:
        return search_quantiles(self, tails)


class _Student(Density):
    """The multivariate t: a normal distribution with a random scale."""

    def __init__(self, source: Any, name: str) -> None:
        self._normal = Normal.from_covariance(source.loc, source.shape, name)
        self._source = source
        self.kinds = self._normal.kinds
        self.n_uniforms = len(self.kinds) + 1

    def log_density(self, X: FloatArray) -> FloatArray:
        df, normal = self._source.df, self._normal
        half = len(self.kinds) / 2
        halved_squares = normal.log_peak - normal.log_density(X)
        # A difference of two log gammas would lose its digits at a large df.
        peak = gammaln(half) - betaln(df / 2, half) - half * np.log(df / 2)
        decay = (df / 2 + half) * np.log1p(2 * halved_squares / df)
        return normal.log_peak + peak - decay

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        df, mean = self._source.df, self._normal.mean
        scales = np.sqrt(df / stats.chi2.ppf(uniforms[:, :1], df))
        return mean + scales * (self._normal.transform(uniforms[:, 1:], rng) - mean)

    def moments(self) -> MeanCovariance:
        df, (mean, shape) = self._source.df, self._normal.moments()
        if df <= 2:
            return MeanCovariance(
                mean + (0 if df > 1 else np.nan), np.full_like(shape, np.inf)
            )
        return MeanCovariance(mean, shape * df / (df - 2))


# scipy does not export these classes, so they are known by name.
_ADAPTERS: dict[str, Callable[[Any, str], Density]] = {
    "dirichlet_frozen": _Dirichlet,
    "dirichlet_multinomial_frozen": _DirichletCounts,
    "gaussian_kde": _Kernels,
    "multinomial_frozen": _Counts,
    "multivariate_hypergeom_frozen": _Counts,
    "normal_inverse_gamma_frozen": _NormalInverseGamma,
    "vonmises_fisher_frozen": _Direction,
}


def wrap_multivariate(source: Any, name: str) -> Density:
    """Adapt one of scipy's multivariate distributions, or a user's own."""
    family = type(source).__name__
    if family == "multivariate_normal_frozen":
        return Normal.from_covariance(source.mean, source.cov, name)
    if family == "multivariate_t_frozen":
        if len(source.loc) > 1:
            return _Student(source, name)
        scale = np.sqrt(source.shape.item())
        return wrap_univariate(stats.t(source.df, source.loc.item(), scale), name)
    if family in _ADAPTERS:
        return _ADAPTERS[family](source, name)
    has_density = hasattr(source, "logpdf") or hasattr(source, "logpmf")
    if family.endswith("_gen") or not (has_density and hasattr(source, "rvs")):
        raise not_a_distribution(source, name)
    return GenericDensity(source, name)


def not_a_distribution(source: Any, name: str) -> TypeError:
    """Return the error for something that cannot serve as a density."""
    return TypeError(
        f"{name} must be a distribution with its parameters set; got {brief(source)}. "
        "Pass one such as scipy.stats.norm(0, 1), or an object with rvs and logpdf or "
        "logpmf."
    )
