"""Counting what each split holds, and finding the classes and sides that are empty."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..._data import (
    Indicators,
    IntArray,
    Labels,
    brief_list,
    class_names,
    count_classes,
)
from ..design import DrawnDesign
from ..design.findings import in_splits
from .bands import bin_splits
from .summary import SplitSummary


def audit_splits(
    name: str, drawn: DrawnDesign, classes: Labels | Indicators | None
) -> SplitSummary:
    """Summarise a design in counts and sentences, which keep none of its rows."""
    splits, findings = drawn.splits, [each for each in drawn.findings if each.problem]
    groups, times = drawn.dependence.respelled_groups, drawn.dependence.times
    sizes = np.column_stack([splits.train_sizes, splits.test_sizes])
    class_counts, group_counts, spans = [], [], []
    for rows in chain.from_iterable(splits):
        if classes is not None:
            class_counts.append(count_classes(classes, rows))
        if groups is not None:
            group_counts.append(np.count_nonzero(np.bincount(groups.codes[rows])))
        if times is not None:
            ranks = times.codes[rows]
            spans.append((ranks.min(), ranks.max()) if len(rows) else (-1, -1))
    counts = np.reshape(class_counts, (len(sizes), 2, -1)) if classes else None
    return SplitSummary(
        name,
        splits.n_rows,
        sizes,
        None if classes is None else class_names(classes).copy(),
        counts,
        None if groups is None else np.reshape(group_counts, (-1, 2)),
        None if times is None else _times_at(np.reshape(spans, (-1, 2, 2)), times),
        tuple(each.problem for each in findings if each.effect != "note"),
        tuple(_find_gaps(sizes, classes, counts)),
        tuple(each.problem for each in findings if each.effect == "note"),
        bin_splits(
            splits, classes if isinstance(classes, Labels) else None, groups, times
        ),
    )


def _find_gaps(
    sizes: IntArray, classes: Labels | Indicators | None, counts: IntArray | None
) -> Iterator[str]:
    """Yield a sentence for each side that is ever empty or ever lacks a class."""
    # A test set of one row is not expected to hold every class.
    for index, (side, least_rows) in enumerate([("Train", 1), ("Test", 2)]):
        if len(found := np.flatnonzero(sizes[:, index] == 0)):
            yield in_splits(f"{side} is empty", found, len(sizes), "it has no row")
        if classes is None or counts is None:
            continue
        is_lacking = (counts[:, index] == 0) & (count_classes(classes) > 0)
        is_gap = is_lacking.any(axis=1) & (sizes[:, index] >= least_rows)
        if len(found := np.flatnonzero(is_gap)):
            names = brief_list(class_names(classes)[is_lacking[found[0]]])
            yield in_splits(f"{side} lacks classes", found, len(sizes), names)


def _times_at(ranks: IntArray, times: Labels) -> np.ndarray:
    """Look up ranks in time, of which -1 stands for no time."""
    values = times.values
    if (ranks >= 0).all():
        return values[ranks]
    blank = np.array("NaT", values.dtype) if values.dtype.kind in "mM" else np.nan
    return np.where(ranks >= 0, values[ranks], blank)
