"""Rows in time order, and distances along them."""

from bisect import bisect_left, bisect_right
from typing import TypeAlias

import numpy as np

from .._data import NANOSECONDS, Duration, IntArray, Labels, share_of_rows
from .codes import rows_by_code

# A number of distinct times, a share of the rows, or a duration.
Span: TypeAlias = int | float | Duration
_NO_TIMES = np.empty(0)


class Timeline:
    """The distinct times, numbered from 0. Without times, each row is one."""

    def __init__(self, times: Labels | None, n_rows: int) -> None:
        self.n_rows = n_rows
        self.n_times = n_rows if times is None else len(times.values)
        self.unit = "rows" if times is None else "distinct times"
        self._values = _NO_TIMES if times is None else times.values
        # The rows before each time.
        self._edges: range | IntArray = range(n_rows + 1)
        if times is None or (times.codes[1:] >= times.codes[:-1]).all():
            self._rows: IntArray = np.arange(n_rows)
        else:
            self._rows = rows_by_code(times.codes, self.n_times)
        if times is not None and self.n_times < n_rows:
            self._edges = np.concatenate([[0], np.bincount(times.codes).cumsum()])

    def rows(self, start: int, stop: int) -> IntArray:
        """Return the rows of these times, in time order."""
        return self._rows[self._edges[start] : self._edges[stop]]

    def reach_back(self, stop: int, span: Span, *, round_up: bool = True) -> int:
        """Return where a span starts that ends just before ``stop``; it may be < 0."""
        if isinstance(span, Duration):
            return self._count_up_to(span.before(self._moment(stop - 1, span)), span)
        if isinstance(span, int):
            return stop - span
        rows = share_of_rows(span, self.n_rows, round_up=round_up)
        return min(self._nearest(self._edges[stop] - rows), stop - 1)

    def reach_forward(self, start: int, span: Span) -> int:
        """Return where a span stops that starts at ``start``."""
        if isinstance(span, int) or start >= self.n_times:
            return start + (span if isinstance(span, int) else 1)
        if isinstance(span, Duration):
            end = span.before(self._moment(start, span), -1)
            return self._count_up_to(end - 1, span)
        rows = share_of_rows(span, self.n_rows, round_up=start > 0)
        stop = min(self._nearest(self._edges[start] + rows), self.n_times - 1)
        return max(stop, start + 1)

    def window_start(self, stop: int, span: Span) -> int:
        """Like ``reach_back``, but durations keep to a grid laid from the last time."""
        if isinstance(span, int):
            return stop - span
        if not stop:
            return 0
        if isinstance(span, float):
            return self.reach_back(stop, span)
        last = self._moment(self.n_times - 1, span)
        windows = span.count_between(self._moment(stop - 1, span), last) + 1
        return self._count_up_to(span.before(last, windows), span)

    def gap_start(self, stop: int, gap: Span) -> int:
        """Return the first time that is too near ``stop`` to train on."""
        if not isinstance(gap, Duration):
            return self.reach_back(stop, gap)
        return self._count_up_to(gap.before(self._moment(stop, gap)) - 1, gap)

    def _nearest(self, n_rows: int) -> int:
        """Return the time that has most nearly this many rows before it."""
        time = min(bisect_left(self._edges, n_rows), self.n_times)
        if time and n_rows - self._edges[time - 1] <= self._edges[time] - n_rows:
            return time - 1
        return time

    def _count_up_to(self, moment: int, span: Duration) -> int:
        times = range(self.n_times)
        return bisect_right(times, moment, key=lambda time: self._moment(time, span))

    def _moment(self, time: int, span: Duration) -> int:
        """Return a time in nanoseconds, as a Python integer, which cannot overflow."""
        if self._values.dtype.kind not in ("M" if span.months else "mM"):
            raise ValueError(
                "A duration needs dates, as times= or as the index of a pandas X. "
                f"Pass dates, or give each size as a number of {self.unit}."
            )
        value = self._values[time]
        unit, step = np.datetime_data(value.dtype)
        if unit not in NANOSECONDS:
            unit, step = "D" if unit in "YM" else "ns", 1
            value = value.astype(f"{value.dtype.kind}8[{unit}]")
        return int(value.astype(np.int64)) * step * NANOSECONDS[unit]
