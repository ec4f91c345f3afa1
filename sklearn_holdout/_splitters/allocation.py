"""Choosing how to divide the rows, given the strata and the groups."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from .._inputs import (
    Indicators,
    IntArray,
    Labels,
    Ranks,
    Strata,
    brief_list,
    classes_of,
)
from .by_class import ClassRows
from .by_item import GroupRows, MultilabelRows
from .by_rank import spread_ranks
from .rows import (
    Split,
    Stream,
    code_type,
    fold_sizes,
    splits_of_folds,
    splits_of_stretches,
)


class MissingClassWarning(UserWarning):
    """Some side of a split has no row of a class."""


def draw_folds(
    n_rows: int,
    n_folds: int,
    strata: Strata | None,
    groups: Labels | None,
    streams: Sequence[Stream],
) -> Iterator[Split]:
    """Yield the splits of one partition into folds for each stream."""
    count, unit = (n_rows, "rows") if groups is None else (len(groups.values), "groups")
    if n_folds > count:
        remedy = f"Use at most {count:,}." if count > 1 else f"Pass at least 2 {unit}."
        raise ValueError(
            f"n_splits={n_folds} is more than the number of {unit}, {count:,}. {remedy}"
        )
    sizes = fold_sizes(n_rows, n_folds)
    if groups is None and strata is None and streams[0] is None:
        yield from splits_of_stretches(n_rows, sizes)
        return
    assign = _fold_assigner(sizes, strata, groups)
    for rng in streams:
        yield from splits_of_folds(assign(rng), n_folds)


def _fold_assigner(
    sizes: list[int], strata: Strata | None, groups: Labels | None
) -> Callable[[Stream], IntArray]:
    classes, ranks = classes_of(strata), strata if isinstance(strata, Ranks) else None
    if groups is not None:
        by_group = GroupRows(groups, strata, holdout=False)
        if classes is not None:
            _check_holders(classes, by_group.count_holders(), "groups", len(sizes))
        return partial(by_group.folds, len(sizes))
    if classes is not None:
        by_class = ClassRows(classes, ranks)
        _check_holders(classes, by_class.counts, "rows", len(sizes))
        return partial(by_class.folds, len(sizes))
    if ranks is not None:
        return partial(spread_ranks, ranks, sizes)
    if isinstance(strata, Indicators):
        return partial(MultilabelRows(strata).parts, sizes, None)
    return partial(_shuffled_folds, sizes)


def _shuffled_folds(sizes: list[int], rng: Stream) -> IntArray:
    assert rng is not None
    in_order = np.arange(len(sizes), dtype=code_type(len(sizes))).repeat(sizes)
    folds = np.empty_like(in_order)
    folds[rng.permutation(len(folds))] = in_order
    return folds


def draw_holdouts(
    n_rows: int,
    sizes: list[int],
    strata: Strata | None,
    groups: Labels | None,
    streams: Sequence[Stream],
) -> Iterator[list[IntArray]]:
    """Yield the rows of train, validation if sized, and test, once for each stream."""
    if groups is None and strata is None:
        yield from (_plain_parts(n_rows, sizes, rng) for rng in streams)
        return
    assign = _part_assigner(n_rows, sizes, strata, groups)
    for repeat, rng in enumerate(streams):
        part_of_row = assign(rng)
        parts = [(part_of_row == part).nonzero()[0] for part in range(len(sizes))]
        # Without groups, a part with room for every class is sure to hold them.
        if (classes := classes_of(strata)) is not None and (
            groups is not None or (repeat == 0 and min(sizes) < len(classes.values))
        ):
            _check_classes(classes, parts)
        if rng is not None and groups is None:
            for rows in parts:
                rng.shuffle(rows)
        yield parts


def _plain_parts(n_rows: int, sizes: list[int], rng: Stream) -> list[IntArray]:
    if rng is None:
        return [np.arange(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
    # Test comes off the front, as in scikit-learn's ShuffleSplit.
    rows: IntArray = rng.permutation(n_rows)
    edges = accumulate(sizes[::-1], initial=0)
    return [rows[start:stop] for start, stop in pairwise(edges)][::-1]


def _part_assigner(
    n_rows: int, sizes: list[int], strata: Strata | None, groups: Labels | None
) -> Callable[[Stream], IntArray]:
    with_unused = [*sizes, n_rows - sum(sizes)] if sum(sizes) < n_rows else sizes
    if groups is not None:
        if len(groups.values) < len(sizes):
            raise ValueError(
                f"{len(sizes)} parts need at least {len(sizes)} groups; got only "
                f"{brief_list(groups.values)}. Use finer groups."
            )
        by_group = GroupRows(groups, strata, holdout=True)
        return partial(by_group.parts, with_unused, len(sizes))
    if isinstance(strata, Labels):
        return partial(ClassRows(strata).parts, sizes)
    if isinstance(strata, Indicators):
        return partial(MultilabelRows(strata).parts, with_unused, len(sizes))
    assert strata is not None
    if strata.classes is not None:
        return partial(ClassRows(strata.classes, strata).parts, sizes)
    return partial(spread_ranks, strata, with_unused)


def _check_holders(labels: Labels, holders: IntArray, unit: str, n_folds: int) -> None:
    if len(rare := labels.values[holders < n_folds]):
        _warn(
            f"Some test folds lack classes that have fewer {unit} than n_splits="
            f"{n_folds}: {brief_list(rare)}. Use fewer folds, or merge classes."
        )


def _check_classes(labels: Labels, parts: list[IntArray]) -> None:
    """Object to each class that a part lacks though it has the rows to be there."""
    counts = np.bincount(labels.codes)
    by_priority = {"train": parts[0], "test": parts[-1], "validation": parts[1]}
    for needs, (name, rows) in enumerate(list(by_priority.items())[: len(parts)], 1):
        held = np.bincount(labels.codes[rows], minlength=len(counts))
        if not len(lacking := labels.values[(held == 0) & (counts >= needs)]):
            continue
        if name == "train":
            raise ValueError(
                "Holding out whole groups leaves train without the classes "
                f"{brief_list(lacking)}. Merge classes, or do not stratify."
            )
        _warn(
            f"The {name} set of {len(rows):,} rows cannot hold every class: it lacks "
            f"{brief_list(lacking)}. Make it larger, or merge rare classes."
        )


def _warn(message: str) -> None:
    warnings.warn(message, MissingClassWarning, stacklevel=4)
