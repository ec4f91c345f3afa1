"""Spreading each fold or part evenly along a sorted sequence."""

from collections.abc import Sequence

import numpy as np

from .._data import IntArray, Ranks
from .codes import Stream, code_type, rows_by_code


def rows_by_rank(ranks: Ranks, rng: Stream) -> IntArray:
    """Sort the rows. With ``rng``, the order in which they came settles no tie."""
    if rng is None or ranks.n_values == len(ranks.codes):
        return rows_by_code(ranks.codes, ranks.n_values)
    rows = rng.permutation(len(ranks.codes))
    return rows[rows_by_code(ranks.codes[rows], ranks.n_values)]


def spread_ranks(ranks: Ranks, sizes: Sequence[int], rng: Stream) -> IntArray:
    """Return each row's part, such that every part spans the ranks evenly."""
    return spread(rows_by_rank(ranks, rng), sizes, rng)


def spread(order: IntArray, sizes: Sequence[int], rng: Stream) -> IntArray:
    """Return the part of each item in ``order``, by position, with exact sizes."""
    if max(sizes) - min(sizes) <= 1:
        along = _spread_equal(sizes, rng)
    else:
        along = _spread_unequal(len(order), sizes, rng)
    parts = np.empty(len(order), dtype=code_type(len(sizes)))
    parts[order] = along
    return parts


def _spread_equal(sizes: Sequence[int], rng: Stream) -> IntArray:
    """Give each part one item of every block of neighbours."""
    n_blocks, n_parts = min(sizes), len(sizes)
    rest = np.greater(sizes, n_blocks).nonzero()[0]
    if rng is None:
        # To and fro, so that no part always gets the lowest of a block.
        blocks = np.tile(np.arange(n_parts), (n_blocks, 1))
        blocks[1::2] = np.arange(n_parts)[::-1]
    else:
        blocks = rng.randint(2**31, size=(n_blocks, n_parts), dtype=np.int64)
        blocks *= n_parts
        blocks += np.arange(n_parts)
        blocks.sort(axis=1)
        blocks %= n_parts
        rng.shuffle(rest)
    # Items left over come from the middle, where they shift a part's mean least.
    middle = n_blocks // 2
    return np.concatenate([blocks[:middle].ravel(), rest, blocks[middle:].ravel()])


def _spread_unequal(n_items: int, sizes: Sequence[int], rng: Stream) -> IntArray:
    """Let each part, smallest first, take one item from each of equal stretches."""
    *smaller, largest = sorted(range(len(sizes)), key=sizes.__getitem__)
    along = np.full(n_items, largest)
    for part in smaller:
        if size := sizes[part]:
            free = (along == largest).nonzero()[0]
            phase = size // 2 if rng is None else rng.randint(size, dtype=np.int64)
            edges = (np.arange(size + 1) * len(free) + phase) // size
            if rng is None:
                picks = (edges[:-1] + edges[1:] - np.arange(size) % 2) // 2
            else:
                picks = rng.randint(edges[:-1], edges[1:], dtype=np.int64)
            along[free[picks]] = part
    return along
