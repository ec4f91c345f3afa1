"""Any table becomes numbers. Nothing is learned here, so nothing can leak."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._data import BoolArray, FloatArray, IntArray, as_array, brief
from ..._data.labels import find_missing
from ..._data.rows import library_of
from .parsing import as_quantities, parse_texts, read_dates, with_gaps

# Numbers are held sparse by what they are, not by how they came, so that both
# containers give one result.
_MOST_DENSE_COLUMNS = 256
_MOST_SPARSE_SHARE = 0.1
_MOST_PLAIN_CATEGORIES = 20


class Features(NamedTuple):
    """The same rows in two blocks, either of which may have no column."""

    numbers: FloatArray  # (n_rows, n_numbers); may hold NaN and infinities
    counts: sparse.csr_array  # (n_rows, n_counts); finite: categories, words, sparse X

    def take(self, rows: IntArray) -> "Features":
        return Features(self.numbers[rows], self.counts[rows])


def read_features(X: Any, n_rows: int) -> Features:
    """Read an array, a list, a sparse matrix, a frame or a single column."""
    numbers: list[Any] = [np.empty((n_rows, 0))]
    counts: list[sparse.csr_array] = []
    for block in () if sparse.issparse(X) else _read_blocks(X):
        (counts if sparse.issparse(block) else numbers).append(block)
    matrix = _read_sparse(X) if sparse.issparse(X) else np.column_stack(numbers)
    if not matrix.shape[1] and not counts:
        raise ValueError("X must have at least one column; got none.")
    is_thin = _find_thin_columns(matrix)
    thin = sparse.csr_array(matrix[:, is_thin])
    return Features(
        np.ascontiguousarray(as_array(matrix[:, ~is_thin])),
        sparse.hstack([thin, *counts], format="csr"),
    )


def _read_sparse(X: Any) -> sparse.csr_array:
    matrix = sparse.csr_array(X.reshape(X.shape[0], -1), dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def _find_thin_columns(matrix: Any) -> BoolArray:
    """Mark the columns of a wide matrix that are finite and mostly zero."""
    n_rows, n_columns = matrix.shape
    if n_columns <= _MOST_DENSE_COLUMNS:
        return np.zeros(n_columns, dtype=bool)
    with np.errstate(invalid="ignore"):
        is_finite = (matrix * 0.0).sum(axis=0) == 0
    return is_finite & ((matrix != 0).sum(axis=0) <= _MOST_SPARSE_SHARE * n_rows)


def _read_blocks(X: Any) -> Iterator[Any]:
    """Yield dense blocks of numbers and sparse blocks of counts."""
    import narwhals as nw

    if library_of(X) == "pandas" and X.ndim == 2 and X.columns.has_duplicates:
        X = X.set_axis(range(X.shape[1]), axis=1)
    data = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if isinstance(data, nw.Series):
        yield from _read_series(data)
    elif isinstance(data, nw.DataFrame):
        for series in data.iter_columns():
            yield from _read_series(series)
    else:
        yield from _read_array(X)


def _read_array(X: Any) -> Iterator[Any]:
    # Left to itself, NumPy would spell the numbers in a mixed list as text.
    array = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if array.ndim > 2:
        raise ValueError(
            f"X must have rows and columns only; got shape {array.shape}. "
            "Flatten each row with X.reshape(len(X), -1)."
        )
    array = array[:, None] if array.ndim == 1 else array
    if array.dtype.kind in "biuf":
        yield np.ma.filled(np.ma.asarray(X).astype(np.float64), np.nan)
    else:
        for position, column in enumerate(array.T):
            yield from _read_column(column, position)


def _read_series(series: Any) -> Iterator[Any]:
    import narwhals as nw

    if series.dtype.is_integer() and series.implementation.is_pyarrow():
        # Arrow's cast refuses to round long integers, such as times in nanoseconds.
        yield series.to_numpy().astype(np.float64)
    elif series.dtype.is_numeric() and not series.dtype.is_decimal():
        yield series.cast(nw.Float64).to_numpy()
    elif series.dtype == nw.Datetime:
        yield read_dates(series.dt.replace_time_zone(None).to_numpy())
    else:
        values = np.fromiter(series.to_list(), dtype=object, count=len(series))
        is_category = series.dtype in (nw.Categorical, nw.Enum)
        yield from _read_column(values, series.name, is_category=is_category)
        if isinstance(series.dtype, nw.Enum):
            order = series.dtype.categories
            ranks = {level: rank for rank, level in enumerate(order)}
            yield np.array([ranks.get(value, np.nan) for value in values], np.float64)


def _read_column(
    column: np.ndarray, name: Any, *, is_category: bool = False
) -> Iterator[Any]:
    if column.dtype.kind == "M":
        yield read_dates(column)
        return
    if column.dtype.kind == "m":
        yield column / np.timedelta64(1, "s")
        return
    column = column.astype(object)
    _check_cells(column, name)
    known = ~find_missing(column)
    values = column[known].tolist()
    if not all(isinstance(value, str) for value in values):
        quantities = as_quantities(values)
        if quantities is not None:
            yield with_gaps(quantities, known)
            if not is_category:
                return
    yield from _read_text([_as_text(value) for value in values], known)


def _as_text(value: Any) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _check_cells(column: np.ndarray, name: Any) -> None:
    for kind in set(map(type, column)):
        if issubclass(kind, list | tuple | dict | set | np.ndarray | complex):
            cell = next(value for value in column if type(value) is kind)
            raise ValueError(
                f"X must hold one real number, date or text per cell; column "
                f"{brief(name)} holds {brief(cell)}. Spread it over several columns."
            )


def _read_text(values: list[str], known: BoolArray) -> Iterator[Any]:
    """Yield the categories, and the numbers, dates or words that they spell."""
    texts = sorted(set(values))
    position = {text: code for code, text in enumerate(texts)}
    codes = np.full(len(known), -1)
    codes[known] = [position[value] for value in values]
    yield sparse.eye_array(len(texts) + 1, format="csr")[codes + 1]
    if (quantities := parse_texts(texts)) is not None:
        yield with_gaps(quantities[codes[known]], known)
    elif len(texts) > _MOST_PLAIN_CATEGORIES and any(" " in text for text in texts):
        yield _count_words(["", *texts])[codes + 1]


def _count_words(texts: list[str]) -> sparse.csr_array:
    from sklearn.feature_extraction.text import HashingVectorizer

    hasher = HashingVectorizer(
        token_pattern=r"\w+", n_features=2**18, binary=True, alternate_sign=False
    )
    return sparse.csr_array(hasher.transform(texts))
