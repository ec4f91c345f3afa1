"""Trying every division of a few items, where exchanges have stopped short."""

import numpy as np

from ..._data import FloatArray, IntArray
from ..codes import Stream
from .greedy import FEW_ITEMS, Assignment
from .objective import HELD_OUT, TRAIN, UNUSED, PartLoads

_MOST_CELLS = 2**20


def try_every_division(assignment: Assignment, state: PartLoads, rng: Stream) -> None:
    """Replace the parts if another division better meets the objective."""
    (items, _, parts, loads), table = assignment, state.objective.table
    if len(items) > FEW_ITEMS or len(loads) ** len(items) * loads.size > _MOST_CELLS:
        return
    if state.objective.size_slack == 0 or not _may_fall_short(state):
        return
    # The present division comes first, so it is kept unless another is better.
    every = np.concatenate([loads[None], _every_load(table.vectors(items), len(loads))])
    best = np.arange(len(every))
    for violations in _count_violations(every, state):
        best = best[violations[best] == violations[best].min()]
    if best[0] == 0 and len(table.scales) > 1:
        return
    errors = ((every[best] - state.targets) ** 2).sum(axis=(1, 2))
    best = best[errors == errors.min()]
    if best[0] > 0:
        chosen = best[0] if rng is None else rng.permutation(best)[0]
        parts[:] = np.unravel_index(chosen - 1, (len(loads),) * len(items))
        loads[:] = every[chosen]


def _may_fall_short(state: PartLoads) -> bool:
    """Tell whether a size is off, or a part lacks a class that it might hold."""
    objective, table = state.objective, state.objective.table
    if len(table.scales) == 1:
        is_holdout = objective.roles[0] == TRAIN
        return is_holdout and not (
            state.is_met() or state.is_within(objective.tolerance)
        )
    if (
        objective.size_slack
        and np.abs(state.size_errors()).max() > objective.size_slack
    ):
        return True
    held = state.loads[objective.roles != UNUSED] > 0
    could_spread = held.sum(axis=0) < np.minimum(table.n_holders, len(held))
    could_spread |= (objective.roles[0] == TRAIN) & ~held[0]
    return bool((could_spread & state.is_class).any())


def _every_load(vectors: FloatArray, n_parts: int) -> FloatArray:
    """Return ``[division][part][column]``; a division's digits are its items' parts."""
    choices = np.eye(n_parts)[:, :, None]
    loads: FloatArray = np.zeros((1, n_parts, vectors.shape[1]))
    for vector in vectors:
        loads = (loads[:, None] + choices * vector).reshape(-1, *loads.shape[1:])
    return loads


def _count_violations(loads: FloatArray, state: PartLoads) -> list[IntArray]:
    """Count each division's violations of points 1 to 4 of the objective."""
    objective, rows = state.objective, loads[:, :, 0] / state.scales[0]
    lacking = (loads[:, :, state.is_class] == 0).sum(axis=2)
    excess = np.maximum(
        np.abs(rows - objective.sizes) - (objective.size_slack or np.inf), 0
    )
    return [
        (rows[:, objective.roles != UNUSED] == 0).sum(axis=1),
        lacking[:, objective.roles == TRAIN].sum(axis=1),
        excess.sum(axis=1),
        lacking[:, objective.roles == HELD_OUT].sum(axis=1),
    ]
