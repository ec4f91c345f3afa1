"""Splits that train on the past and test on what follows."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._data import (
    Times,
    brief,
    check_count,
    check_flag,
    check_indices,
    check_span,
    read_times,
)
from .._data.date_index import read_any_times
from .base import count_matching_rows, read_groups
from .codes import Split
from .new_groups import keep_groups_apart
from .timeline import Span, Timeline
from .traits import SplitterTraits
from .windows import Window, windows_back, windows_forward


class TimeSeriesSplit(BaseCrossValidator):
    """Test on successive windows of time, and train on what came before each.

    Rows may be unsorted and may share a time, which is never cut in two. Without
    times, the splits are those of scikit-learn's ``TimeSeriesSplit``.

    Each size is a number of distinct times, a share of the rows, or a duration: a
    ``timedelta``, a ``numpy.timedelta64`` or text such as ``"30D"`` and ``"6M"``.

    Parameters
    ----------
    n_splits : int or None, default=5
        The number of test windows, or None for as many as fit. A window that holds no
        row is passed over.
    max_train_size : int, float or duration, default=None
        How far back train reaches. By default, to the start.
    test_size : int, float or duration, default=None
        The length of a window. By default, ``step``. Failing that, the distinct times
        over ``n_splits + 1``, or those from ``start`` on over ``n_splits``; or one time
        if ``n_splits`` is None.
    gap : int, float or duration, default=0
        How much is left out between train and test.
    start : date or number, default=None
        The first test time, from which windows are laid forward. The last may be cut
        short by the end of the data. By default, they are laid back from that end.
    step : int, float or duration, default=None
        The distance from one window to the next. By default, ``test_size``.
    new_groups : bool, default=False
        Whether each window tests only groups that have no row in its train set. Groups
        that recur, as in a panel, take turns to leave train and be tested.

    Examples
    --------
    >>> from sklearn_holdout import TimeSeriesSplit
    >>> days = ["2024-01-03", "2024-01-01", "2024-01-02", "2024-01-03"]
    >>> list(TimeSeriesSplit(2, test_size="1D").split(days, times=days))
    [(array([1]), array([2])), (array([1, 2]), array([0, 3]))]
    """

    __metadata_request__split: ClassVar = {
        "groups": True,
        "times": True,
        "label_end": True,
    }
    shuffle = False

    def __init__(
        self,
        n_splits: int | None = 5,
        *,
        max_train_size: Any = None,
        test_size: Any = None,
        gap: Any = 0,
        start: Any = None,
        step: Any = None,
        new_groups: bool = False,
    ) -> None:
        self.n_splits = None if n_splits is None else check_count(n_splits, "n_splits")
        self.max_train_size = max_train_size
        self.test_size = test_size
        self.gap = gap
        self.start = start
        self.step = step
        self.new_groups = check_flag(new_groups, "new_groups")
        self._spans()
        self._start()

    @property
    def traits(self) -> SplitterTraits:
        """What this splitter reads and guarantees."""
        return SplitterTraits(
            reads=frozenset(["times", "label_end"] + ["groups"] * self.new_groups),
            keeps_groups=self.new_groups,
            goes_forward=True,
            takes_dates_as_groups=not self.new_groups,
        )

    def split(
        self,
        X: Any,
        y: Any = None,
        groups: Any = None,
        *,
        times: Any = None,
        label_end: Any = None,
    ) -> Iterator[Split]:
        """Yield the train and test rows of each split, in time order.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data. Dates or periods in a pandas index, or in one of its levels, are
            the times if no argument gives any. Failing that too, the rows are taken
            to be in time order.
        y : array-like of shape (n_samples,), default=None
            Ignored.
        groups : array-like of shape (n_samples,), default=None
            With ``new_groups``, each row's group. Otherwise dates, read if ``times`` is
            None: with metadata routing off, scikit-learn's functions pass on nothing
            else. Any other value is ignored if every row has it.
        times : array-like of shape (n_samples,), default=None
            Each row's time: dates, ISO 8601 text or numbers.
        label_end : array-like of shape (n_samples,), default=None
            When each row's label becomes known, in the terms of the times. A row trains
            only if that is before the first time of the test window.

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.
        """
        is_bare = groups is None and times is None and label_end is None
        if is_bare and not hasattr(X, "iloc") and (splits := self._even_splits(X, y)):
            return iter(splits)
        timeline = self._timeline(X, y, groups, times, label_end)
        windows = self._windows(timeline)
        drawn = (
            (timeline.rows(*train, known_at=test[0]), timeline.rows(*test))
            for train, test in windows
        )
        if not self.new_groups:
            return drawn
        return keep_groups_apart(drawn, len(windows), read_groups(self, X, y, groups))

    def get_n_splits(
        self,
        X: Any = None,
        y: Any = None,
        groups: Any = None,
        *,
        times: Any = None,
        label_end: Any = None,
    ) -> int:
        """Return the number of splits. Only ``n_splits=None`` needs the data."""
        if self.n_splits is not None:
            return self.n_splits
        if X is None and y is None and times is None:
            raise ValueError(
                "With n_splits=None, the number of splits depends on the data; got "
                "X=None. Pass get_n_splits the arguments of split."
            )
        X = times if X is None and y is None else X
        return len(self._windows(self._timeline(X, y, groups, times, label_end)))

    def _even_splits(self, X: Any, y: Any) -> list[Split]:
        """List the splits of rows in order, if no option but ``n_splits`` is set.

        A timeline gives the same ones, but on small data it takes twice as long.
        """
        options = self.max_train_size, self.test_size, self.start, self.step
        is_default = all(option is None for option in options)
        if not (is_default and self.n_splits) or self.gap or self.new_groups:
            return []
        rows = np.arange(count_matching_rows(X, y))
        if not (size := len(rows) // (self.n_splits + 1)):
            return []
        starts = range(len(rows) - self.n_splits * size, len(rows), size)
        return [(rows[:start], rows[start : start + size]) for start in starts]

    def _spans(self) -> tuple[Span | None, Span | None, Span | None, Span]:
        train, test, step = self.max_train_size, self.test_size, self.step
        return (
            None if train is None else check_span(train, "max_train_size"),
            None if test is None else check_span(test, "test_size"),
            None if step is None else check_span(step, "step"),
            check_span(self.gap, "gap", least=0),
        )

    def _start(self) -> Times | None:
        if self.start is None:
            return None
        if np.ndim(self.start):
            raise ValueError(f"start must be one time; got {brief(self.start)}.")
        return read_times([self.start], "start")

    def _timeline(
        self, X: Any, y: Any, groups: Any, times: Any, label_end: Any
    ) -> Timeline:
        n_rows = count_matching_rows(X, y)
        check_indices(
            {"X": X, "y": y, "groups": groups, "times": times, "label_end": label_end}
        )
        found = read_any_times(X, None if self.new_groups else groups, times, n_rows)
        if found is not None and self.start is not None:
            found = found.by_the_clock()
        return Timeline(found, n_rows, label_end)

    def _windows(self, timeline: Timeline) -> list[tuple[Window, Window]]:
        """List the train and test times of each split, earliest first."""
        reach, size, step, gap = self._spans()
        windows = []
        for test in islice(
            self._test_windows(timeline, size or step, step), self.n_splits
        ):
            stop = timeline.gap_start(test[0], gap) if gap and test[0] > 0 else test[0]
            first = 0
            if reach is not None and stop > 0:
                first = max(timeline.reach_back(stop, reach, round_up=False), 0)
            if stop > 0 and len(timeline.rows(first, stop, known_at=test[0])):
                windows.append(((first, stop), test))
            elif self.start is not None:
                raise ValueError(
                    f"start={brief(self.start)} leaves split {len(windows)} nothing to "
                    f"train on. Use a later start, or {self._remedy(timeline)}."
                )
            elif stop <= 0 or self.n_splits is not None:
                break
        if len(windows) < (self.n_splits or 1):
            raise ValueError(self._too_short(timeline, len(windows)))
        return windows[::-1] if self.start is None else windows

    def _test_windows(
        self, timeline: Timeline, size: Span | None, step: Span | None
    ) -> Iterator[Window]:
        n_times, n_splits = timeline.n_times, self.n_splits
        if (start := self._start()) is None:
            size = size or max(n_times // (n_splits + 1) if n_splits else 1, 1)
            return windows_back(timeline, size, step or size)
        first, origin = timeline.locate(start)
        if size is not None:
            return windows_forward(timeline, first, origin, size, step or size)
        count = min(n_splits or n_times, n_times - first)
        return pairwise(
            first + (n_times - first) * k // count for k in range(count + 1)
        )

    def _too_short(self, timeline: Timeline, possible: int) -> str:
        if self.start is not None:
            return (
                f"n_splits={self.n_splits} is more than the {possible:,} windows that "
                f"hold a row from start={brief(self.start)} on. Use n_splits=None for "
                "as many as fit, or an earlier start."
            )
        fewer = f"n_splits={possible} at most, or " if possible else ""
        purged = ", less the rows whose label_end is too late" * timeline.has_label_ends
        return (
            f"n_splits={self.n_splits} with test_size={brief(self.test_size)} and gap="
            f"{brief(self.gap)} leaves nothing to train on in {timeline.n_times:,} "
            f"{timeline.unit}{purged}. Use {fewer}{self._remedy(timeline)}."
        )

    def _remedy(self, timeline: Timeline) -> str:
        if timeline.has_label_ends and self.max_train_size is not None:
            return "a max_train_size that covers more time than a label does"
        return (
            "a smaller gap" if self.start is not None else "a smaller test_size or gap"
        )
