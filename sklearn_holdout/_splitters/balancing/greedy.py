"""A first assignment: heaviest item first, each to the part that most lacks it.

This is the longest-processing-time rule of scheduling, extended to vectors.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..._data import FloatArray, IntArray, hash_weights
from ..by_rank import spread
from ..codes import Stream
from .item_counts import ItemCounts
from .objective import TRAIN, BalanceObjective

# Bounds the dense blocks, and so the memory.
_BLOCK_CELLS = 2**17
# Beyond this many columns, a block keeps only those that its items touch.
_MANY_COLUMNS = 2**11
# With more kinds of item than this, most light ones are dealt out in turn.
_MOST_KINDS = 2**13
# An item is light if it holds under about this fraction of every column.
_LIGHT = 512
_ONE_LIGHT_IN = 5
# Dealing in proportion cannot make up for a larger share of items that must train.
_MOST_BOUND_TO_TRAIN = 0.01
_SHORT_RUN = 3
# Up to this many items, the ways to divide them are few.
FEW_ITEMS = 16


class Assignment(NamedTuple):
    """Which part holds each item. The search updates ``parts`` and ``loads`` in place.

    Attributes
    ----------
    items : ndarray of shape (n_items,)
        Rows of the ``ItemCounts``, heaviest first: by the length of their vectors.
    kinds : ndarray of shape (n_items,)
        An ascending number that items with equal vectors share.
    parts : ndarray of shape (n_items,)
        The part of each of ``items``.
    loads : ndarray of shape (n_parts, n_columns)
        The sum of each part's vectors.
    """

    items: IntArray
    kinds: IntArray
    parts: IntArray
    loads: FloatArray


def deal(items: IntArray, objective: BalanceObjective, rng: Stream) -> Assignment:
    """Give each part its share of every stretch of items, whatever its load."""
    table, shares = objective.table, objective.sizes
    items, kinds, _ = _heaviest_first(table, items, rng)
    parts = _deal(len(items), shares, rng).astype(np.intp)
    if rng is not None and len(items) <= FEW_ITEMS:
        # So few stretches would leave most good divisions out of reach.
        rng.shuffle(parts)
    return Assignment(items, kinds, parts, table.loads(items, parts, len(shares)))


def place(items: IntArray, objective: BalanceObjective, rng: Stream) -> Assignment:
    """Divide the items in proportion to the parts' sizes. Their order settles ties."""
    table, shares = objective.table, objective.sizes
    items, kinds, squared_norms = _heaviest_first(table, items, rng)
    parts: IntArray = np.zeros(len(items), dtype=np.intp)
    placed = np.zeros(len(items), dtype=bool)
    # The only holder of a class must train, and train is part 0.
    if objective.roles[0] == TRAIN and table.is_class.any():
        placed = table.holds((table.n_holders == 1) & table.is_class)[items]
    if kinds[-1] >= _MOST_KINDS and placed.mean() < _MOST_BOUND_TO_TRAIN:
        of_size = (table.sizes[items] * table.scales[0]) ** 2
        is_dealt = squared_norms - of_size < (table.class_total // _LIGHT) ** 2
        is_dealt &= table.sizes[items] * _LIGHT < table.sizes.sum()
        is_dealt[::_ONE_LIGHT_IN] = False
        is_dealt &= ~placed
        parts[is_dealt] = _deal(int(is_dealt.sum()), shares, rng)
        placed |= is_dealt
    loads: FloatArray = np.zeros((len(shares), len(table.scales)))
    if np.count_nonzero(placed):
        loads = table.loads(items[placed], parts[placed], len(shares))
    if (rest := ~placed).any():
        parts[rest] = _place_runs(table, items[rest], kinds[rest], shares, loads, rng)
    return Assignment(items, kinds, parts, loads)


def _heaviest_first(
    table: ItemCounts, items: IntArray, rng: Stream
) -> tuple[IntArray, IntArray, IntArray]:
    """Return the sorted items, their kinds and their vectors' squared norms."""
    counts, scales = table.matrix, table.scales
    if rng is not None:
        items = rng.permutation(items)
    squared_norms = ((counts * counts) @ (scales * scales))[items]
    if len(scales) == 1:
        keys = squared_norms
        order = (-squared_norms).argsort(kind="stable")
    else:
        keys = (counts @ hash_weights(len(scales)).view(np.int64))[items]
        # Of two equally heavy kinds the first to appear goes first, whatever its hash.
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        order = np.lexsort((first[inverse], -squared_norms))
    keys = keys[order]
    kinds = np.zeros(len(items), dtype=np.intp)
    (keys[1:] != keys[:-1]).cumsum(out=kinds[1:])
    return items[order], kinds, squared_norms[order]


def _deal(n_items: int, shares: FloatArray, rng: Stream) -> IntArray:
    """Return a part for each position, with each part spread evenly along them."""
    filled = shares.cumsum()
    ends = np.ceil(filled / filled[-1] * n_items).astype(np.intp).tolist()
    sizes = [stop - start for start, stop in pairwise([0, *ends])]
    return spread(np.arange(n_items), sizes, rng)


def _place_runs(
    table: ItemCounts,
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
    bias = np.zeros(n_parts)
    if rng is not None and shares.max() > shares.min() + 1:
        bias = (rng.random_sample(n_parts) - 0.5) * 4 * shares / shares.max()
    for first in range(0, len(starts), step):
        block = slice(first, first + step)
        touched: IntArray | slice = slice(None)
        if n_columns > _MANY_COLUMNS:
            touched, vectors = table.touched_vectors(items[starts[block]])
        else:
            vectors = table.vectors(items[starts[block]])
        held = np.ascontiguousarray(loads[:, touched])
        squared_norms = (vectors * vectors).sum(axis=1, keepdims=True)
        offsets = squared_norms / 2
        if rng is not None:
            noise = rng.random_sample((len(vectors), n_parts)) - 0.5 + bias
            left = 1 - stops[block, None] / len(items)
            offsets = offsets + noise * squared_norms * left
        runs = (starts[block].tolist(), stops[block].tolist(), vectors, offsets)
        for start, stop, vector, offset in zip(*runs, strict=True):
            if stop - start > _SHORT_RUN:
                parts[start:stop] = _fill(held, shares, vector, offset, stop - start)
                continue
            for position in range(start, stop):
                parts[position] = part = ((held.dot(vector) + offset) / shares).argmin()
                held[part] += vector
        loads[:, touched] = held
    return parts


def _fill(
    loads: FloatArray,
    shares: FloatArray,
    vector: FloatArray,
    offset: FloatArray,
    count: int,
) -> IntArray:
    """Place ``count`` equal items, by merging the levels that each part would reach."""
    first_levels = loads.dot(vector) + offset
    # Of many parts, only the few lowest can get an item.
    takers = _lowest(first_levels / shares, count) if len(shares) > count else None
    if takers is not None:
        first_levels, shares = first_levels[takers], shares[takers]
    steps = np.arange(count) * vector.dot(vector)
    levels = (first_levels[:, None] + steps) / shares[:, None]
    parts = levels.argsort(axis=None, kind="stable")[:count] // count
    parts = parts if takers is None else takers[parts]
    loads += np.bincount(parts, minlength=len(loads))[:, None] * vector
    return parts


def _lowest(levels: FloatArray, count: int) -> IntArray:
    """Return the positions of the ``count`` lowest levels; of equal ones, the first."""
    highest = np.partition(levels, count - 1)[count - 1]
    is_chosen = levels < highest
    is_chosen[np.flatnonzero(levels == highest)[: count - is_chosen.sum()]] = True
    return np.flatnonzero(is_chosen)
