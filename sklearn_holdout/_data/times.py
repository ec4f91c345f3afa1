"""Dates and numbers become ranks in time."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from .arrays import IntArray
from .factorize import Labels, factorize
from .labels import find_distinct
from .messages import brief
from .rows import as_column, library_of


class Times(NamedTuple):
    """A column of times as ``values[codes]``, with what its time zone adds.

    Attributes
    ----------
    codes : ndarray of shape (n_rows,)
        Each row's rank in time.
    values : ndarray of shape (n_times,)
        The distinct times, ascending: numbers, ``datetime64`` or ``timedelta64``. With
        a zone they are local if that keeps their order, so that a day stays a day as
        clocks change, and else in UTC.
    instants, clock : ndarray of shape (n_times,) or None
        With a zone, the times in UTC, and as local clocks show them.
    """

    codes: IntArray
    values: np.ndarray
    instants: np.ndarray | None = None
    clock: np.ndarray | None = None

    def by_the_clock(self) -> "Times":
        """Make all values local. Time stands still while clocks repeat an hour."""
        if self.clock is None:
            return self
        return self._replace(values=np.maximum.accumulate(self.clock))


def encode_times(times: Any, name: str, n_rows: int | None = None) -> Labels:
    """Return the ``codes`` and ``values`` of ``read_times``."""
    return Labels(*read_times(times, name, n_rows)[:2])


def read_times(times: Any, name: str, n_rows: int | None = None) -> Times:
    """Encode dates, durations, ISO 8601 text or numbers."""
    instants, clock = _split_off_zone(times)
    codes, values = find_distinct(instants, name, n_rows)
    if values.dtype.kind in "OUS":
        if len(values) and type(values[0]) is datetime and values[0].tzinfo:
            # Python takes the two passes of an hour that the clocks repeat for equal.
            codes, values = np.arange(len(codes)), as_column(instants, name)
        instants, clock = _read_dates(values.tolist(), name)
        ranks, values = factorize(instants)
        return _with_clock(values, ranks, clock)._replace(codes=ranks[codes])
    if values.dtype.kind not in "iufmM":
        raise ValueError(f"{name} must be dates or numbers; got {brief(values[0])}.")
    return _with_clock(values, codes, clock)


def is_period(values: Any) -> bool:
    """Tell whether a pandas object holds periods, such as months."""
    return str(values.dtype).startswith("period")


def _split_off_zone(times: Any) -> tuple[Any, Any]:
    """Return times without a zone and, if they had one, what its clocks showed."""
    library = library_of(times)
    if library == "polars" and getattr(times, "width", None) == 1:
        times = times.to_series()
    dtype = getattr(times, "dtype", None)
    if library == "pandas" and dtype is not None:
        array = getattr(times, "array", times)
        if is_period(times):
            return np.asarray(array.to_timestamp()), None
        if getattr(dtype, "tz", None) is not None:
            return np.asarray(array.tz_convert(None)), array.tz_localize(None)
    if library == "polars" and getattr(dtype, "time_zone", None) is not None:
        return times.to_numpy(), times.dt.replace_time_zone(None)
    if getattr(getattr(times, "type", None), "tz", None) is not None:
        # NumPy would drop the zone of an Arrow array.
        return times.to_pylist(), None
    return times, None


def _with_clock(instants: np.ndarray, codes: IntArray, clock: Any) -> Times:
    """Add to the distinct instants what each row's clock showed, if it has a zone."""
    if clock is None:
        return Times(codes, instants)
    clock = np.asarray(clock, instants.dtype)
    # As integers, this is many times quicker.
    ticks = np.full(len(instants), np.iinfo(np.int64).min)
    np.maximum.at(ticks, codes, clock.view(np.int64))
    local = ticks.view(instants.dtype)
    keeps_order = (local[1:] > local[:-1]).all()
    return Times(codes, local if keeps_order else instants, instants, local)


def _read_dates(items: list[Any], name: str) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the instants that objects or text name and, with a zone, local times."""
    moments = [_read_date(item, name) for item in items]
    if len({isinstance(m, timedelta | np.timedelta64) for m in moments}) > 1:
        raise ValueError(f"{name} must be all dates or all durations; got a mixture.")
    zoned = [getattr(moment, "tzinfo", None) is not None for moment in moments]
    if not any(zoned):
        return np.array([_to_numpy(moment) for moment in moments]), None
    if not all(zoned):
        raise ValueError(
            f"{name} must all have a time zone, or all have none; got "
            f"{brief(items[zoned.index(True)])} and {brief(items[zoned.index(False)])}."
        )
    return (
        np.array([_to_numpy(m.astimezone(UTC).replace(tzinfo=None)) for m in moments]),
        np.array([_to_numpy(moment.replace(tzinfo=None)) for moment in moments]),
    )


def _read_date(item: Any, name: str) -> Any:
    if isinstance(item, date | timedelta | np.datetime64 | np.timedelta64):
        return item
    if hasattr(item, "to_timestamp"):
        return item.to_timestamp()
    if isinstance(item, str):
        with suppress(ValueError):
            # Python's reader knows no bare month, and drops nanoseconds.
            if re.fullmatch(r"\d{4}-\d\d(-\d\d.[\d:]{8}\.\d{7,9})?", item):
                return np.datetime64(item)
            return datetime.fromisoformat(re.sub(r" ?UTC$", "Z", item))
    raise ValueError(
        f"{name} must be dates, numbers or ISO 8601 text such as '2024-01-31'; got "
        f"{brief(item)}. Convert them first, as with pandas.to_datetime(format=...)."
    )


def _to_numpy(moment: Any) -> Any:
    if hasattr(moment, "to_numpy"):
        return moment.to_numpy()
    if isinstance(moment, timedelta | np.timedelta64):
        return np.timedelta64(moment)
    return np.datetime64(moment)
