"""Trying every division of a few items, where exchanges have stopped short."""

import numpy as np

from .._data import FloatArray, IntArray
from .goal import HELD_OUT, TRAIN, UNUSED, Ledger
from .placement import FEW_ITEMS, Placement
from .profiles import Profiles
from .rows import Stream

_MOST_CELLS = 2**20


def try_every_division(
    placement: Placement, profiles: Profiles, ledger: Ledger, rng: Stream
) -> None:
    """Replace the parts if another division better meets what the goal promises."""
    items, _, parts, loads = placement
    if len(items) > FEW_ITEMS or len(loads) ** len(items) * loads.size > _MOST_CELLS:
        return
    if ledger.goal.size_slack == 0 or not _may_fall_short(profiles, ledger):
        return
    # The present division comes first, so it is kept unless another is better.
    every = np.concatenate(
        [loads[None], _every_load(profiles.amounts(items), len(loads))]
    )
    best = np.arange(len(every))
    for faults in _faults(every, ledger):
        best = best[faults[best] == faults[best].min()]
    if best[0] == 0 and len(profiles.units) > 1:
        return
    errors = ((every[best] - ledger.targets) ** 2).sum(axis=(1, 2))
    best = best[errors == errors.min()]
    if best[0] > 0:
        chosen = best[0] if rng is None else rng.permutation(best)[0]
        parts[:] = np.unravel_index(chosen - 1, (len(loads),) * len(items))
        loads[:] = every[chosen]


def _may_fall_short(profiles: Profiles, ledger: Ledger) -> bool:
    goal = ledger.goal
    if len(profiles.units) == 1:
        is_holdout = goal.roles[0] == TRAIN
        return is_holdout and not (
            ledger.is_met() or ledger.is_within(goal.near_enough)
        )
    if goal.size_slack and np.abs(ledger.size_errors()).max() > goal.size_slack:
        return True
    held = ledger.loads[goal.roles != UNUSED] > 0
    could_spread = held.sum(axis=0) < np.minimum(profiles.n_holders, len(held))
    could_spread |= (goal.roles[0] == TRAIN) & ~held[0]
    return bool((could_spread & ledger.is_class).any())


def _every_load(amounts: FloatArray, n_parts: int) -> FloatArray:
    """Return ``[division][part][column]``; a division's digits are its items' parts."""
    choices = np.eye(n_parts)[:, :, None]
    loads: FloatArray = np.zeros((1, n_parts, amounts.shape[1]))
    for amount in amounts:
        loads = (loads[:, None] + choices * amount).reshape(-1, *loads.shape[1:])
    return loads


def _faults(loads: FloatArray, ledger: Ledger) -> list[IntArray]:
    """Count each division's faults against the goal's first four points."""
    goal, rows = ledger.goal, loads[:, :, 0] / ledger.units[0]
    lacking = (loads[:, :, ledger.is_class] == 0).sum(axis=2)
    excess = np.maximum(np.abs(rows - goal.sizes) - (goal.size_slack or np.inf), 0)
    return [
        (rows[:, goal.roles != UNUSED] == 0).sum(axis=1),
        lacking[:, goal.roles == TRAIN].sum(axis=1),
        excess.sum(axis=1),
        lacking[:, goal.roles == HELD_OUT].sum(axis=1),
    ]
