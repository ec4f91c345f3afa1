"""What a split is to balance: labels, ranks or an indicator matrix."""

from datetime import date, timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from .arrays import IntArray
from .factorize import Labels, factorize
from .labels import encode_labels
from .messages import brief
from .rows import as_array, check_length, library_of, refuse_masked

_MOST_VALUES_ALWAYS_LABELS = 20
# Combining columns makes them dense.
_MOST_SPARSE_COLUMNS = 100


class Ranks(NamedTuple):
    """A continuous target, reduced to its order.

    Attributes
    ----------
    codes : ndarray of shape (n_rows,)
        Each row's rank among the distinct values.
    n_values : int
        The number of distinct values.
    classes : Labels or None
        The combinations of any columns of labels that came with the target.
    """

    codes: IntArray
    n_values: int
    classes: Labels | None = None


class Indicators(NamedTuple):
    """A multilabel target.

    Attributes
    ----------
    matrix : sparse array of shape (n_rows, n_labels)
        1 where a row has a label.
    names : ndarray of shape (n_labels,)
        The name of each column.
    """

    matrix: sparse.csr_array
    names: np.ndarray


Strata: TypeAlias = Labels | Ranks | Indicators


def named_strata(strata: Strata | None) -> Labels | Indicators | None:
    """Return the classes or labels among these strata, leaving out what is ranked."""
    return strata.classes if isinstance(strata, Ranks) else strata


def class_names(classes: Labels | Indicators) -> np.ndarray:
    """Return the sorted classes, or the columns of a multilabel target."""
    return classes.values if isinstance(classes, Labels) else classes.names


def count_classes(
    classes: Labels | Indicators, rows: IntArray | None = None
) -> IntArray:
    """Count the rows of each class or label, among all rows or among these."""
    if isinstance(classes, Labels):
        codes = classes.codes if rows is None else classes.codes[rows]
        return np.bincount(codes, minlength=len(classes.values))
    if rows is None:
        return classes.matrix.sum(axis=0)
    return np.bincount(rows, minlength=classes.matrix.shape[0]) @ classes.matrix


def encode_strata(
    strata: Any, name: str, n_rows: int, *, class_rows: int | None = None
) -> Strata:
    """Tell what kind of strata these are, and encode them.

    With ``class_rows``, whole numbers are labels if any value has that many rows.
    """
    check_length(strata, name, n_rows)
    refuse_masked(strata, name)
    if not hasattr(strata, "shape"):
        strata = as_array(strata)
    if len(strata.shape) == 1:
        return _encode_column(strata, name, class_rows)
    if len(strata.shape) > 2 or strata.shape[1] == 0:
        raise ValueError(
            f"{name} must be a column or a table; got shape {strata.shape}."
        )
    if strata.shape[1] > 1 and (indicators := _as_indicators(strata, name)):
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
    if few and not fractional:
        return labels
    if kind not in "iufmM" and not isinstance(values[0], date | timedelta):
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


def _as_indicators(table: Any, name: str) -> Indicators | None:
    """Return a table of zeros and ones as indicators, and any other as None."""
    names = np.asarray(getattr(table, "columns", range(table.shape[1])))
    if sparse.issparse(table):
        matrix = sparse.csr_array(table, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if not len(others := matrix.data[matrix.data != 1]):
            return Indicators(matrix.astype(np.int64), names)
        if len(names) > _MOST_SPARSE_COLUMNS:
            raise ValueError(
                f"{name} as a sparse matrix of over {_MOST_SPARSE_COLUMNS} columns "
                f"must hold only 0 and 1; got {brief(others[0])}. To "
                f"balance where its entries lie, pass {name} != 0."
            )
        return None
    array = as_array(table)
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
    if not ranks:
        return _combine_labels(labels)
    # A column with all its ranks leaves no ties for the next to order, so all but
    # the last are cut into as many bins as leave about as many rows in each cell.
    n_bins = 2
    while len(ranks) > 1 and (n_bins + 1) ** (len(ranks) + 1) <= len(ranks[0].codes):
        n_bins += 1
    bins = [column.codes * n_bins // column.n_values for column in ranks[:-1]]
    codes, n_values = _number_combinations([*bins, ranks[-1].codes])
    return Ranks(codes, n_values, _combine_labels(labels) if labels else None)


def _combine_labels(columns: list[Labels]) -> Labels:
    if len(columns) == 1:
        return columns[0]
    codes, n_values = _number_combinations([column.codes for column in columns])
    rows = np.empty(n_values, dtype=np.intp)
    rows[codes] = np.arange(len(codes))
    parts = (column.values[column.codes[rows]].tolist() for column in columns)
    return Labels(codes, np.fromiter(zip(*parts, strict=True), object, n_values))


def _number_combinations(keys: list[IntArray]) -> tuple[IntArray, int]:
    """Rank the rows by these codes, the first counting most; also count the ranks."""
    codes = keys[0]
    for key in keys[1:]:
        codes = factorize(codes * (key.max(initial=0) + 1) + key).codes
    return codes, int(codes.max(initial=-1)) + 1
