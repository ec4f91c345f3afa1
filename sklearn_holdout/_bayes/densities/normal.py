"""Normal distributions, and normal noise about a line segment."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import log_ndtr, ndtr, ndtri

from ..._data import FloatArray
from .base import CONTINUOUS, Density, MeanCovariance

# A column is determined by the others if they leave less of its variance than this.
_SINGULAR = 1e-13


class Normal(Density):
    """The distribution of ``mean + factor @ z``, for a lower triangular ``factor``."""

    def __init__(self, mean: FloatArray, factor: FloatArray) -> None:
        self.mean, self.factor = mean, factor
        self.kinds = (CONTINUOUS,) * len(mean)
        self.n_uniforms = len(mean)
        self.has_cdf = len(mean) == 1
        self._scales = np.diag(factor)
        self._is_diagonal = np.count_nonzero(factor) == len(mean)
        self.whitener = solve_triangular(factor, np.eye(len(mean)), lower=True)
        self.log_peak = -np.log(self._scales * np.sqrt(2 * np.pi)).sum()

    @classmethod
    def from_covariance(
        cls, mean: FloatArray, covariance: FloatArray, name: str
    ) -> "Normal":
        """Build from users' parameters, which are checked and copied."""
        mean = np.array(mean, dtype=np.float64, ndmin=1)
        covariance = np.array(covariance, dtype=np.float64, ndmin=2)
        if not (np.isfinite(mean).all() and np.isfinite(covariance).all()):
            raise ValueError(f"{name} must have a finite mean and covariance.")
        scales = np.sqrt(np.abs(np.diag(covariance)))
        if (abs(covariance - covariance.T) > 1e-6 * np.outer(scales, scales)).any():
            raise ValueError(f"{name} must have a symmetric covariance matrix.")
        try:
            factor = np.linalg.cholesky(covariance)
        except np.linalg.LinAlgError:
            factor = np.zeros_like(covariance)
        if (np.diag(factor) ** 2 <= _SINGULAR * scales**2).any():
            raise ValueError(
                f"{name} has a singular covariance, so it has no density. Drop the "
                "columns that are constant or that the others determine."
            )
        return cls(mean, factor)

    def whiten(self, X: FloatArray) -> FloatArray:
        """Map rows to where this distribution is standard."""
        centred = X - self.mean
        if self._is_diagonal:
            centred /= self._scales
            return centred
        return centred @ self.whitener.T

    def log_density(self, X: FloatArray) -> FloatArray:
        z = self.whiten(X)
        return self.log_peak - np.einsum("ij,ij->i", z, z) / 2

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        z = ndtri(uniforms)
        rows = z * self._scales if self._is_diagonal else z @ self.factor.T
        rows += self.mean
        return rows

    def moments(self) -> MeanCovariance:
        return MeanCovariance(self.mean, self.factor @ self.factor.T)

    def cdf(self, x: FloatArray) -> FloatArray:
        return ndtr((x - self.mean) / self._scales)

    def sf(self, x: FloatArray) -> FloatArray:
        return ndtr((self.mean - x) / self._scales)

    def quantiles(self, tails: FloatArray) -> FloatArray:
        z = ndtri(tails)
        return self.mean + self._scales * np.append(z, -z)


class Segment(Density):
    """A point drawn uniformly between two ends, plus standard normal noise."""

    def __init__(self, start: FloatArray, end: FloatArray) -> None:
        self.start, self.end = start, end
        self.noise = Normal((start + end) / 2, np.eye(len(start)))
        self.kinds = self.noise.kinds
        self.n_uniforms = len(start) + 1

    def __repr__(self) -> str:
        return f"<normal noise about a segment in {len(self.start)} dimensions>"

    def log_density(self, X: FloatArray) -> FloatArray:
        span = self.end - self.start
        length = np.linalg.norm(span)
        along = np.abs((X - self.noise.mean) @ (span / length))
        near, far = log_ndtr(length / 2 - along), log_ndtr(-length / 2 - along)
        log_along = near + np.log(-np.expm1(far - near) / length)
        log_across = self.noise.log_density(X) + (along**2 + np.log(2 * np.pi)) / 2
        return log_along + log_across

    def transform(self, uniforms: FloatArray, rng: np.random.RandomState) -> FloatArray:
        offsets = (uniforms[:, :1] - 0.5) * (self.end - self.start)
        return self.noise.transform(uniforms[:, 1:], rng) + offsets

    def moments(self) -> MeanCovariance:
        span = self.end - self.start
        return MeanCovariance(
            self.noise.mean, np.eye(len(span)) + np.outer(span, span) / 12
        )
