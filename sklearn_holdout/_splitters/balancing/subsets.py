"""Which items to look for exchanges among, when there are too many to pair all."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from ..._data import IntArray
from .greedy import Assignment
from .objective import HELD_OUT, TRAIN, BalanceObjective, PartLoads

# All pairs of this many items are scored at once.
_SUBSET_SIZE = 160
# A class may miss its turn for want of a partner.
_PASSES = 3
_FEWEST_SUBSETS, _MOST_SUBSETS, _ITEMS_PER_SUBSET = 6, 48, 2_000


def draw_subsets(assignment: Assignment, state: PartLoads) -> Iterator[IntArray]:
    """Yield positions in the assignment, each time from its state at that moment."""
    if len(assignment.items) <= _SUBSET_SIZE:
        yield np.arange(len(assignment.items))
        return
    yield from _subsets_for_classes(assignment, state.objective, TRAIN)
    yield from _subsets_for_sizes(len(assignment.items), state)
    yield from _subsets_for_classes(assignment, state.objective, HELD_OUT)
    yield from _subsets_for_balance(assignment)


def _subsets_for_classes(
    assignment: Assignment, objective: BalanceObjective, role: int
) -> Iterator[IntArray]:
    """Yield the items that hold what parts of this role lack, with some partners."""
    half, offsets = _SUBSET_SIZE // 2, count()
    everything = np.arange(len(assignment.items))
    for _ in range(_PASSES):
        done = 0
        while len(found := _holders_of_lacking(assignment, objective, role, done)):
            yield np.union1d(found[:half], _stride(everything, next(offsets), half))
            done = found[:half][-1] + 1


def _subsets_for_sizes(n_items: int, state: PartLoads) -> Iterator[IntArray]:
    """Yield all the items, a subset at a time, until the sizes are within the slack."""
    slack, stride = state.objective.size_slack, -(-n_items // _SUBSET_SIZE)
    for offset in range(stride if slack else 0):
        if (np.abs(state.size_errors()) <= slack).all():
            return
        yield np.arange(offset, n_items, stride)


def _subsets_for_balance(assignment: Assignment) -> Iterator[IntArray]:
    """Yield the heaviest items, then in turn a spread of all and of the light ones."""
    items, kinds, parts, loads = assignment
    n_subsets = min(_FEWEST_SUBSETS + len(items) // _ITEMS_PER_SUBSET, _MOST_SUBSETS)
    choices = _distinct_choices(kinds, parts, len(loads))
    for subset in range(n_subsets):
        if subset == 0 or len(choices) <= _SUBSET_SIZE:
            chosen = choices[:_SUBSET_SIZE]
        else:
            pool = choices if subset % 2 else choices[-_SUBSET_SIZE * subset // 2 :]
            chosen = _stride(pool, subset // 2, _SUBSET_SIZE)
        before = parts[chosen]
        yield chosen
        if not np.array_equal(before, parts[chosen]):
            choices = _distinct_choices(kinds, parts, len(loads))
        elif len(chosen) == len(choices):
            return


def _stride(positions: IntArray, offset: int, most: int) -> IntArray:
    """Take up to ``most`` evenly spaced positions; each offset gives others."""
    stride = -(-len(positions) // most)
    return positions[offset % stride :: stride]


def _holders_of_lacking(
    assignment: Assignment, objective: BalanceObjective, role: int, start: int
) -> IntArray:
    """Find the items from ``start`` on that could give a part a class that it lacks."""
    held, table = assignment.loads > 0, objective.table
    wanted = ~held[objective.roles == role].all(axis=0) & table.is_class
    if role == HELD_OUT and wanted.any():
        wanted &= table.n_holders > held[objective.roles >= role].sum(axis=0)
    if not wanted.any():
        return np.empty(0, dtype=np.intp)
    return start + table.holds(wanted)[assignment.items[start:]].nonzero()[0]


def _distinct_choices(kinds: IntArray, parts: IntArray, n_parts: int) -> IntArray:
    """Return a position for each kind of item in each part."""
    cells = kinds * n_parts + parts
    if (n_cells := (kinds[-1] + 1) * n_parts) > 8 * len(kinds):
        return np.arange(len(kinds))
    last = np.full(n_cells, -1)
    np.maximum.at(last, cells, np.arange(len(cells)))
    return last[last >= 0]
