"""A first placing of items: heaviest first, each in the part that most lacks it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._data import FloatArray, IntArray, hash_weights
from .by_rank import spread
from .goal import TRAIN, Goal
from .profiles import Profiles
from .rows import Stream

# Bounds the dense blocks, and so the memory.
_BLOCK_CELLS = 2**17
# Beyond this many columns, a block keeps only those that its items touch.
_MANY_COLUMNS = 2**11
# With more kinds of item than this, most light ones are dealt without a look.
_MOST_KINDS = 2**13
# An item is light if it holds under about this fraction of every column.
_LIGHT = 512
_ONE_LIGHT_IN = 5
# Dealing in proportion cannot make up for a larger share of items that must train.
_MOST_BOUND_TO_TRAIN = 0.01
_SHORT_RUN = 3
# Up to this many items, the ways to divide them are few.
FEW_ITEMS = 16


class Placement(NamedTuple):
    """Items, heaviest first; their parts; and the parts' loads.

    Equal items are neighbours, and have the same number in ``kinds``.
    """

    items: IntArray
    kinds: IntArray
    parts: IntArray
    loads: FloatArray


def deal(profiles: Profiles, items: IntArray, goal: Goal, rng: Stream) -> Placement:
    """Give each part its share of every stretch of items, without a look at loads."""
    items, kinds, _ = _heaviest_first(profiles, items, rng)
    parts = _deal(len(items), goal.sizes, rng).astype(np.intp)
    if rng is not None and len(items) <= FEW_ITEMS:
        # So few stretches would leave most good divisions out of reach.
        rng.shuffle(parts)
    return Placement(items, kinds, parts, profiles.loads(items, parts, len(goal.sizes)))


def place(profiles: Profiles, items: IntArray, goal: Goal, rng: Stream) -> Placement:
    """Divide the items in proportion to the goal's sizes. Their order settles ties."""
    items, kinds, weights = _heaviest_first(profiles, items, rng)
    shares = goal.sizes
    parts: IntArray = np.zeros(len(items), dtype=np.intp)
    placed = np.zeros(len(items), dtype=bool)
    # The only holder of a class must train, and train is part 0.
    if goal.roles[0] == TRAIN and profiles.is_class.any():
        placed = profiles.holds((profiles.n_holders == 1) & profiles.is_class)[items]
    if kinds[-1] >= _MOST_KINDS and placed.mean() < _MOST_BOUND_TO_TRAIN:
        size_weights = (profiles.sizes[items] * profiles.units[0]) ** 2
        blind = weights - size_weights < (profiles.class_total // _LIGHT) ** 2
        blind &= profiles.sizes[items] * _LIGHT < profiles.sizes.sum()
        blind[::_ONE_LIGHT_IN] = False
        blind &= ~placed
        parts[blind] = _deal(int(blind.sum()), shares, rng)
        placed |= blind
    if not np.count_nonzero(placed):
        loads: FloatArray = np.zeros((len(shares), len(profiles.units)))
        parts = _place_runs(profiles, items, kinds, shares, loads, rng)
        return Placement(items, kinds, parts, loads)
    loads = profiles.loads(items[placed], parts[placed], len(shares))
    if (rest := ~placed).any():
        parts[rest] = _place_runs(
            profiles, items[rest], kinds[rest], shares, loads, rng
        )
    return Placement(items, kinds, parts, loads)


def _heaviest_first(
    profiles: Profiles, items: IntArray, rng: Stream
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the sorted items, their kinds and their squared lengths."""
    counts, units = profiles.counts, profiles.units
    if rng is not None:
        items = rng.permutation(items)
    weights = ((counts * counts) @ (units * units))[items]
    if len(units) == 1:
        keys = weights
        order = (-weights).argsort(kind="stable")
    else:
        keys = (counts @ hash_weights(len(units)).view(np.int64))[items]
        # Of two equally heavy kinds the first to appear goes first, whatever its hash.
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        order = np.lexsort((first[inverse], -weights))
    keys = keys[order]
    kinds = np.zeros(len(items), dtype=np.intp)
    (keys[1:] != keys[:-1]).cumsum(out=kinds[1:])
    return items[order], kinds, weights[order]


def _deal(n_items: int, shares: FloatArray, rng: Stream) -> IntArray:
    filled = shares.cumsum()
    ends = np.ceil(filled / filled[-1] * n_items).astype(np.intp).tolist()
    sizes = [stop - start for start, stop in pairwise([0, *ends])]
    return spread(np.arange(n_items), sizes, rng)


def _place_runs(
    profiles: Profiles,
    items: IntArray,
    kinds: IntArray,
    shares: FloatArray,
    loads: FloatArray,
    rng: Stream,
) -> IntArray:
    """Place each run of equal items at once, and add them to ``loads``.

    A part's level is how many such items its load is worth, over its share. Each item
    goes to the lowest level, counted half-way through taking it. With ``rng`` that
    half is a random fraction, less and less so as the items left to make up for it
    run out.
    """
    n_parts, n_columns = loads.shape
    is_start = np.empty(len(items), dtype=bool)
    np.not_equal(kinds[1:], kinds[:-1], out=is_start[1:])
    is_start[:: max(1, _BLOCK_CELLS // n_parts)] = True
    starts = is_start.nonzero()[0]
    stops = np.concatenate([starts[1:], [len(items)]])
    parts = np.empty(len(items), dtype=np.intp)
    step = max(1, _BLOCK_CELLS // max(n_parts, min(n_columns, _MANY_COLUMNS)))
    # Unequal parts would else take their turns in one order, so that, say, the fourth
    # heaviest item would hardly ever be held out.
    lean = np.zeros(n_parts)
    if rng is not None and shares.max() > shares.min() + 1:
        lean = (rng.random_sample(n_parts) - 0.5) * 4 * shares / shares.max()
    for first in range(0, len(starts), step):
        block = slice(first, first + step)
        live: IntArray | slice = slice(None)
        if n_columns > _MANY_COLUMNS:
            live, amounts = profiles.live_amounts(items[starts[block]])
        else:
            amounts = profiles.amounts(items[starts[block]])
        held = np.ascontiguousarray(loads[:, live])
        weights = (amounts * amounts).sum(axis=1, keepdims=True)
        offsets = weights / 2
        if rng is not None:
            noise = rng.random_sample((len(amounts), n_parts)) - 0.5 + lean
            left = 1 - stops[block, None] / len(items)
            offsets = offsets + noise * weights * left
        runs = (starts[block].tolist(), stops[block].tolist(), amounts, offsets)
        for start, stop, amount, offset in zip(*runs, strict=True):
            if stop - start > _SHORT_RUN:
                parts[start:stop] = _fill(held, shares, amount, offset, stop - start)
                continue
            for position in range(start, stop):
                parts[position] = part = ((held.dot(amount) + offset) / shares).argmin()
                held[part] += amount
        loads[:, live] = held
    return parts


def _fill(
    loads: FloatArray,
    shares: FloatArray,
    amount: FloatArray,
    offset: FloatArray,
    count: int,
) -> IntArray:
    """Place ``count`` equal items, by merging the levels that each part would reach."""
    steps = np.arange(count) * amount.dot(amount)
    levels = ((loads.dot(amount) + offset)[:, None] + steps) / shares[:, None]
    parts = levels.argsort(axis=None, kind="stable")[:count] // count
    loads += np.bincount(parts, minlength=len(shares))[:, None] * amount
    return parts
