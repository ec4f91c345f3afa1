"""Reading ``cv``, and drawing its splits once so that every model gets the same."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._data import IntArray, brief, check_count, count_rows
from .codes import Split
from .defaults import default_splitter
from .traits import traits_of

DEFAULT_FOLDS = 5
# Later train sets are stored by what they lack, which costs a pass and saves n² memory.
_SPLITS_KEPT_WHOLE = 32


class _AllBut(NamedTuple):
    """A train set that holds every row but these, in ascending order."""

    rows: IntArray


class Splits:
    """The train and test rows of every split, as checked positions.

    Attributes
    ----------
    n_rows : int
        The number of rows in the data.
    test_rows : ndarray of shape (n_predictions,)
        The test rows of split 0, then those of split 1, and so on.
    bounds : ndarray of shape (n_splits + 1,)
        Split ``i`` tests ``test_rows[bounds[i]:bounds[i + 1]]``.

    Notes
    -----
    ``trains`` holds each split's train rows. It is None for leave-one-out, where split
    ``i`` tests row ``i``.
    """

    def __init__(
        self,
        n_rows: int,
        test_rows: IntArray,
        bounds: IntArray,
        trains: list[IntArray | _AllBut] | None,
    ) -> None:
        self.n_rows = n_rows
        self.test_rows = test_rows
        self.bounds = bounds
        self._trains = trains

    @classmethod
    def leave_one_out(cls, n_rows: int) -> "Splits":
        return cls(n_rows, np.arange(n_rows), np.arange(n_rows + 1), None)

    @classmethod
    def from_splits(cls, splits: Iterable[tuple[Any, Any]], n_rows: int) -> "Splits":
        """Consume pairs of train and test rows, given as positions or masks."""
        tests: list[IntArray] = []
        trains: list[IntArray | _AllBut] = []
        each_in_turn = True
        for split, (train, test) in enumerate(splits):
            train, test = _as_positions(train, n_rows), _as_positions(test, n_rows)
            each_in_turn &= len(test) == 1 and test[0] == split
            if each_in_turn or split >= _SPLITS_KEPT_WHOLE:
                train = _compress(train, n_rows)
            left_out = train.rows.tolist() if isinstance(train, _AllBut) else None
            each_in_turn &= left_out == [split]
            tests.append(test)
            trains.append(train)
        if not tests:
            raise ValueError(
                "cv gave no splits. If it is a generator, it may be used up: pass the "
                "splitter itself."
            )
        if each_in_turn and len(tests) == n_rows:
            return cls.leave_one_out(n_rows)
        bounds = np.cumsum([0, *map(len, tests)])
        return cls(n_rows, np.concatenate(tests), bounds, trains)

    @property
    def n_splits(self) -> int:
        return len(self.bounds) - 1

    @property
    def is_leave_one_out(self) -> bool:
        return self._trains is None

    @cached_property
    def test_sizes(self) -> IntArray:
        return np.diff(self.bounds)

    @cached_property
    def split_of_test_row(self) -> IntArray:
        return np.repeat(np.arange(self.n_splits), self.test_sizes)

    @cached_property
    def train_sizes(self) -> IntArray:
        if self._trains is None:
            return np.full(self.n_rows, self.n_rows - 1)
        return np.array(
            [
                self.n_rows - len(rows.rows) if isinstance(rows, _AllBut) else len(rows)
                for rows in self._trains
            ]
        )

    @cached_property
    def has_one_row_tests(self) -> bool:
        return bool(np.all(self.test_sizes == 1))

    def __iter__(self) -> Iterator[Split]:
        """Yield the train and the test rows of each split."""
        return ((self.train(split), self.test(split)) for split in range(self.n_splits))

    def span(self, split: int) -> slice:
        """Return where a split's rows lie in ``test_rows``."""
        return slice(self.bounds[split], self.bounds[split + 1])

    def test(self, split: int) -> IntArray:
        return self.test_rows[self.span(split)]

    def train(self, split: int) -> IntArray:
        rows = self._stored_train(split)
        return _others(rows.rows, self.n_rows) if isinstance(rows, _AllBut) else rows

    def left_out(self, split: int) -> IntArray | None:
        """Return the rows that a split does not train on, or None if it repeats one."""
        rows = self._stored_train(split)
        if isinstance(rows, _AllBut):
            return rows.rows
        others = _others(rows, self.n_rows)
        return others if len(others) + len(rows) == self.n_rows else None

    def count_train(self, split: int, codes: IntArray, totals: IntArray) -> IntArray:
        """Count each code's train rows, given its ``totals`` over all rows."""
        rows = self._stored_train(split)
        if isinstance(rows, _AllBut):
            return totals - np.bincount(codes[rows.rows], minlength=len(totals))
        return np.bincount(codes[rows], minlength=len(totals))

    def subset(self, splits: Iterable[int]) -> "Splits":
        """Return these splits, at least one, numbered from 0 in the order given."""
        splits = list(splits)
        tests = [self.test(split) for split in splits]
        trains = [self._stored_train(split) for split in splits]
        bounds = np.cumsum([0, *map(len, tests)])
        return Splits(self.n_rows, np.concatenate(tests), bounds, trains)

    def _stored_train(self, split: int) -> IntArray | _AllBut:
        return (
            _AllBut(self.test(split)) if self._trains is None else self._trains[split]
        )


