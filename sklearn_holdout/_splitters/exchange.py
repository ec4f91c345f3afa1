"""Improving a placement by the best swap or move of items, again and again."""

from typing import NamedTuple

import numpy as np

from .._inputs import FloatArray, IntArray
from .placement import Placement
from .profiles import Profiles

# All pairs of this many items are weighed at once.
_SAMPLE_SIZE = 160
_MOST_STEPS = 200
_MOST_OPEN_PARTS = 32
_FEWEST_SAMPLES, _MOST_SAMPLES, _ITEMS_PER_SAMPLE = 6, 48, 2_000


class Goal(NamedTuple):
    """What the parts should hold, in order of priority.

    1. No part is empty, and no train part lacks a class (``lack_costs`` of 2).
    2. Sizes are within ``size_slack`` rows of ``sizes``. At 0, items only swap.
    3. No part lacks a class (``lack_costs`` of 1).
    4. Every column is divided in proportion to ``sizes``.
    """

    sizes: FloatArray
    size_slack: int | None
    lack_costs: IntArray


def improve(placement: Placement, profiles: Profiles, goal: Goal) -> None:
    """Change the placement's parts and loads while that brings the goal nearer."""
    items, kinds, parts, loads = placement
    targets = np.rint(goal.sizes[:, None] * profiles.totals / profiles.sizes.sum())
    n_samples = min(_FEWEST_SAMPLES + len(items) // _ITEMS_PER_SAMPLE, _MOST_SAMPLES)
    distinct = np.arange(len(items))
    for sample in range(n_samples):
        if (np.abs(loads - targets) < profiles.units).all() and loads.all():
            return
        if len(items) > _SAMPLE_SIZE and (sample == 0 or len(distinct) <= _SAMPLE_SIZE):
            distinct = _distinct_choices(kinds, parts, len(loads))
        chosen = _sample(distinct, sample)
        amounts = profiles.amounts(items[chosen])
        moved = _exchange(amounts, parts[chosen], loads, targets, profiles, goal)
        if len(chosen) == len(items) or (
            len(chosen) == len(distinct) and np.array_equal(moved, parts[chosen])
        ):
            parts[chosen] = moved
            return
        parts[chosen] = moved


def _distinct_choices(kinds: IntArray, parts: IntArray, n_parts: int) -> IntArray:
    """Return a position for each kind of item in each part."""
    cells = kinds * n_parts + parts
    if (n_cells := (kinds[-1] + 1) * n_parts) > 8 * len(kinds):
        return np.arange(len(kinds))
    last = np.full(n_cells, -1)
    np.maximum.at(last, cells, np.arange(len(cells)))
    return last[last >= 0]


def _sample(positions: IntArray, sample: int) -> IntArray:
    """Take the heaviest items, then in turn a spread of all and of the lightest."""
    if len(positions) <= _SAMPLE_SIZE or sample == 0:
        return positions[:_SAMPLE_SIZE]
    if sample % 2 == 0:
        positions = positions[-_SAMPLE_SIZE * (sample // 2) :]
    stride = -(-len(positions) // _SAMPLE_SIZE)
    return positions[sample // 2 % stride :: stride]


def _exchange(
    amounts: FloatArray,
    parts: IntArray,
    loads: FloatArray,
    targets: FloatArray,
    profiles: Profiles,
    goal: Goal,
) -> IntArray:
    """Return the parts of these items after all the exchanges that help."""
    n_items = len(parts)
    if goal.size_slack != 0:
        # A move is a swap with an empty item, one of which stays in each part.
        lightest = (loads[:, 0] - targets[:, 0]).argsort(kind="stable")
        parts = np.concatenate([parts, lightest[:_MOST_OPEN_PARTS]])
        blanks = np.zeros((len(parts) - n_items, amounts.shape[1]))
        amounts = np.concatenate([amounts, blanks])
    products = amounts @ amounts.T
    # Added to its transpose, this is the squared distance between two items.
    half_distances = products.diagonal() - products
    for _ in range(_MOST_STEPS):
        pulls = ((loads - targets) @ amounts.T)[parts]
        pulls += half_distances - pulls.diagonal()[:, None]
        changes = pulls + pulls.T
        faults = _count_faults(amounts, parts, loads, targets, profiles, goal)
        if faults is not None:
            changes[faults > faults.min()] = np.inf
        one, other = divmod(int(changes.argmin()), len(parts))
        if changes[one, other] >= 0 and (faults is None or faults[one, other] == 0):
            break
        loads[parts[one]] += amounts[other] - amounts[one]
        loads[parts[other]] += amounts[one] - amounts[other]
        if other < n_items:
            parts[one], parts[other] = parts[other], parts[one]
        else:
            parts[one] = parts[other]
    return parts[:n_items]


def _count_faults(
    amounts: FloatArray,
    parts: IntArray,
    loads: FloatArray,
    targets: FloatArray,
    profiles: Profiles,
    goal: Goal,
) -> IntArray | None:
    """Score how each swap changes the goal's first three points; None if none can."""
    needed = slice(profiles.n_needed)
    at_risk = (loads[:, needed] <= amounts[:, needed].max(axis=0)).any(axis=0)
    if not (goal.size_slack or at_risk.any()):
        return None
    # Each point outweighs any change in the points after it.
    row_cost = 4 * profiles.n_needed
    train_cost = 4 * row_cost * int(amounts[:, 0].max() / profiles.units[0] + 1)
    faults = np.zeros((len(parts), len(parts)), dtype=np.int64)
    if len(columns := at_risk.nonzero()[0]):
        held, brought = loads[:, columns][parts], amounts[:, columns]
        costs = np.array([0.0, 1.0, train_cost])[goal.lack_costs[parts], None]
        costs = np.where(columns == 0, float(train_cost * row_cost), costs)
        after = ((held == brought) * costs) @ (brought == 0).T.astype(np.float64)
        faults += (after - ((held == 0) * costs).sum(axis=1)[:, None]).astype(np.int64)
    if goal.size_slack:
        rows = (amounts[:, 0] / profiles.units[0]).astype(np.int64)
        off = np.rint((loads[:, 0] - targets[:, 0]) / profiles.units[0])
        off = off.astype(np.int64)[parts, None]
        excess = np.maximum(np.abs(off - rows[:, None] + rows), goal.size_slack)
        faults += row_cost * (excess - excess.diagonal()[:, None])
    return np.where(parts[:, None] == parts, 0, faults + faults.T)
