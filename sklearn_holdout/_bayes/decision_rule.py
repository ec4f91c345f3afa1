"""Linear and quadratic decision rules, and their exact errors on normal classes."""

from dataclasses import dataclass

import numpy as np

from .._data import FloatArray, IntArray
from .densities.normal import Normal
from .population import Population
from .quadratic_form import polygon_probability, sign_probabilities

# The work of exact polygons grows as the fourth power of the number of classes.
_MOST_POLYGONS = 50


@dataclass(frozen=True)
class DecisionRule:
    """Predicts the entry of ``codes`` with the highest score.

    With ``v = x - centre``, score j is
    ``offsets[j] + slopes[j] @ v + v @ curvatures[j] @ v``.
    """

    codes: IntArray  # (n_scores,): the class that each score stands for
    centre: FloatArray  # (n_features,)
    offsets: FloatArray  # (n_scores,)
    slopes: FloatArray  # (n_scores, n_features)
    curvatures: FloatArray | None = None  # (n_scores, n_features, n_features)

    @classmethod
    def nearest(
        cls, means: FloatArray, precisions: FloatArray, log_weights: FloatArray
    ) -> "DecisionRule":
        """Score by a log weight less half the squared distance to a mean.

        One precision matrix gives a linear rule, and one per mean a quadratic one.
        """
        centre = means.mean(axis=0)
        slopes = (precisions @ (means - centre)[:, :, None])[:, :, 0]
        offsets = log_weights - (slopes * (means - centre)).sum(axis=1) / 2
        curvatures = -precisions / 2 if precisions.ndim == 3 else None
        return cls(np.arange(len(means)), centre, offsets, slopes, curvatures)

    def decide(self, X: FloatArray) -> IntArray:
        """Return the class code for each row."""
        v = X - self.centre
        scores = v @ self.slopes.T + self.offsets
        if self.curvatures is not None:
            for index, curvature in enumerate(self.curvatures):
                scores[:, index] += np.einsum("ij,ij->i", v @ curvature, v)
        return self.codes[scores.argmax(axis=1)]

    def exact_error(self, population: Population) -> float | None:
        """Return the expected cost, where a formula gives it."""
        if population.normal_parts is None or not np.isfinite(self.offsets).all():
            return None
        error = population.oracle_cost
        for code, weight, normal in population.normal_parts:
            shares = self._shares(normal)
            if shares is None:
                return None
            error += weight * shares @ population.excess_costs[code, self.codes]
        return error

    def _shares(self, normal: Normal) -> FloatArray | None:
        """Return how often each code is predicted for rows from this distribution."""
        # Scores are subtracted first, so that every class meets the same rounding.
        shift, factor = normal.mean - self.centre, normal.factor
        slopes = self.slopes - self.slopes[0]
        levels = self.offsets - self.offsets[0] + slopes @ shift
        if self.curvatures is not None:
            if len(self.codes) > 2:
                return None
            curvature = self.curvatures[1] - self.curvatures[0]
            squares, axes = np.linalg.eigh(factor.T @ curvature @ factor)
            slope = (slopes[1] + 2 * curvature @ shift) @ factor @ axes
            constant = levels[1] + shift @ curvature @ shift
            return sign_probabilities(squares, slope, constant)
        slopes = slopes @ factor
        if len(self.codes) == 2:
            return sign_probabilities(np.zeros(len(shift)), slopes[1], levels[1])
        if len(self.codes) > _MOST_POLYGONS:
            return None
        shares = []
        for own, rivals in enumerate(~np.eye(len(self.codes), dtype=bool)):
            normals, bounds = slopes[rivals] - slopes[own], levels[own] - levels[rivals]
            if (share := polygon_probability(normals, bounds)) is None:
                return None
            shares.append(share)
        return np.array(shares)