def is_fold_count(cv: Any) -> bool:
    """Tell whether ``cv`` leaves the choice of splitter to us."""
    return cv is None or isinstance(cv, Integral)


def read_cv(cv: Any, **design: Any) -> Any:
    """Return a splitter or an iterable of splits as it is, and make one of a number.

    ``design`` holds the keywords of ``default_splitter``.
    """
    if is_fold_count(cv):
        n_splits = DEFAULT_FOLDS if cv is None else check_count(cv, "cv", least=2)
        return default_splitter(n_splits, **design)
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or np.iterable(cv)):
        raise TypeError(
            "cv must be None, a number of folds, a splitter or an iterable of (train, "
            f"test); got {brief(cv)}. Try KFold(5) or, for one holdout, Holdout(0.25)."
        )
    return cv


def count_splits(cv: Any, X: Any, y: Any, keywords: Mapping[str, Any]) -> int:
    """Return the number of splits without drawing them; 0 if that is not known."""
    if not traits_of(cv).is_countable:
        return 0
    taken = keywords.keys() & inspect.signature(cv.get_n_splits).parameters
    others = {name: keywords[name] for name in taken - {"groups"}}
    return cv.get_n_splits(X, y, keywords.get("groups"), **others)


def draw_splits(cv: Any, X: Any, y: Any, **split_params: Any) -> Splits:
    """Draw the splits of a splitter, or of an iterable of (train, test)."""
    n_rows = count_rows(X)
    splits = cv.split(X, y, **split_params) if hasattr(cv, "split") else cv
    if traits_of(cv).is_plain_leave_one_out:
        # Listing the rest takes n² time; the first brings the splitter's own checks.
        next(iter(splits))
        return Splits.leave_one_out(n_rows)
    return Splits.from_splits(splits, n_rows)


def _as_positions(side: Any, n_rows: int) -> IntArray:
    """Return one side of a split, a mask or positions, as positions from 0 up."""
    rows = np.asarray(side)
    if rows.dtype == bool and rows.shape == (n_rows,):
        return rows.nonzero()[0]
    if rows.shape == (0,):
        return np.empty(0, dtype=np.intp)
    if rows.ndim == 1 and rows.dtype.kind in "iu":
        lowest = int(rows.min())
        if -n_rows <= lowest and rows.max() < n_rows:
            rows = rows.astype(np.intp, copy=False)
            return rows % n_rows if lowest < 0 else rows
    raise ValueError(
        f"cv must yield positions of rows, from 0 to {n_rows - 1:,}; got {brief(side)}."
        " Index labels are not positions."
    )


def _others(rows: IntArray, n_rows: int) -> IntArray:
    kept = np.ones(n_rows, dtype=bool)
    kept[rows] = False
    return np.flatnonzero(kept)


def _compress(train: IntArray, n_rows: int) -> IntArray | _AllBut:
    if 2 * len(train) >= n_rows and np.all(train[1:] > train[:-1]):
        return _AllBut(_others(train, n_rows))
    return train
