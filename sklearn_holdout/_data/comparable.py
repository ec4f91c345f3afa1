"""Any ``X`` becomes a matrix of numbers that are equal where its cells are."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .arrays import BoolArray, FloatArray, IntArray
from .factorize import factorize, hash_weights
from .rows import as_array, count_rows, library_of

# In a wider table, neighbouring columns are hashed together into a few bands.
_MOST_COLUMNS = 64
_BANDS = 8
# A float holds 52 of a hash's 64 bits exactly.
_SURPLUS_BITS = np.uint64(12)
# Text this long on average is content, such as a message, and no category.
_LEAST_CONTENT_LENGTH = 16
_LENGTHS_SAMPLED = 100


class ComparableTable(NamedTuple):
    """A table for comparing rows, in which text and dates are whole-number codes.

    Attributes
    ----------
    matrix : ndarray of shape (n_rows, n_columns)
        Numbers of any type, with NaN for what is missing.
    is_long_text : ndarray of shape (n_columns,)
        Whether a column's codes stand for long texts.
    """

    matrix: np.ndarray
    is_long_text: BoolArray


def read_comparable(X: Any) -> ComparableTable:
    """Read an array, a list, a frame or a sparse matrix, which is left unchanged."""
    n_rows = count_rows(X)
    if sparse.issparse(X):
        return _plain(_read_sparse(sparse.csr_array(X.reshape(n_rows, -1))))
    if library_of(X) == "pandas" and X.ndim == 2:
        dtypes = set(X.dtypes)
        if all(isinstance(t, np.dtype) and t.kind in "iuf" for t in dtypes):
            return _plain(X.to_numpy())
        if all(getattr(t, "fill_value", None) == 0 for t in dtypes):
            return _plain(_read_sparse(sparse.csr_array(X.sparse.to_coo())))
        columns = [column for _, column in X.items()]
    elif library_of(X) == "polars" and len(X.shape) == 2:
        columns = X.get_columns()
    elif hasattr(X, "itercolumns"):
        columns = list(X.itercolumns())
    else:
        array = _as_matrix(X, n_rows)
        if array.dtype.kind in "biuf":
            return _plain(array)
        columns = list(array.T)
    matrix = np.empty((n_rows, len(columns)), order="F")
    is_long_text = np.zeros(len(columns), dtype=bool)
    for position, column in enumerate(columns):
        matrix[:, position], is_long_text[position] = _read_column(column)
    return ComparableTable(matrix, is_long_text)


def hash_cells(cells: np.ndarray) -> np.ndarray:
    """Return 64 bits for each number, the same for equal ones, and 0 for zero."""
    # Adding zero copies the cells, and turns a negative zero into zero.
    numbers = np.add(cells, 0.0, dtype=np.float64)
    numbers[np.isnan(numbers)] = np.nan
    bits = numbers.view(np.uint64)
    # Round numbers differ only in their high bits, which a product would discard.
    bits ^= bits >> np.uint64(32)
    bits *= hash_weights(1)
    bits ^= bits >> np.uint64(29)
    return bits


def take_part(
    table: ComparableTable, rows: IntArray, columns: IntArray
) -> ComparableTable:
    """Copy a part of the table, with a code for each band of columns if it is wide."""
    if len(columns) <= _MOST_COLUMNS:
        return ComparableTable(
            table.matrix[np.ix_(rows, columns)], table.is_long_text[columns]
        )
    hashes = [
        hash_cells(table.matrix[np.ix_(rows, band)]) @ hash_weights(len(band))
        for band in np.array_split(columns, _BANDS)
    ]
    return _plain(np.column_stack(hashes) >> _SURPLUS_BITS)


def _plain(matrix: np.ndarray) -> ComparableTable:
    return ComparableTable(matrix, np.zeros(matrix.shape[1], dtype=bool))


def _as_matrix(X: Any, n_rows: int) -> np.ndarray:
    try:
        array = as_array(X)
    except ValueError:  # Each row is an array of its own shape, such as an image.
        array = np.fromiter(X, object, n_rows)
    # An object that NumPy cannot look into has no cells to compare.
    return array.reshape(n_rows, -1) if array.ndim else np.empty((n_rows, 0))


def _read_sparse(X: sparse.csr_array) -> FloatArray:
    """Keep the columns that are mostly filled, and hash the others by bands."""
    n_rows, n_columns = X.shape
    if n_columns <= _MOST_COLUMNS:
        return X.toarray()
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    is_filled = 2 * np.bincount(X.indices, minlength=n_columns) > n_rows
    positions = np.arange(n_columns + 1)
    weights = hash_weights(n_columns) * ~is_filled
    bands = sparse.csr_array((weights, positions[:-1] * _BANDS // n_columns, positions))
    hashed = sparse.csr_array((hash_cells(X.data), X.indices, X.indptr), shape=X.shape)
    codes = (hashed @ bands).toarray() >> _SURPLUS_BITS
    return np.hstack([X[:, is_filled].toarray(), codes]) if is_filled.any() else codes


def _read_column(column: Any) -> tuple[np.ndarray, bool]:
    """Return a column's numbers or codes, and whether it holds long texts."""
    if library_of(column) == "pandas" and column.dtype.name in ("str", "string"):
        # pandas does this without making an object of each cell.
        return column.factorize()[0], _is_long(column.array)
    values = np.asarray(column)
    if values.ndim == 1 and values.dtype.kind in "mM":
        return factorize(values.view(np.int64)).codes, False
    if values.ndim == 1 and values.dtype.kind in "biuf":
        return values, False
    items = values.tolist()
    if all(isinstance(item, float | int | None) for item in items):
        return np.array(items, dtype=np.float64), False
    return _code_objects(items), _is_long(items)


def _is_long(items: Any) -> bool:
    sample = items[:: 1 + len(items) // _LENGTHS_SAMPLED]
    length = sum(len(item) for item in sample if isinstance(item, str))
    return length >= _LEAST_CONTENT_LENGTH * len(sample)


def _code_objects(items: list[Any]) -> IntArray:
    try:
        distinct = dict.fromkeys(items)
    except TypeError:  # Lists, dicts and arrays are compared by their contents.
        items = [x.tobytes() if isinstance(x, np.ndarray) else repr(x) for x in items]
        distinct = dict.fromkeys(items)
    # No NaN equals another, but all are the same missing cell.
    codes = {
        item: -1 if isinstance(item, float) and item != item else code
        for code, item in enumerate(distinct)
    }
    return np.fromiter(map(codes.__getitem__, items), np.intp, len(items))
