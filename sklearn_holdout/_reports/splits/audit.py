"""Counting what each split holds, and noting its leaks and gaps."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._data import (
    Indicators,
    IntArray,
    Labels,
    Strata,
    brief_list,
    class_names,
    count_classes,
)
from ..._splitters.leakage import future_rows, shared_groups, shared_rows
from .bands import BandCollector
from .summary import SplitSummary

_LEAKS = (
    "Rows are on both sides",
    "Groups are on both sides",
    "Train holds the future",
)
_ROWS, _GROUPS, _FUTURE = _LEAKS


class SplitAudit:
    """Takes splits one at a time, and keeps only their counts and faults."""

    def __init__(
        self,
        n_rows: int,
        strata: Strata | None,
        groups: Labels | None,
        times: Labels | None,
    ) -> None:
        self._n_rows, self._groups, self._times = n_rows, groups, times
        self._target = strata if isinstance(strata, Labels | Indicators) else None
        self._classes = (
            np.empty(0) if self._target is None else class_names(self._target)
        )
        self._occurs = self._count_classes(np.arange(n_rows)) > 0
        self._bands = BandCollector(n_rows, groups, times)
        self._tallies: list[list[tuple[Any, ...]]] = []
        # For each kind of fault: the splits that have it, and an example.
        self._faults: dict[str, tuple[list[int], str]] = {}

    def add(self, train: IntArray, test: IntArray) -> None:
        tallies = [self._tally(train), self._tally(test)]
        found = list(self._find_leaks(train, test))
        for side, (size, counts, *_) in zip(("Train", "Test"), tallies, strict=True):
            lacking = self._occurs & (counts == 0)
            if size == 0:
                found.append((f"{side} is empty", "it has no row"))
            elif lacking.any() and (size > 1 or side == "Train"):
                names = brief_list(self._classes[lacking])
                found.append((f"{side} lacks classes", names))
        for kind, example in found:
            self._faults.setdefault(kind, ([], example))[0].append(len(self._tallies))
        self._tallies.append(tallies)
        self._bands.add(train, test)

    def summary(self, splitter: str) -> SplitSummary:
        if not self._tallies:
            raise ValueError(
                "cv yields no split. If it is a generator, it may have been used up."
            )
        sizes, class_counts, group_counts, spans = (
            np.array([[side[field] for side in split] for split in self._tallies])
            for field in range(4)
        )
        sentences = {
            kind: f"{kind} in {len(splits):,} of {len(sizes):,} splits; in split "
            f"{splits[0]}: {example}."
            for kind, (splits, example) in self._faults.items()
        }
        return SplitSummary(
            splitter,
            self._n_rows,
            sizes,
            None if self._target is None else self._classes.copy(),
            None if self._target is None else class_counts,
            None if self._groups is None else group_counts,
            None if self._times is None else _times_at(spans, self._times.values),
            tuple(sentences[kind] for kind in _LEAKS if kind in sentences),
            tuple(text for kind, text in sentences.items() if kind not in _LEAKS),
            self._bands.bands(
                self._target if isinstance(self._target, Labels) else None
            ),
        )

    def _find_leaks(self, train: IntArray, test: IntArray) -> Iterator[tuple[str, str]]:
        if len(rows := shared_rows(train, test, self._n_rows)):
            yield _ROWS, brief_list(rows)
        if self._times is not None:
            if not len(late := future_rows(train, test, self._times.codes)):
                return
            yield _FUTURE, f"{len(late):,} train rows do not precede the test rows"
        groups = self._groups
        if groups and len(codes := shared_groups(train, test, groups.codes)):
            yield _GROUPS, brief_list(groups.values[codes])

    def _tally(self, rows: IntArray) -> tuple[Any, ...]:
        """Return a side's size, class counts, groups, and first and last time rank."""
        n_groups, span = 0, (-1, -1)
        if self._groups is not None:
            n_groups = int(np.count_nonzero(np.bincount(self._groups.codes[rows])))
        if self._times is not None and len(rows):
            ranks = self._times.codes[rows]
            span = ranks.min(), ranks.max()
        return len(rows), self._count_classes(rows), n_groups, span

    def _count_classes(self, rows: IntArray) -> IntArray:
        if self._target is None:
            return np.empty(0, dtype=np.intp)
        return count_classes(self._target, rows)


def _times_at(ranks: IntArray, times: np.ndarray) -> np.ndarray:
    """Look up the ranks, of which -1 stands for no time."""
    if (ranks >= 0).all():
        return times[ranks]
    blank = np.array("NaT", times.dtype) if times.dtype.kind in "mM" else np.nan
    return np.where(ranks >= 0, times[ranks], blank)
