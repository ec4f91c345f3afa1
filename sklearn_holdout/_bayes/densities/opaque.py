"""Distributions known by their methods alone: scipy's multivariate ones, and users'."""

from typing import Any

import numpy as np
from scipy import stats
from scipy.special import gammaln

from ..._inputs import FloatArray, brief
from .atoms import MOST_ATOMS, NEGLIGIBLE_MASS, Atoms, count_vectors, n_count_vectors
from .base import CONTINUOUS, DISCRETE, Density, Moments
from .normal import Normal
from .univariate import search_quantiles, wrap_univariate

_TRIAL_ROWS = 5


class Opaque(Density):
    """Any object with ``rvs``, and ``logpdf`` or ``logpmf``."""

    def __init__(self, source: Any, name: str) -> None:
        self._source, self._name = source, name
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
        kind = CONTINUOUS if hasattr(source, "logpdf") else DISCRETE
        self.kinds = (kind,) * rows[0].size
        self.has_cdf = self.kinds == (CONTINUOUS,) and hasattr(source, "cdf")
        if np.isneginf(self.log_density(rows.reshape(_TRIAL_ROWS, -1))).any():
            raise ValueError(f"{name} draws rows to which it gives no density.")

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

    def place(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        rows = np.asarray(self._rvs(len(uniforms), rng), dtype=np.float64)
        return rows.reshape(len(uniforms), len(self.kinds))

    def atoms(self) -> Atoms | None:
        """Draw until the rows seen have all the probability."""
        if self.kinds[0] != DISCRETE:
            return None
        for n_rows in (2**10, 2**16):
            points = np.unique(self.draw(n_rows, np.random.RandomState(0)), axis=0)
            masses = np.exp(self.log_density(points))
            if abs(masses.sum() - 1) < NEGLIGIBLE_MASS:
                return Atoms(points, masses)
            if masses.sum() < 0.9:
                break
        return None

    def cdf(self, x: FloatArray) -> FloatArray:
        return np.ravel(self._source.cdf(x.reshape(len(x), *self._row_shape)))

    def quantiles(self, tails: FloatArray) -> FloatArray:
        return search_quantiles(self, tails)


class _Counts(Opaque):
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
        if n_count_vectors(total, n_bins) * n_bins > 16 * MOST_ATOMS:
            return None
        points = count_vectors(total, n_bins).astype(np.float64)
        return Atoms(points, np.exp(self.log_density(points)))

    def moments(self) -> Moments:
        return Moments(self._source.mean(), self._source.cov())


class _DirichletCounts(_Counts):
    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        shares = rng.dirichlet(self._source.alpha, n_rows)
        generator = np.random.default_rng(rng.randint(2**31))
        return generator.multinomial(int(self._source.n), shares)


class _Dirichlet(Opaque):
    def __init__(self, source: Any, name: str) -> None:
        super().__init__(source, name)
        self.kinds = ("a share of a whole",) * len(self.kinds)

    def _log(self, rows: FloatArray) -> Any:
        possible = (rows >= 0).all(axis=1) & (abs(rows.sum(axis=1) - 1) < 1e-6)
        shares = np.where(possible[:, None], rows, 1).clip(np.finfo(float).tiny)
        values = self._source.logpdf(shares.T / shares.sum(axis=1))
        return np.where(possible, values, -np.inf)

    def moments(self) -> Moments:
        return Moments(self._source.mean(), self._source.cov())


class _Direction(Opaque):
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


class _NormalInverseGamma(Opaque):
    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        return np.column_stack(super()._rvs(n_rows, rng))

    def _log(self, rows: FloatArray) -> Any:
        return self._source.logpdf(*rows.T)


class _Kernels(Opaque):
    """A kernel density estimate, which holds its rows as columns."""

    def _rvs(self, n_rows: int, rng: np.random.RandomState) -> Any:
        return self._source.resample(n_rows, seed=rng).T

    def _log(self, rows: FloatArray) -> Any:
        return self._source.logpdf(rows.T)

    def moments(self) -> Moments:
        centres, weights = self._source.dataset, self._source.weights
        spread = np.cov(centres, aweights=weights, bias=True)
        return Moments(centres @ weights, spread + self._source.covariance)


class Student(Density):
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
        peak = gammaln(df / 2 + half) - gammaln(df / 2) - half * np.log(df / 2)
        decay = (df / 2 + half) * np.log1p(2 * halved_squares / df)
        return normal.log_peak + peak - decay

    def place(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        df, mean = self._source.df, self._normal.mean
        scales = np.sqrt(df / stats.chi2.ppf(uniforms[:, :1], df))
        return mean + scales * (self._normal.place(uniforms[:, 1:], rng) - mean)

    def moments(self) -> Moments:
        df, (mean, shape) = self._source.df, self._normal.moments()
        if df <= 2:
            return Moments(
                mean + (0 if df > 1 else np.nan), np.full_like(shape, np.inf)
            )
        return Moments(mean, shape * df / (df - 2))


# scipy does not export these classes, so they are known by name.
_ADAPTERS = {
    "dirichlet_frozen": _Dirichlet,
    "dirichlet_multinomial_frozen": _DirichletCounts,
    "gaussian_kde": _Kernels,
    "multinomial_frozen": _Counts,
    "multivariate_hypergeom_frozen": _Counts,
    "normal_inverse_gamma_frozen": _NormalInverseGamma,
    "vonmises_fisher_frozen": _Direction,
}


def wrap_opaque(source: Any, name: str) -> Density:
    """Adapt one of scipy's multivariate distributions, or a user's own."""
    family = type(source).__name__
    if family == "multivariate_normal_frozen":
        return Normal.from_covariance(source.mean, source.cov, name)
    if family == "multivariate_t_frozen":
        if len(source.loc) > 1:
            return Student(source, name)
        scale = np.sqrt(source.shape.item())
        return wrap_univariate(stats.t(source.df, source.loc.item(), scale), name)
    if family in _ADAPTERS:
        return _ADAPTERS[family](source, name)
    has_density = hasattr(source, "logpdf") or hasattr(source, "logpmf")
    is_family = isinstance(source, type) or family.endswith("_gen")
    if is_family or not (has_density and hasattr(source, "rvs")):
        raise TypeError(
            f"{name} must be a distribution with its parameters set; got "
            f"{brief(source)}. Pass one such as scipy.stats.norm(0, 1), or an object "
            "with rvs and logpdf or logpmf."
        )
    return Opaque(source, name)
