"""Finding rows that repeat more often than chance allows.

With a few discrete columns, rows are equal by chance and teach each other fairly.
Copies, as from oversampling or a join, let a model recall the answer instead.
"""

from typing import Any

import numpy as np
from scipy.special import gammainc

from .arrays import BoolArray, FloatArray, IntArray
from .comparable import ComparableTable, hash_cells, read_comparable, take_part
from .factorize import factorize, hash_weights

_ROWS_SAMPLED = 256
_FIRST_COLUMNS_HASHED = 8
# Columns that depend on each other make more equal rows than independent ones. So
# copies must be this many times as common as expected: the first figure if equal rows
# also share their target, and the second if they do not.
_MARGIN, _MARGIN_WITHOUT_TARGETS = 5, 1_000
_SIGNIFICANCE = 0.001
# Targets are shared if they differ at most this often, relative to random pairs'.
_MOST_DISAGREEMENT = 0.25


def find_copies(X: Any, targets: np.ndarray | None = None) -> IntArray | None:
    """Number the rows so that copies, and only they, share a number.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame with n_rows rows
        Columns in which no value repeats, such as row numbers, are not compared.
    targets : ndarray of shape (n_rows,) or (n_rows, n_outputs), default=None
        Numbers or class codes. They only decide where ``X`` leaves a doubt.

    Returns
    -------
    ndarray of shape (n_rows,) or None
        The position of the first of each row's copies, or the row's own. None if no
        row has a copy.
    """
    table = read_comparable(X)
    columns = _columns_to_compare(table.matrix)
    if not len(columns) or (firsts := _first_equal_rows(table.matrix, columns)) is None:
        return None
    distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
    sizes = np.bincount(firsts)[distinct]
    expected = _expected_matches(take_part(table, distinct, columns), sizes)
    is_unlikely = _MARGIN * expected <= np.maximum(sizes - 1, 1)
    is_suspect = np.zeros(len(firsts), dtype=bool)
    is_suspect[distinct] = is_unlikely
    rows = np.arange(len(firsts))
    originals = np.where(is_suspect[firsts], firsts, rows)
    if not len(repeats := np.flatnonzero(originals != rows)):
        return None
    is_shared = targets is not None and _share_targets(targets, repeats, originals)
    margin = _MARGIN if is_shared else _MARGIN_WITHOUT_TARGETS
    expected_pairs = sizes[is_unlikely] @ expected[is_unlikely] / 2
    # The chance that a Poisson count reaches the number of repeats.
    p_value = gammainc(len(repeats), margin * expected_pairs)
    return originals if p_value < _SIGNIFICANCE else None


