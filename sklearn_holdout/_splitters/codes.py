"""From a code for each row to row indices, and back."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np

from .._data import IntArray

# The positions of the train rows, and those of the test rows.
Split: TypeAlias = tuple[IntArray, IntArray]
# The source of random numbers for one repeat. None stands for shuffle=False.
Stream: TypeAlias = np.random.RandomState | None


def code_type(n_codes: int) -> np.dtype:
    """Return the narrowest type that holds the codes: it is the quickest to scan."""
    return np.min_scalar_type(n_codes - 1)


def rows_by_code(codes: IntArray, n_codes: int) -> IntArray:
    """List the rows of code 0 in ascending order, then those of code 1, and so on."""
    if n_codes <= 2**16:
        # NumPy sorts integers this narrow by radix, in linear time.
        return codes.astype(code_type(n_codes)).argsort(kind="stable")
    # No two keys are equal, so the quicker, unstable sort has one possible result.
    keys = codes * len(codes) + np.arange(len(codes))
    keys.sort()
    keys %= len(codes)
    return keys


def order_of_appearance(codes: IntArray, n_codes: int) -> IntArray:
    """List the codes by their first rows, an order that renaming cannot change."""
    first = np.full(n_codes, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first.argsort()


def fold_sizes(n_rows: int, n_folds: int) -> list[int]:
    """Divide the rows evenly, the first folds taking what is left over."""
    size, extra = divmod(n_rows, n_folds)
    return [size + 1] * extra + [size] * (n_folds - extra)


def splits_of_folds(folds: IntArray, n_folds: int) -> Iterator[Split]:
    """Hold out each fold in turn, given the fold of each row."""
    for fold in range(n_folds):
        held_out = folds == fold
        yield (~held_out).nonzero()[0], held_out.nonzero()[0]


def splits_of_stretches(n_rows: int, sizes: Iterable[int]) -> Iterator[Split]:
    """Hold out consecutive stretches of rows in turn."""
    rows = np.arange(n_rows)
    start = 0
    for size in sizes:
        stop = start + size
        yield np.concatenate((rows[:start], rows[stop:])), np.arange(start, stop)
        start = stop
