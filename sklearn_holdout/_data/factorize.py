"""Arrays of one plain type become integer codes, mostly without sorting the rows."""

from typing import NamedTuple

import numpy as np

from .arrays import IntArray

# Below this many rows, sorting them costs less than setting up a hash table.
_FEW_ROWS = 2_000
_MOST_HASH_BITS = 22
# Fibonacci hashing: multiplying by 2**64 over the golden ratio mixes the high bits.
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Labels(NamedTuple):
    """A column as ``values[codes]``, with ``values`` sorted and distinct.

    Attributes
    ----------
    codes : ndarray of shape (n_rows,)
        Each row's position in ``values``.
    values : ndarray of shape (n_values,)
        The distinct values, ascending.
    """

    codes: IntArray
    values: np.ndarray


def factorize(column: np.ndarray) -> Labels:
    """Encode numbers, dates or fixed-width text, none of them missing."""
    kind = column.dtype.kind
    if len(column) and kind in "biu":
        lowest, highest = int(column.min()), int(column.max())
        if highest - lowest <= 2 * len(column) + _FEW_ROWS and highest < 2**63:
            return _by_table(column, lowest, highest)
    if len(column) < _FEW_ROWS:
        return _by_sorting(column)
    if kind == "f" and np.abs(column).max() < np.float64(2**53):
        whole = column.astype(np.int64)
        if np.array_equal(whole, column):
            codes, values = factorize(whole)
            return Labels(codes, values.astype(column.dtype))
    if kind in "iumM":
        if (column[1:] >= column[:-1]).all():
            return _by_runs(column)
        return _by_hashing(column, column.astype(np.uint64))
    if kind in "US":
        letters = np.ascontiguousarray(column).view("u4" if kind == "U" else "u1")
        letters = letters.reshape(len(column), -1)
        weights = hash_weights(letters.shape[1])
        return _by_hashing(column, np.einsum("ij,j->i", letters, weights))
    return _by_sorting(column)


def hash_weights(n_columns: int) -> np.ndarray:
    """Return weights whose wrapping dot product with a row of integers hashes it."""
    return np.full(n_columns, _SPREAD).cumprod()


def _by_sorting(column: np.ndarray) -> Labels:
    values, codes = np.unique(column, return_inverse=True)
    return Labels(codes, values)


def _by_table(column: np.ndarray, lowest: int, highest: int) -> Labels:
    """Encode integers of a narrow range by marking those that occur."""
    offsets = column.astype(np.intp)
    if lowest:
        offsets -= lowest
    present = np.zeros(highest - lowest + 1, dtype=bool)
    present[offsets] = True
    values = present.nonzero()[0]
    codes = offsets if len(values) == len(present) else (present.cumsum() - 1)[offsets]
    return Labels(codes, (values + lowest).astype(column.dtype))


def _by_runs(column: np.ndarray) -> Labels:
    """Encode a column that is already sorted."""
    starts = np.concatenate([[True], column[1:] != column[:-1]])
    return Labels(starts.cumsum() - 1, column[starts])


def _by_hashing(column: np.ndarray, hashes: np.ndarray) -> Labels:
    """Point each row at one row of equal value, then sort only those rows."""
    n_rows = len(column)
    bits = min(n_rows.bit_length(), _MOST_HASH_BITS)
    hashes *= _SPREAD
    hashes >>= np.uint64(64 - bits)
    slots = hashes.view(np.int64)
    owners = np.empty(1 << bits, dtype=np.intp)
    owners[slots] = np.arange(n_rows)
    twins = owners[slots]
    clashes = (column.take(twins) != column).nonzero()[0]
    if len(clashes) > n_rows // 2:
        return _by_sorting(column)
    _, first, inverse = np.unique(
        column[clashes], return_index=True, return_inverse=True
    )
    twins[clashes] = clashes[first][inverse]
    rows = (twins == np.arange(n_rows)).nonzero()[0]
    ranks, values = _by_sorting(column[rows])
    code_of_row = np.empty(n_rows, dtype=np.intp)
    code_of_row[rows] = ranks
    return Labels(code_of_row[twins], values)
