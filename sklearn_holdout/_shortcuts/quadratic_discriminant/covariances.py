"""The covariance of a class, factorised, and the errors of distances under it."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from ..._data import FloatArray
from .._batches import ClassResiduals
from .._columns import CentredColumns
from .._moments import EPSILON, LEAST_REMAINDER
from .._scores import distance_errors
from ..base import SplitData


class Covariances(NamedTuple):
    """A stack of covariances, in the units that the model sees."""

    # Maps offsets in the units of X to standard deviations.
    whitener: FloatArray
    log_determinant: FloatArray
    # At most the least eigenvalue.
    floor: FloatArray
    # The errors of the mean, in standard deviations, and of the spread.
    shift: FloatArray
    relative: FloatArray


@dataclass(frozen=True)
class QuadraticFit:
    data: SplitData
    columns: CentredColumns
    classes: ClassResiduals
    scatters: list[FloatArray]
    priors: FloatArray | None
    ridge: float
    tol: float

    def factor(self, size: Any) -> Any:
        """Return what a class's scatter is multiplied by; NaN if rows are too few."""
        factor = (1 - self.ridge) / (size - _degrees_lost())
        return np.where(size > len(self.columns.mean), factor, np.nan)

    def factorise(
        self, label: int, scatter: FloatArray, sizes: FloatArray, variances: FloatArray
    ) -> Covariances:
        """Factorise a class's scatters, given the squares of the scaler's scales."""
        factor = self.factor(sizes)[:, None]
        covariance = scatter * factor[..., None]
        np.einsum("sjj->sj", covariance)[:] += self.ridge * variances
        whitener = np.array([_inverse_factor(matrix) for matrix in covariance])
        precisions = np.einsum("sij,sij->sj", whitener, whitener)
        floor = np.maximum(self.ridge, 1 / (precisions * variances).sum(axis=1))
        if (is_low := floor < 10 * self.tol).any():
            low = whitener[is_low] * np.sqrt(variances[is_low, None])
            floor[is_low] = np.linalg.norm(low, 2, axis=(1, 2)) ** -2
        # Our scatter is rounded like that of all rows, a refit's like its square root.
        diagonal = factor * self.classes.squares[label] + self.ridge * variances
        relative = 2 * EPSILON * (diagonal * precisions).sum(axis=1)
        condition = (diagonal / variances).sum(axis=1) / floor
        pivots = np.square(np.einsum("sjj->sj", whitener))
        return Covariances(
            whitener,
            -np.log(pivots * variances).sum(axis=1),
            floor,
            np.sqrt(precisions @ np.square(self.columns.noise)),
            relative + 4 * self.data.epsilon * np.sqrt(condition),
        )

    def errors(
        self,
        factorised: Covariances,
        squared: FloatArray,
        remainder: Any,
        missing: Any = 0.0,
    ) -> FloatArray:
        """Return the errors of scores; NaN where a refit might find the rank short.

        ``remainder`` is the least share of the spread that is left in any direction,
        and ``missing`` a share of the distances that was not summed.
        """
        shift, relative, floor = (
            values[:, None]
            for values in (factorised.shift, factorised.relative, factorised.floor)
        )
        shift, relative = shift / np.sqrt(remainder), relative / remainder
        floor = np.maximum(floor * remainder, self.ridge)
        is_full = floor * (0.999 - 4 * (relative + shift)) > self.tol
        squared = squared + len(self.columns.mean)
        relative = relative + missing / remainder
        errors = distance_errors(squared, shift, relative, self.data)
        return np.where(is_full & (remainder > LEAST_REMAINDER), errors, np.nan)


@cache
def _degrees_lost() -> int:
    """Releases differ in what they divide the scatter by, so ask this one."""
    model = QuadraticDiscriminantAnalysis().fit([[0.0], [2.0]] * 2, [0, 0, 1, 1])
    return round(2 - 2 / model.scalings_[0].item())


def _inverse_factor(covariance: FloatArray) -> FloatArray:
    factor, failed = lapack.dpotrf(covariance, lower=True)
    if failed:
        return np.full_like(covariance, np.nan)
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def squared_lengths(offsets: FloatArray, factorised: Covariances) -> FloatArray:
    whitened = offsets @ factorised.whitener.mT
    return np.einsum("sij,sij->si", whitened, whitened)
