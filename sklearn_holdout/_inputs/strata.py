"""What a split is to balance: labels, ranks or an indicator matrix."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from .arrays import IntArray
from .factorize import Labels, factorize
from .labels import encode_labels
from .rows import as_array, check_length, library_of

_MOST_VALUES_ALWAYS_LABELS = 20


class Ranks(NamedTuple):
    """A continuous target, as each row's rank among ``n_values`` distinct values."""

    codes: IntArray
    n_values: int


class Indicators(NamedTuple):
    """A multilabel target: a matrix of ones, with a column for each name."""

    matrix: sparse.csr_array
    names: np.ndarray


Strata: TypeAlias = Labels | Ranks | Indicators


def encode_strata(
    strata: Any, name: str, n_rows: int, *, class_rows: int | None = None
) -> Strata:
    """Tell what kind of strata these are, and encode them.

    With ``class_rows``, whole numbers are labels if any value has that many rows.
    """
    check_length(strata, name, n_rows)
    if not hasattr(strata, "shape"):
        strata = as_array(strata)
    if len(strata.shape) == 1:
        return _encode_column(strata, name, class_rows)
    if len(strata.shape) > 2 or strata.shape[1] == 0:
        raise ValueError(
            f"{name} must be a column or a table; got shape {strata.shape}."
        )
    if strata.shape[1] > 1 and (indicators := _as_indicators(strata)) is not None:
        return indicators
    columns = _columns_of(strata)
    if len(columns) == 1:
        return _encode_column(columns[0], name, class_rows)
    return _combine([_encode_column(column, name, None) for column in columns])


def _encode_column(column: Any, name: str, class_rows: int | None) -> Labels | Ranks:
    labels = codes, values = encode_labels(column, name)
    kind = values.dtype.kind
    fractional = kind == "f" and (values != np.floor(values)).any()
    few = len(values) <= _MOST_VALUES_ALWAYS_LABELS
    if kind not in "iufmM" or (few and not fractional):
        return labels
    if library_of(column) == "pandas" and column.dtype.name == "category":
        return labels
    if not fractional:
        counts = np.bincount(codes)
        mostly_shared = 10 * np.count_nonzero(counts == 1) <= len(codes)
        if mostly_shared or (class_rows is not None and counts.max() >= class_rows):
            return labels
    return Ranks(codes, len(values))


def _columns_of(table: Any) -> list[Any]:
    """Split a table into columns, each of its own type."""
    if library := library_of(table):
        indexer = table.iloc if library == "pandas" else table
        return [indexer[:, column] for column in range(table.shape[1])]
    return list(as_array(table).T)


def _as_indicators(table: Any) -> Indicators | None:
    """Return a table of zeros and ones as indicators, and any other as None."""
    names = np.asarray(getattr(table, "columns", range(table.shape[1])))
    if sparse.issparse(table):
        matrix = sparse.csr_array(table, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        is_indicator = (matrix.data == 1).all()
        return Indicators(matrix.astype(np.int64), names) if is_indicator else None
    array = np.asarray(table)
    try:
        ones = array == 1
        if not (ones | (array == 0)).all():
            return None
    except TypeError:  # pandas' NA: the column that holds it is refused later.
        return None
    cells = np.flatnonzero(ones)
    starts = cells.searchsorted(np.arange(len(ones) + 1) * len(names))
    parts = (np.ones(len(cells), dtype=np.int64), cells % len(names), starts)
    return Indicators(sparse.csr_array(parts, shape=ones.shape), names)


def _combine(columns: list[Labels | Ranks]) -> Labels | Ranks:
    """Number the combinations. Continuous columns order the rows within each."""
    labels = [column for column in columns if isinstance(column, Labels)]
    ranks = [column for column in columns if isinstance(column, Ranks)]
    n_rows = len(columns[0].codes)
    # A column with all its ranks leaves no ties for the next to order, so all but
    # the last are cut into as many bins as leave about as many rows in each cell.
    n_bins = 2
    while ranks and (n_bins + 1) ** (len(ranks) + 1) <= n_rows:
        n_bins += 1
    keys = [
        *(column.codes for column in labels),
        *(column.codes * n_bins // column.n_values for column in ranks[:-1]),
        *(column.codes for column in ranks[-1:]),
    ]
    codes: IntArray = np.zeros(n_rows, dtype=np.intp)
    for key in keys:
        codes, distinct = factorize(codes * (key.max(initial=0) + 1) + key)
    if ranks:
        return Ranks(codes, len(distinct))
    rows = np.empty(len(distinct), dtype=np.intp)
    rows[codes] = np.arange(n_rows)
    parts = (column.values[column.codes[rows]].tolist() for column in labels)
    return Labels(codes, np.fromiter(zip(*parts, strict=True), object, len(rows)))
