"""Labels and groups of any type become integer codes."""

from decimal import Decimal
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

from .arrays import BoolArray, IntArray
from .factorize import Labels, factorize
from .messages import brief
from .rows import as_column, check_length, library_of, refuse_missing


def encode_labels(labels: Any, name: str, n_rows: int | None = None) -> Labels:
    """Encode a column that has no missing value. The codes are a new ``intp`` array."""
    found = find_distinct(labels, name, n_rows)
    return _sort_objects(found, name) if found.values.dtype == object else found


def find_distinct(labels: Any, name: str, n_rows: int | None) -> Labels:
    """Encode a column, but leave values that are Python objects unsorted."""
    if n_rows is not None:
        check_length(labels, name, n_rows)
    if (found := _factorize_natively(labels, name)) is not None:
        codes, distinct = found
    elif (column := as_column(labels, name)).dtype.kind in "OT":
        codes, distinct = _factorize_objects(column, name)
    else:
        if column.dtype.kind in "fcmM":
            refuse_missing(column != column, name)
        return factorize(column)
    if distinct.dtype != object:
        if (missing := distinct != distinct).any():
            refuse_missing(missing[codes], name)
        return _recode(codes, factorize(distinct))
    items = distinct.tolist()
    types = set(map(type, items))
    if types != {str} and any(map(_is_missing, items)):
        refuse_missing(np.array([_is_missing(item) for item in items])[codes], name)
    if (numbers := _as_numbers(items, types)) is not None:
        return _recode(codes, factorize(numbers))
    return Labels(codes, distinct)


def _sort_objects(found: Labels, name: str) -> Labels:
    items = found.values.tolist()
    try:
        order = np.array(sorted(range(len(items)), key=items.__getitem__), np.intp)
    except TypeError:
        _refuse_mixed(items, name)
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return Labels(ranks[found.codes], found.values[order])


def _recode(codes: IntArray, distinct: Labels) -> Labels:
    return Labels(distinct.codes[codes], distinct.values)


def _factorize_natively(labels: Any, name: str) -> tuple[IntArray, np.ndarray] | None:
    """Let pandas or polars encode what NumPy would turn into an object for each row."""
    library = library_of(labels)
    dtype = getattr(labels, "dtype", None)
    if library == "pandas" and dtype is not None and not isinstance(dtype, np.dtype):
        if dtype.kind == "O" and dtype.type is list:
            return None
        codes, distinct = labels.factorize()
        refuse_missing(codes < 0, name)
        return codes, np.asarray(distinct)
    if library == "polars" and dtype is not None and dtype.to_python() is str:
        import polars as pl

        refuse_missing(labels.is_null().to_numpy(), name)
        distinct = labels.unique().cast(pl.String)
        codes = labels.cast(pl.String).cast(pl.Enum(distinct)).to_physical()
        return codes.to_numpy(), distinct.to_numpy()
    return None


def _factorize_objects(column: np.ndarray, name: str) -> tuple[IntArray, np.ndarray]:
    items = column.tolist()
    try:
        position = {item: code for code, item in enumerate(dict.fromkeys(items))}
    except TypeError as error:
        raise ValueError(
            f"{name} must hold one label per row; got {brief(items[:3])}. Turn lists "
            "of labels into an indicator matrix with MultiLabelBinarizer."
        ) from error
    codes = np.fromiter(map(position.__getitem__, items), np.intp, len(items))
    return codes, np.fromiter(position, object, len(position))


def _as_numbers(items: list[Any], types: set[type]) -> np.ndarray | None:
    """Return objects as booleans, integers or floats, if that loses nothing."""
    if types <= {bool, np.bool_}:
        return np.array(items, dtype=bool)
    if np.timedelta64 in types or not all(
        issubclass(kind, Real | Decimal | np.bool_) for kind in types
    ):
        return None
    if all(abs(item) < 2**63 and item == int(item) for item in items):
        return np.array([int(item) for item in items], dtype=np.int64)
    if any(isinstance(item, Integral) and abs(int(item)) > 2**53 for item in items):
        return None
    floats = np.array(items, dtype=np.float64)
    # Long decimals, such as a database's keys, can round to one float.
    return floats if types == {float} or len(np.unique(floats)) == len(items) else None


def find_missing(cells: np.ndarray) -> BoolArray:
    """Tell which cells of a column are None, NaN, NaT or pandas' NA."""
    return np.fromiter(map(_is_missing, cells), bool, len(cells))


def _is_missing(value: Any) -> bool:
    # pandas' NA compares as NA, which is neither true nor false.
    equal = value == value
    return value is None or not (equal is True or equal is np.True_)


def _refuse_mixed(items: list[Any], name: str) -> NoReturn:
    first = items[0]
    other = next((item for item in items if type(item) is not type(first)), items[-1])
    raise ValueError(
        f"{name} must hold values of one type that can be sorted; got {brief(first)} "
        f"({type(first).__name__}) and {brief(other)} ({type(other).__name__}). "
        "Convert them to one type, such as text."
    ) from None
