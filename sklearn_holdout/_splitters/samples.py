"""Which items to look for exchanges among, when there are too many to pair all."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from .._data import IntArray
from .goal import HELD_OUT, TRAIN, Goal, Ledger
from .placement import Placement
from .profiles import Profiles

# All pairs of this many items are weighed at once.
_SAMPLE_SIZE = 160
# A class may miss its turn for want of a partner.
_PASSES = 3
_FEWEST_SAMPLES, _MOST_SAMPLES, _ITEMS_PER_SAMPLE = 6, 48, 2_000


def draw_samples(
    placement: Placement, profiles: Profiles, ledger: Ledger
) -> Iterator[IntArray]:
    """Yield positions in the placement, each time from its state at that moment."""
    if len(placement.items) <= _SAMPLE_SIZE:
        yield np.arange(len(placement.items))
        return
    yield from _samples_for_classes(placement, profiles, ledger.goal, TRAIN)
    yield from _samples_for_sizes(len(placement.items), ledger)
    yield from _samples_for_classes(placement, profiles, ledger.goal, HELD_OUT)
    yield from _samples_for_balance(placement)


def _samples_for_classes(
    placement: Placement, profiles: Profiles, goal: Goal, role: int
) -> Iterator[IntArray]:
    """Yield the items that hold what parts of this role lack, with some partners."""
    half, offsets = _SAMPLE_SIZE // 2, count()
    everything = np.arange(len(placement.items))
    for _ in range(_PASSES):
        done = 0
        while len(found := _holders_of_lacking(placement, profiles, goal, role, done)):
            yield np.union1d(found[:half], _stride(everything, next(offsets), half))
            done = found[:half][-1] + 1


def _samples_for_sizes(n_items: int, ledger: Ledger) -> Iterator[IntArray]:
    """Yield all the items, a sample at a time, until the sizes are within the slack."""
    slack, stride = ledger.goal.size_slack, -(-n_items // _SAMPLE_SIZE)
    for offset in range(stride if slack else 0):
        if (np.abs(ledger.size_errors()) <= slack).all():
            return
        yield np.arange(offset, n_items, stride)


def _samples_for_balance(placement: Placement) -> Iterator[IntArray]:
    """Yield the heaviest items, then in turn a spread of all and of the light ones."""
    items, kinds, parts, loads = placement
    n_samples = min(_FEWEST_SAMPLES + len(items) // _ITEMS_PER_SAMPLE, _MOST_SAMPLES)
    choices = _distinct_choices(kinds, parts, len(loads))
    for sample in range(n_samples):
        if sample == 0 or len(choices) <= _SAMPLE_SIZE:
            chosen = choices[:_SAMPLE_SIZE]
        else:
            pool = choices if sample % 2 else choices[-_SAMPLE_SIZE * sample // 2 :]
            chosen = _stride(pool, sample // 2, _SAMPLE_SIZE)
        before = parts[chosen]
        yield chosen
        if not np.array_equal(before, parts[chosen]):
            choices = _distinct_choices(kinds, parts, len(loads))
        elif len(chosen) == len(choices):
            return


def _stride(positions: IntArray, offset: int, most: int) -> IntArray:
    stride = -(-len(positions) // most)
    return positions[offset % stride :: stride]


def _holders_of_lacking(
    placement: Placement, profiles: Profiles, goal: Goal, role: int, start: int
) -> IntArray:
    """Find the items from ``start`` on that could give a part a class that it lacks."""
    held = placement.loads > 0
    wanted = ~held[goal.roles == role].all(axis=0) & profiles.is_class
    if role == HELD_OUT and wanted.any():
        wanted &= profiles.n_holders > held[goal.roles >= role].sum(axis=0)
    if not wanted.any():
        return np.empty(0, dtype=np.intp)
    return start + profiles.holds(wanted)[placement.items[start:]].nonzero()[0]


def _distinct_choices(kinds: IntArray, parts: IntArray, n_parts: int) -> IntArray:
    """Return a position for each kind of item in each part."""
    cells = kinds * n_parts + parts
    if (n_cells := (kinds[-1] + 1) * n_parts) > 8 * len(kinds):
        return np.arange(len(kinds))
    last = np.full(n_cells, -1)
    np.maximum.at(last, cells, np.arange(len(cells)))
    return last[last >= 0]
