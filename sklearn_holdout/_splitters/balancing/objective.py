"""What parts should hold, and how much each swap of items would bring that nearer."""

from typing import NamedTuple

import numpy as np

from ..._data import BoolArray, FloatArray, IntArray
from .item_counts import ItemCounts

# How much it matters that a part lacks a class.
UNUSED, HELD_OUT, TRAIN = range(3)


class BalanceObjective(NamedTuple):
    """What the parts should hold, in order of priority.

    1. No part is empty, unless its role is ``UNUSED``.
    2. No part whose role is ``TRAIN`` lacks a class.
    3. Sizes are within ``size_slack`` rows of ``sizes``. At 0, items only swap.
    4. No part whose role is ``HELD_OUT`` lacks a class.
    5. Every column is divided in proportion to ``sizes``, by least squares.

    Attributes
    ----------
    table : ItemCounts
        The items to divide.
    sizes : ndarray of shape (n_parts,)
        The rows that each part should have.
    size_slack : int or None
        By how many rows a size may miss. With None, size is only a column of point 5.
    roles : ndarray of shape (n_parts,)
        ``TRAIN``, ``HELD_OUT`` or ``UNUSED`` for each part. Only part 0 can train.
    tolerance : float
        Loads within this share of their targets end the hardest search, which would
        lead every seed to the one best split.
    """

    table: ItemCounts
    sizes: FloatArray
    size_slack: int | None
    roles: IntArray
    tolerance: float


class PartLoads(NamedTuple):
    """The parts' loads against their targets. Column 0 is the size.

    Attributes
    ----------
    objective : BalanceObjective
    loads : ndarray of shape (n_parts, n_columns)
        The sum of each part's vectors, which the search updates in place.
    targets : ndarray of shape (n_parts, n_columns)
        Each part's share of the sum of all vectors.
    scales, is_class : ndarray of shape (n_columns,)
        As in ``ItemCounts``.
    """

    objective: BalanceObjective
    loads: FloatArray
    targets: FloatArray
    scales: IntArray
    is_class: BoolArray

    def is_met(self) -> bool:
        """Tell whether all loads are their targets, rounded, and no part lacks."""
        errors = np.abs(self.loads - self.targets)
        too_far = self.scales
        if self.objective.size_slack == 0 and len(errors) == 2:
            # Single rows in two parts can round to the nearest, not just up or down.
            too_far = (self.scales + 1) // 2 + 1
        if np.count_nonzero(errors >= too_far):
            return False
        return bool(self.loads[self.objective.roles != UNUSED].all())

    def is_within(self, share: float) -> bool:
        """Tell whether every load is within this share of its target."""
        return bool((np.abs(self.loads - self.targets) <= share * self.targets).all())

    def size_errors(self) -> IntArray:
        """Count the rows that each part has too many."""
        rows = self.loads[:, 0] / self.scales[0]
        return (rows - self.objective.sizes).astype(np.int64)

    def restrict(self, columns: IntArray) -> "PartLoads":
        """Return a copy that has only these columns."""
        tables = self.loads[:, columns], self.targets[:, columns]
        return PartLoads(
            self.objective, *tables, self.scales[columns], self.is_class[columns]
        )

    def apply_best_swap(
        self, vectors: FloatArray, parts: IntArray, half_distances: FloatArray
    ) -> tuple[int, int] | None:
        """Swap the loads of the two items that it helps most, if any; return them.

        If parts with errors ``e`` and ``f`` swap their vectors ``u`` and ``v``, the sum
        of squared errors changes by twice ``(e - f) @ (v - u) + |v - u|**2``. That is
        one term for each direction, so a matrix plus its transpose scores all pairs.
        """
        errors = self.loads - self.targets
        if len(errors) > len(parts):
            one_way = errors[parts] @ vectors.T
        else:
            one_way = (errors @ vectors.T)[parts]
        one_way += half_distances - one_way.diagonal()[:, None]
        changes = one_way + one_way.T
        violations = self._count_violations(vectors, parts)
        if violations is not None:
            changes[violations > violations.min()] = np.inf
        one, other = divmod(int(changes.argmin()), len(parts))
        if changes[one, other] >= 0 and (
            violations is None or violations[one, other] == 0
        ):
            return None
        gain = vectors[other] - vectors[one]
        self.loads[parts[one]] += gain
        self.loads[parts[other]] -= gain
        return one, other

    def _count_violations(
        self, vectors: FloatArray, parts: IntArray
    ) -> IntArray | None:
        """Score how each swap changes points 1 to 4 of the objective; lower is better.

        Return a matrix with a cell for each pair of items, or None if all would be 0.
        """
        slack = self.objective.size_slack
        # Where an item's part would have nothing of a column without it.
        is_sole = self.loads[parts] == vectors
        if not (slack or np.count_nonzero(is_sole)):
            return None
        at_risk = is_sole.any(axis=0)
        at_risk[1:] &= self.is_class[1:]
        # Each point outweighs any change in the points after it.
        row_cost = 4 * len(at_risk)
        train_cost = 4 * row_cost * int(vectors[:, 0].max() / self.scales[0] + 1)
        violations = np.zeros((len(parts), len(parts)), dtype=np.int64)
        if len(columns := at_risk.nonzero()[0]):
            roles = self.objective.roles[parts, None]
            costs = np.array([0.0, 1.0, train_cost])[roles]
            emptiness = (roles != UNUSED) * float(train_cost * row_cost)
            costs = np.where(columns == 0, emptiness, costs)
            brings_none = (vectors[:, columns] == 0).astype(np.float64)
            after = (is_sole[:, columns] * costs) @ brings_none.T
            violations += (after - after.diagonal()[:, None]).astype(np.int64)
        if slack:
            rows = (vectors[:, 0] / self.scales[0]).astype(np.int64)
            without = self.size_errors()[parts] - rows
            excess = np.maximum(np.abs(without[:, None] + rows), slack)
            violations += row_cost * (excess - excess.diagonal()[:, None])
        return np.where(parts[:, None] == parts, 0, violations + violations.T)