def _columns_to_compare(matrix: np.ndarray) -> IntArray:
    """Return the columns in which copies are equal; none if there can be no copy."""
    n_rows, n_columns = matrix.shape
    sample = matrix[:: 1 + n_rows // _ROWS_SAMPLED]
    is_fractional = _is_fractional(sample)
    is_unique = np.zeros(n_columns, dtype=bool)
    n_values = _count_values(sample)
    n_unique_measures = 0
    for column in np.flatnonzero(n_values == len(sample)):
        is_unique[column] = _count_values(matrix[:, column]) == n_rows
        n_unique_measures += is_unique[column] and is_fractional[column]
        if n_unique_measures > 1:
            return np.empty(0, dtype=np.intp)
    is_continuous = is_fractional & ~is_unique & (n_values > 20)
    n_others = np.count_nonzero(~is_continuous & ~is_unique) + n_unique_measures
    # Rows that are equal in these are copies, even if a replicate's number differs.
    if is_continuous.sum() > max(2, n_others):
        return np.flatnonzero(is_continuous)
    return np.flatnonzero(~is_unique & (n_unique_measures == 0))


def _is_fractional(matrix: np.ndarray) -> BoolArray:
    if matrix.dtype.kind != "f":
        return np.zeros(matrix.shape[1], dtype=bool)
    return (matrix > np.floor(matrix)).any(axis=0)


def _count_values(matrix: np.ndarray) -> Any:
    """Count each column's distinct values, of which all the missing ones are one."""
    ordered = np.sort(matrix, axis=0)
    is_new = (ordered[1:] != ordered[:-1]) & (ordered[:-1] == ordered[:-1])
    return 1 + np.count_nonzero(is_new, axis=0 if matrix.ndim > 1 else None)


def _first_equal_rows(matrix: np.ndarray, columns: IntArray) -> IntArray | None:
    """Return the first row that equals each row, or None if all rows differ.

    Columns are hashed in growing blocks, each only for the rows still matched.
    """
    rows = np.arange(len(matrix))
    firsts, hashes = rows.copy(), np.zeros(len(rows), dtype=np.uint64)
    weights = hash_weights(len(columns))
    start, width = 0, _FIRST_COLUMNS_HASHED
    while start < len(columns):
        block = slice(start, start + width)
        hashes += hash_cells(matrix[np.ix_(rows, columns[block])]) @ weights[block]
        codes = factorize(hashes).codes
        is_matched = np.bincount(codes)[codes] > 1
        if not is_matched.any():
            return None
        rows, hashes, codes = rows[is_matched], hashes[is_matched], codes[is_matched]
        start, width = block.stop, min(4 * width, 256)
    first_of_code = np.full(len(matrix), len(matrix))
    np.minimum.at(first_of_code, codes, rows)
    firsts[rows] = first_of_code[codes]
    return firsts


def _expected_matches(distinct: ComparableTable, sizes: IntArray) -> FloatArray:
    """Count the rows that would equal each distinct row by chance.

    The count is the larger of two: that for independent columns, and that for two
    independent halves of the table, which allows for dependence within each half.
    """
    n_rows = sizes.sum()
    by_columns = np.full(len(sizes), float(n_rows))
    halves = np.zeros((2, len(sizes)), dtype=np.uint64)
    weights = hash_weights(distinct.matrix.shape[1])
    is_fractional = _is_fractional(distinct.matrix)
    rankings, n_continuous = set(), 0
    for position, column in enumerate(distinct.matrix.T):
        values, codes = np.unique(column, return_inverse=True)
        # A column that orders the rows as another does, such as its log, adds nothing.
        if codes.tobytes() in rankings:
            continue
        rankings |= {codes.tobytes(), (len(values) - 1 - codes).tobytes()}
        halves[2 * position // len(weights)] += hash_cells(column) * weights[position]
        sharing = np.bincount(codes, weights=sizes)[codes]
        is_text = distinct.is_long_text[position] and len(values) > max(20, n_rows / 20)
        if is_fractional[position]:
            is_continuous = len(values) >= max(10, len(sizes) / 20)
        else:
            is_continuous = len(values) > max(20, n_rows / 5)
        # A row is no evidence that its own continuous values recur. One such column
        # alone may be a scale with many steps, so the first is spared.
        if is_text or (is_continuous and n_continuous):
            sharing -= sizes
        n_continuous += is_continuous
        by_columns *= sharing / n_rows
    left, right = (_count_others(half, sizes) for half in halves)
    return np.maximum(by_columns, left * right / n_rows)


def _count_others(hashes: np.ndarray, sizes: IntArray) -> FloatArray:
    """Count the rows that share a distinct row's hash but are not equal to it."""
    codes = factorize(hashes).codes
    return np.bincount(codes, weights=sizes)[codes] - sizes.astype(float)


def _share_targets(targets: np.ndarray, repeats: IntArray, originals: IntArray) -> bool:
    """Tell whether repeated rows have their original's target, far beyond chance."""
    codes = factorize(
        hash_cells(targets).reshape(len(targets), -1) @ hash_weights(targets[0].size)
    ).codes
    own = codes[originals[repeats]]
    by_chance = 1 - np.bincount(codes)[own].mean() / len(codes)
    return bool(np.mean(codes[repeats] != own) <= _MOST_DISAGREEMENT * by_chance)
