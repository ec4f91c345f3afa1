"""Classes with their densities, priors and costs, as checked arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .._data import FloatArray, IntArray, brief, brief_list, encode_labels
from .densities.atoms import Atoms, merge_atoms
from .densities.base import Density, normalise
from .densities.normal import Normal


class Population:
    """The arrays behind a ``BayesProblem``. Classes are on the first axis of each.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
        The sorted labels. A class's code is its position here.
    densities : sequence of n_classes Density
        The distribution of the rows of each class.
    priors : ndarray of shape (n_classes,)
        The classes' probabilities.
    costs : ndarray of shape (n_classes, n_classes)
        The cost of each prediction, as ``[true][predicted]``.
    oracle_cost : float
        The expected cost of a classifier that is told the true class.
    excess_costs : ndarray of shape (n_classes, n_classes)
        Each cost above the least for its true class, times that class's prior. Times
        the classes' densities at a row, it gives what each prediction adds there to
        ``oracle_cost``.
    cache : dict
        Results that are slow to compute, by whatever key their module chooses.
    """

    def __init__(
        self,
        classes: np.ndarray,
        densities: Sequence[Density],
        priors: FloatArray,
        costs: FloatArray,
    ) -> None:
        self.classes, self.densities = classes, densities
        self.priors, self.costs = priors, costs
        self.n_features = len(densities[0].kinds)
        least = costs.min(axis=1)
        self.oracle_cost = float(priors @ least)
        self.excess_costs = priors[:, None] * (costs - least[:, None])
        self.cache: dict[Any, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # Workers are sent the definition without the caches, which can be large.
        return Population, (self.classes, self.densities, self.priors, self.costs)

    @cached_property
    def atoms(self) -> Atoms | None:
        """All possible rows with their probability in each class, if few enough."""
        return merge_atoms(density.atoms() for density in self.densities)

    @cached_property
    def normal_parts(self) -> list[tuple[int, float, Normal]] | None:
        """The class, weight and distribution of every part, if all are normal."""
        parts = []
        for code, density in enumerate(self.densities):
            for weight, part in density.components():
                if not isinstance(part, Normal):
                    return None
                parts.append((code, weight, part))
        return parts

    def log_likelihoods(self, X: FloatArray) -> FloatArray:
        """Return each class's log density at each row, kept below infinity."""
        with np.errstate(over="ignore"):
            values = np.array([density.log_density(X) for density in self.densities])
        return np.minimum(values, 1e300, out=values)

    def posteriors(self, log_likelihoods: FloatArray) -> FloatArray:
        """Return the classes' probabilities; all are 0 for an impossible row."""
        with np.errstate(divide="ignore"):
            return normalise(log_likelihoods + np.log(self.priors)[:, None])

    def excess_risks(self, weights: FloatArray) -> FloatArray:
        """Return what each prediction adds to ``oracle_cost`` at each point.

        ``weights`` holds each class's density or probability at each point. It and the
        result are (n_classes, n_points).
        """
        if self._mistake_costs is None:
            return self.excess_costs.T @ weights
        by_class = self._mistake_costs[:, None] * weights
        return by_class.sum(axis=0) - by_class

    @cached_property
    def _mistake_costs(self) -> FloatArray | None:
        """Each class's one cost for any mistake, where that saves a large product."""
        worst = self.excess_costs.max(axis=1)
        is_even = np.array_equal(self.excess_costs, worst[:, None] - np.diag(worst))
        return worst if is_even and len(worst) > 100 else None

    def decide(self, X: FloatArray) -> IntArray:
        """Return the class of least expected cost for each row."""
        posteriors = self.posteriors(self.log_likelihoods(X))
        posteriors[:, ~posteriors.any(axis=0)] = self.priors[:, None]
        return (self.costs.T @ posteriors).argmin(axis=0)

    def check_rows(self, X: Any) -> FloatArray:
        """Return users' rows as finite floats with the problem's columns."""
        try:
            rows = np.asarray(X.toarray() if sparse.issparse(X) else X, np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                "X must hold only numbers, none missing, as the problem's rows do; "
                f"got {brief(X)}."
            ) from error
        if rows.ndim == 1 and self.n_features == 1:
            rows = rows[:, None]
        if rows.shape[1:] != (self.n_features,) or not len(rows):
            raise ValueError(
                f"X must have rows of the problem's {self.n_features} column(s); got "
                f"shape {rows.shape}. Put any preprocessing in a pipeline."
            )
        if not np.isfinite(rows).all():
            row = np.isfinite(rows).all(axis=1).argmin()
            raise ValueError(
                f"X must be finite, as the problem's rows are; row {row} is "
                f"{brief(rows[row].tolist())}."
            )
        return rows

    def encode(self, labels: Any, name: str, n_rows: int | None = None) -> IntArray:
        """Return the position of each label among the classes."""
        codes, values = encode_labels(labels, name, n_rows)
        position = {label: code for code, label in enumerate(self.classes.tolist())}
        if unknown := [value for value in values.tolist() if value not in position]:
            raise ValueError(
                f"{name} must hold the problem's labels, {brief_list(self.classes)}; "
                f"found {brief_list(unknown)}."
            )
        return np.array([position[value] for value in values.tolist()])[codes]


def population_of(problem: Any) -> Population:
    """Return what a ``BayesProblem`` is made of."""
    if not isinstance(population := getattr(problem, "_population", None), Population):
        raise TypeError(
            "problem must be a BayesProblem, such as problems.waveform(); got "
            f"{brief(problem)}."
        )
    return population
