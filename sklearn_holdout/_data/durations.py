"""Lengths of time, and exact calendar arithmetic in nanoseconds since 1970."""

import re
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np

from .messages import brief

_DAY = 86_400 * 10**9
_MONTHS = {"Y": 12, "M": 1}
NANOSECONDS = {
    "W": 7 * _DAY,
    "D": _DAY,
    "h": 3_600 * 10**9,
    "m": 60 * 10**9,
    "s": 10**9,
    "ms": 10**6,
    "us": 10**3,
    "ns": 1,
}


class Duration(NamedTuple):
    """Calendar months or a fixed length: the other field is 0."""

    months: int
    nanoseconds: int

    def before(self, moment: int, repeats: int = 1) -> int:
        """Go back from a moment. The end of a month leads to the end of a month."""
        if not self.months:
            return moment - repeats * self.nanoseconds
        day, clock = divmod(moment, _DAY)
        month = _month_of(day)
        earlier = month - repeats * self.months
        shifted = _first_day(earlier + 1) - 1
        if day + 1 < _first_day(month + 1):
            shifted = min(shifted, _first_day(earlier) + day - _first_day(month))
        return shifted * _DAY + clock

    def count_between(self, early: int, late: int) -> int:
        """Count how often one can go back from ``late`` without passing ``early``."""
        if not self.months:
            return (late - early) // self.nanoseconds
        count = (_month_of(late // _DAY) - _month_of(early // _DAY)) // self.months
        return count - (self.before(late, count) < early)


def _month_of(day: int) -> int:
    return int(np.datetime64(day, "D").astype("datetime64[M]").astype(np.int64))


def _first_day(month: int) -> int:
    return int(np.datetime64(month, "M").astype("datetime64[D]").astype(np.int64))


def check_duration(value: Any, name: str, *, allow_zero: bool) -> Duration:
    """Read a ``timedelta``, a ``numpy.timedelta64`` or text such as ``"30D"``."""
    count, unit = -1, ""
    if isinstance(value, timedelta):
        count, unit = value // timedelta(microseconds=1), "us"
    elif isinstance(value, np.timedelta64):
        unit, step = np.datetime_data(value.dtype)
        count = int(value.astype(np.int64)) * step
    elif match := re.fullmatch(r"(\d{1,12}) ?([A-Za-z]+)", value):
        count, unit = int(match[1]), match[2]
    if count < (0 if allow_zero else 1) or unit not in _MONTHS | NANOSECONDS:
        raise ValueError(
            f"{name} as a duration must be a positive whole number of Y, M, W, D, h, "
            f"m, s, ms, us or ns; got {brief(value)}. Write, say, '30D' or '6M'."
        )
    return Duration(count * _MONTHS.get(unit, 0), count * NANOSECONDS.get(unit, 0))
