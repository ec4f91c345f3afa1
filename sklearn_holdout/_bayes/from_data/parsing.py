"""The quantities that Python objects are, and that text spells."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from ..._data import BoolArray, FloatArray

# Currency and per cent signs, and commas between thousands.
_DECORATION = re.compile(r"[$£€¥%]|(?<=\d),(?=\d{3}(?!\d))")
_MONTH = re.compile(r"\d{4}-\d\d")


def as_quantities(values: list[Any]) -> FloatArray | None:
    """Return numbers for values that are all numbers, all dates or all durations."""
    kinds = set(map(type, values))
    if all(issubclass(kind, timedelta | np.timedelta64) for kind in kinds):
        return np.array(values, dtype="m8[us]") / np.timedelta64(1, "s")
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in kinds):
        return np.array(values, dtype=np.float64)
    if all(hasattr(kind, "to_timestamp") for kind in kinds):  # pandas' periods
        return as_quantities([value.to_timestamp() for value in values])
    if all(hasattr(kind, "mid") for kind in kinds):  # the intervals of pandas.cut
        return as_quantities([value.left for value in values])
    if all(issubclass(kind, date | np.datetime64) for kind in kinds):
        local = [x.replace(tzinfo=None) if hasattr(x, "tzinfo") else x for x in values]
        return read_dates(np.array(local, dtype="M8[us]"))
    return None


def read_dates(dates: np.ndarray) -> FloatArray:
    """Return the time, and the cycles that no model would find in it."""
    days = (dates.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    return np.column_stack([days, days % 1, np.floor(days) % 7, days % 365.2425])


def parse_texts(texts: list[str]) -> FloatArray | None:
    """Return what most of the texts spell; the others, such as "?", are missing."""
    for parse in (_parse_number, _parse_date, _parse_time):
        parsed = [_attempt(parse, text) for text in texts]
        known = np.array([value is not None for value in parsed], dtype=bool)
        quantities = as_quantities([value for value in parsed if value is not None])
        if quantities is not None and known.sum() > len(texts) / 2:
            return with_gaps(quantities, known)
    return None


def with_gaps(values: FloatArray, known: BoolArray) -> FloatArray:
    """Put the values in the rows that are known, and NaN in the others."""
    column = np.full((len(known), *values.shape[1:]), np.nan)
    column[known] = values
    return column


def _attempt(parse: Callable[[str], Any], text: str) -> Any:
    with suppress(ValueError):
        return parse(text.strip())
    return None


def _parse_number(text: str) -> float:
    return float(_DECORATION.sub("", text).replace(",", "."))


def _parse_date(text: str) -> datetime:
    return datetime.fromisoformat(f"{text}-01" if _MONTH.fullmatch(text) else text)


def _parse_time(text: str) -> timedelta:
    return datetime.combine(date.min, time.fromisoformat(text), None) - datetime.min
