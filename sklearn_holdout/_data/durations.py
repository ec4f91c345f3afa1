"""Lengths of time, and exact calendar arithmetic in nanoseconds since 1970."""

import re
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np

from .messages import brief

_DAY = 86_400 * 10**9
_MONTHS = {"Y": 12, "Q": 3, "M": 1}
_NANOSECONDS = {
    "W": 7 * _DAY,
    "D": _DAY,
    "h": 3_600 * 10**9,
    "min": 60 * 10**9,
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

    def shift(self, moment: int, repeats: int) -> int:
        """Move a moment forward, or back. A month's last day stays a last day."""
        if not self.months:
            return moment + repeats * self.nanoseconds
        day, clock = divmod(moment, _DAY)
        month = _month_of(day)
        target = month + repeats * self.months
        shifted = _first_day(target + 1) - 1
        if day + 1 < _first_day(month + 1):
            shifted = min(shifted, _first_day(target) + day - _first_day(month))
        return shifted * _DAY + clock


def to_nanoseconds(value: Any) -> int:
    """Return a NumPy date or duration as a Python integer, which cannot overflow."""
    unit, step = np.datetime_data(value.dtype)
    if unit not in _NANOSECONDS:
        unit, step = "D" if unit in "YM" else "ns", 1
        value = value.astype(f"{value.dtype.kind}8[{unit}]")
    return int(value.astype(np.int64)) * step * _NANOSECONDS[unit]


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
    if count < (0 if allow_zero else 1) or unit not in _MONTHS | _NANOSECONDS:
        raise ValueError(
            f"{name} as a duration must be a positive whole number of Y, Q, M, W, D, "
            f"h, min, s, ms, us or ns; got {brief(value)}. Write, say, '30D'."
        )
    return Duration(count * _MONTHS.get(unit, 0), count * _NANOSECONDS.get(unit, 0))
