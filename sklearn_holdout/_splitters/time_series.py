"""Splits that train on the past and test on what follows."""

from collections.abc import Iterator
from typing import Any, ClassVar

from sklearn.model_selection import BaseCrossValidator

from .._data import (
    brief,
    check_count,
    check_flag,
    check_indices,
    check_span,
    find_times,
)
from .base import count_matching_rows, read_groups
from .codes import Split
from .new_groups import keep_groups_apart
from .timeline import Span, Timeline
from .traits import SplitterTraits


class TimeSeriesSplit(BaseCrossValidator):
    """Test on successive windows of time, and train on what came before each.

    Rows may be unsorted and may share a time, which is never cut in two. Without
    times, the splits are those of scikit-learn's ``TimeSeriesSplit``.

    Each size is a number of distinct times, a share of the rows, or a duration: a
    ``timedelta``, a ``numpy.timedelta64`` or text such as ``"30D"`` and ``"6M"``.

    Parameters
    ----------
    n_splits : int, default=5
        The number of test windows, the last of which ends with the data. A window
        that holds no row is passed over for an earlier one.
    max_train_size : int, float or duration, default=None
        How far back train reaches. By default, to the start.
    test_size : int, float or duration, default=None
        The length of a window. By default, the distinct times over ``n_splits + 1``.
    gap : int, float or duration, default=0
        How much is left out between train and test.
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

    __metadata_request__split: ClassVar = {"groups": True, "times": True}
    shuffle = False

    def __init__(
        self,
        n_splits: int = 5,
        *,
        max_train_size: Any = None,
        test_size: Any = None,
        gap: Any = 0,
        new_groups: bool = False,
    ) -> None:
        self.n_splits = check_count(n_splits, "n_splits")
        self.max_train_size = max_train_size
        self.test_size = test_size
        self.gap = gap
        self.new_groups = check_flag(new_groups, "new_groups")
        self._spans()

    @property
    def traits(self) -> SplitterTraits:
        """What this splitter reads and guarantees."""
        return SplitterTraits(
            reads=frozenset({"times", "groups"} if self.new_groups else {"times"}),
            keeps_groups=self.new_groups,
            goes_forward=True,
            takes_dates_as_groups=not self.new_groups,
        )

    def split(
        self, X: Any, y: Any = None, groups: Any = None, *, times: Any = None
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

        Yields
        ------
        train, test : ndarray of int
            Positions of rows.
        """
        n_rows = count_matching_rows(X, y)
        check_indices({"X": X, "y": y, "groups": groups, "times": times})
        dates = None if self.new_groups else groups
        splits = self._splits(Timeline(find_times(X, dates, times, n_rows), n_rows))
        if self.new_groups:
            splits = list(keep_groups_apart(splits, read_groups(self, X, y, groups)))
        return iter(splits)

    def get_n_splits(
        self, X: Any = None, y: Any = None, groups: Any = None, *, times: Any = None
    ) -> int:
        """Return the number of splits, which does not depend on the arguments."""
        return self.n_splits

    def _spans(self) -> tuple[Span | None, Span | None, Span]:
        train, test = self.max_train_size, self.test_size
        return (
            None if train is None else check_span(train, "max_train_size"),
            None if test is None else check_span(test, "test_size"),
            check_span(self.gap, "gap", least=0),
        )

    def _splits(self, timeline: Timeline) -> list[Split]:
        """List the splits, earliest first, as views of one array of the rows."""
        train, test, gap = self._spans()
        if test is None:
            test = max(timeline.n_times // (self.n_splits + 1), 1)
        splits: list[Split] = []
        stop = timeline.n_times
        for _ in range(self.n_splits):
            start = timeline.window_start(stop, test)
            gap_start = timeline.gap_start(start, gap) if gap and start > 0 else start
            if gap_start <= 0:
                raise ValueError(self._too_short(timeline, len(splits)))
            first = 0
            if train is not None:
                first = max(timeline.reach_back(gap_start, train, round_up=False), 0)
            splits.append((timeline.rows(first, gap_start), timeline.rows(start, stop)))
            stop = start
        return splits[::-1]

    def _too_short(self, timeline: Timeline, possible: int) -> str:
        fewer = f"n_splits={possible} at most, or " if possible else ""
        return (
            f"n_splits={self.n_splits} with test_size={brief(self.test_size)} and gap="
            f"{brief(self.gap)} leaves nothing to train on in {timeline.n_times:,} "
            f"{timeline.unit}. Use {fewer}a smaller test_size or gap."
        )
