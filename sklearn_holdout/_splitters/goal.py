"""What parts should hold, and how much each swap of items would bring that nearer."""

from typing import NamedTuple

import numpy as np

from .._data import BoolArray, FloatArray, IntArray

# How much it matters that a part lacks a class.
UNUSED, HELD_OUT, TRAIN = range(3)


class Goal(NamedTuple):
    """What the parts should hold, in order of priority.

    1. No part is empty, unless its role is ``UNUSED``.
    2. No part whose role is ``TRAIN`` lacks a class.
    3. Sizes are within ``size_slack`` rows of ``sizes``. At 0, items only swap.
    4. No part whose role is ``HELD_OUT`` lacks a class.
    5. Every column is divided in proportion to ``sizes``, by least squares.

    Loads within ``near_enough`` of their targets, as a share, end the hardest search:
    it would lead every seed to the one best split.
    """

    sizes: FloatArray
    size_slack: int | None
    roles: IntArray
    near_enough: float


class Ledger(NamedTuple):
    """The parts' loads against their targets, ``[part][column]``; size is column 0."""

    goal: Goal
    loads: FloatArray
    targets: FloatArray
    units: IntArray
    is_class: BoolArray

    def is_met(self) -> bool:
        """Tell whether all loads are their targets, rounded, and no part lacks."""
        errors = np.abs(self.loads - self.targets)
        too_far = self.units
        if self.goal.size_slack == 0 and len(errors) == 2:
            # Single rows in two parts can round to the nearest, not just up or down.
            too_far = (self.units + 1) // 2 + 1
        if np.count_nonzero(errors >= too_far):
            return False
        return bool(self.loads[self.goal.roles != UNUSED].all())

    def is_within(self, share: float) -> bool:
        """Tell whether every load is within this share of its target."""
        return bool((np.abs(self.loads - self.targets) <= share * self.targets).all())

    def size_errors(self) -> IntArray:
        """Count the rows that each part has too many."""
        return (self.loads[:, 0] / self.units[0] - self.goal.sizes).astype(np.int64)

    def extract(self, columns: IntArray) -> "Ledger":
        """Return a copy that has only these columns."""
        tables = self.loads[:, columns], self.targets[:, columns]
        return Ledger(self.goal, *tables, self.units[columns], self.is_class[columns])

    def book_best_swap(
        self, amounts: FloatArray, parts: IntArray, half_distances: FloatArray
    ) -> tuple[int, int] | None:
        """Swap the loads of the two items that it helps most, if any; return them."""
        errors = self.loads - self.targets
        if len(errors) > len(parts):
            pulls = errors[parts] @ amounts.T
        else:
            pulls = (errors @ amounts.T)[parts]
        pulls += half_distances - pulls.diagonal()[:, None]
        changes = pulls + pulls.T
        faults = self._count_faults(amounts, parts)
        if faults is not None:
            changes[faults > faults.min()] = np.inf
        one, other = divmod(int(changes.argmin()), len(parts))
        if changes[one, other] >= 0 and (faults is None or faults[one, other] == 0):
            return None
        gain = amounts[other] - amounts[one]
        self.loads[parts[one]] += gain
        self.loads[parts[other]] -= gain
        return one, other

    def _count_faults(self, amounts: FloatArray, parts: IntArray) -> IntArray | None:
        """Score how each swap changes the first four points; None if none can."""
        slack = self.goal.size_slack
        # Where an item's part would have nothing of a column without it.
        bare = self.loads[parts] == amounts
        if not (slack or np.count_nonzero(bare)):
            return None
        at_risk = bare.any(axis=0)
        at_risk[1:] &= self.is_class[1:]
        # Each point outweighs any change in the points after it.
        row_cost = 4 * len(at_risk)
        train_cost = 4 * row_cost * int(amounts[:, 0].max() / self.units[0] + 1)
        faults = np.zeros((len(parts), len(parts)), dtype=np.int64)
        if len(columns := at_risk.nonzero()[0]):
            roles = self.goal.roles[parts, None]
            costs = np.array([0.0, 1.0, train_cost])[roles]
            emptiness = (roles != UNUSED) * float(train_cost * row_cost)
            costs = np.where(columns == 0, emptiness, costs)
            brings_none = (amounts[:, columns] == 0).astype(np.float64)
            after = (bare[:, columns] * costs) @ brings_none.T
            faults += (after - after.diagonal()[:, None]).astype(np.int64)
        if slack:
            rows = (amounts[:, 0] / self.units[0]).astype(np.int64)
            without = self.size_errors()[parts] - rows
            excess = np.maximum(np.abs(without[:, None] + rows), slack)
            faults += row_cost * (excess - excess.diagonal()[:, None])
        return np.where(parts[:, None] == parts, 0, faults + faults.T)
