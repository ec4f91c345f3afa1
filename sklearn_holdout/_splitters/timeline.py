"""Rows in time order, and distances along them."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from .._data import (
    Duration,
    IntArray,
    Times,
    brief,
    count_rows,
    read_times,
    share_of_rows,
)
from .._data.date_index import read_any_times
from .._data.durations import to_nanoseconds
from .codes import rows_by_code
from .traits import traits_of

# A number of distinct times, a share of the rows, or a duration.
Span: TypeAlias = int | float | Duration
_KINDS = {"M": "dates", "m": "durations"}


class Timeline:
    """The distinct times, numbered from 0. Without times, each row is one.

    Methods speak of a time by that number, and of a *moment* in nanoseconds.
    """

    def __init__(self, times: Times | None, n_rows: int, label_end: Any = None) -> None:
        self.n_rows = n_rows
        self.unit = "rows" if times is None else "distinct times"
        self._rows: IntArray = np.arange(n_rows)
        self._times = times or Times(self._rows, self._rows)
        self.n_times = len(self._times.values)
        # The number of rows before each time.
        self._edges: range | IntArray = range(n_rows + 1)
        if times is not None and (times.codes[1:] < times.codes[:-1]).any():
            self._rows = rows_by_code(times.codes, self.n_times)
        if times is not None and self.n_times < n_rows:
            self._edges = np.concatenate([[0], np.bincount(times.codes).cumsum()])
        self.has_label_ends = label_end is not None
        self._known_from = None if label_end is None else self._read_ends(label_end)

    def rows(self, start: int, stop: int, known_at: int | None = None) -> IntArray:
        """Return the rows of these times, in time order.

        With ``known_at``, leave out those whose labels do not end before that time.
        """
        stretch = slice(self._edges[start], self._edges[stop])
        if known_at is None or self._known_from is None:
            return self._rows[stretch]
        return self._rows[stretch][self._known_from[stretch] <= known_at]

    def label_ends(self) -> np.ndarray:
        """Return, for each row, the last time at which its label is still open."""
        assert self._known_from is not None
        ends = np.empty_like(self._times.values, shape=self.n_rows)
        ends[self._rows] = self._times.values[self._known_from - 1]
        return ends

    def reach_back(self, stop: int, span: Span, *, round_up: bool = True) -> int:
        """Return where a span starts that ends just before ``stop``; it may be < 0."""
        if isinstance(span, int):
            return stop - span
        if isinstance(span, Duration):
            return self.count_up_to(span.shift(self.moment(stop - 1, span), -1))
        rows = share_of_rows(span, self.n_rows, round_up=round_up)
        return min(self._nearest(self._edges[stop] - rows), stop - 1)

    def reach_forward(self, start: int, span: Span, *, round_up: bool = True) -> int:
        """Return where a span stops that starts at ``start``; maybe past the end."""
        if isinstance(span, int):
            return start + span
        if isinstance(span, Duration):
            return self.count_up_to(span.shift(self.moment(start, span), 1) - 1)
        rows = share_of_rows(span, self.n_rows, round_up=round_up)
        return max(self._nearest(self._edges[start] + rows), start + 1)

    def gap_start(self, stop: int, gap: Span) -> int:
        """Return the first time that is too near ``stop`` to train on."""
        if not isinstance(gap, Duration):
            return self.reach_back(stop, gap)
        return self.count_up_to(gap.shift(self.moment(stop, gap), -1) - 1)

    def count_up_to(self, moment: int) -> int:
        """Count the times that are no later than a moment."""
        return bisect_right(self._times.values, moment, key=to_nanoseconds)

    def moment(self, time: int, span: Duration) -> int:
        """Return the moment of a time, from which ``span`` is to be measured."""
        if self._times.values.dtype.kind not in ("M" if span.months else "mM"):
            raise ValueError(
                "A duration needs dates, as times= or as the index of a pandas X. "
                f"Pass dates, or give each size as a number of {self.unit}."
            )
        return to_nanoseconds(self._times.values[time])

    def locate(self, start: Times) -> tuple[int, int | None]:
        """Return the first time from ``start`` on and, if it is a date, its moment."""
        times, value = self._times, start.values[0]
        self._check_comparable(start, "start", needs_zone=False)
        if times.instants is not None and start.instants is not None:
            # Read it off the data's clocks, which may change around that instant.
            after = int(times.instants.searchsorted(start.instants[0]))
            near = slice(max(after - 1, 0), after + 1)
            offsets = times.values[near] - times.instants[near]
            if value - start.instants[0] not in offsets:
                value = start.instants[0] + offsets[-1]
        moment = to_nanoseconds(value) if value.dtype.kind in _KINDS else None
        if moment is None:
            first = int(times.values.searchsorted(value))
        else:
            first = self.count_up_to(moment - 1)
        if not 0 < first < self.n_times:
            ends = " to ".join(map(str, times.values[:: max(self.n_times - 1, 1)]))
            raise ValueError(
                f"start must be after the first time and not after the last; got "
                f"{value}, and the {self.unit} run from {ends}. Choose one in between."
            )
        return first, moment

    def _read_ends(self, label_end: Any) -> IntArray:
        """Return, for the rows in time order, the first time after each label ends."""
        ends = read_times(label_end, "label_end", self.n_rows)
        self._check_comparable(ends, "label_end", needs_zone=True)
        times, values = (
            t.values if t.instants is None else t.instants for t in (self._times, ends)
        )
        if values.dtype.kind == "M" and len(times):
            # The year 9999, which stands for "never", would overflow a finer unit.
            tick = np.ones((), values.dtype.str.replace("M8", "m8"))
            values = np.minimum(values, times[-1].astype(values.dtype) + tick)
        known_from = times.searchsorted(values, side="right")[ends.codes]
        if (is_early := known_from <= self._times.codes).any():
            row = is_early.argmax()
            raise ValueError(
                f"label_end must not be before its row's time; row {row} has "
                f"{ends.values[ends.codes[row]]} and the time "
                f"{self._times.values[self._times.codes[row]]}. Pass when each label "
                "becomes known, such as times + horizon."
            )
        return known_from[self._rows]

    def _check_comparable(self, other: Times, name: str, *, needs_zone: bool) -> None:
        ours, theirs = (
            _KINDS.get(t.values.dtype.kind, "numbers") for t in (self._times, other)
        )
        if ours != theirs:
            found = "are the row numbers" if self.unit == "rows" else f"are {ours}"
            raise ValueError(
                f"{name} must be of the same kind as the times, which {found}; got "
                f"{brief(str(other.values[0]))}. Pass {ours}, or {theirs} as times=."
            )
        is_zoned, other_is_zoned = (
            t.instants is not None for t in (self._times, other)
        )
        if is_zoned != other_is_zoned and (needs_zone or other_is_zoned):
            raise ValueError(
                f"{name} and the times must both have a time zone, or both have none. "
                "Give them the same, as with tz_localize."
            )

    def _nearest(self, n_rows: int) -> int:
        """Return the time that has most nearly this many rows before it."""
        time = min(bisect_left(self._edges, n_rows), self.n_times)
        if time and n_rows - self._edges[time - 1] <= self._edges[time] - n_rows:
            return time - 1
        return time


def align_label_ends(X: Any, split_params: Mapping[str, Any], cv: Any) -> Any:
    """Spell a splitter's ``label_end`` in its times, which purges the same rows."""
    if (label_end := split_params.get("label_end")) is None:
        return None
    n_rows = count_rows(X)
    dates = split_params.get("groups") if traits_of(cv).takes_dates_as_groups else None
    times = read_any_times(X, dates, split_params.get("times"), n_rows)
    return Timeline(times, n_rows, label_end).label_ends()
