"""Choosing how to divide the rows, given the strata and the groups."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from .._data import (
    Indicators,
    IntArray,
    Labels,
    Ranks,
    Strata,
    brief_list,
    class_names,
    count_classes,
    named_strata,
)
from .balancing import GroupRows, MultilabelRows
from .by_class import ClassRows
from .by_rank import spread_ranks
from .codes import (
    Split,
    Stream,
    code_type,
    fold_sizes,
    splits_of_folds,
    splits_of_stretches,
)
from .missing_classes import check_folds, check_parts


def draw_folds(
    n_rows: int,
    n_folds: int,
    strata: Strata | None,
    groups: Labels | None,
    streams: Sequence[Stream],
    *,
    warn: bool,
) -> Iterator[Split]:
    """Yield the splits of one partition into folds for each stream."""
    count, unit = (n_rows, "rows") if groups is None else (len(groups.values), "groups")
    if n_folds > count:
        remedy = f"Use at most {count:,}." if count > 1 else f"Pass at least 2 {unit}."
        if n_rows == 1:  # scikit-learn's estimator checks look for these words.
            remedy = f"There is only one sample. {remedy}"
        raise ValueError(
            f"n_splits={n_folds} is more than the number of {unit}, {count:,}. {remedy}"
        )
    sizes = fold_sizes(n_rows, n_folds)
    if groups is None and strata is None and streams[0] is None:
        yield from splits_of_stretches(n_rows, sizes)
        return
    assign = _fold_assigner(sizes, strata, groups, warn)
    for rng in streams:
        yield from splits_of_folds(assign(rng), n_folds)


def _fold_assigner(
    sizes: list[int], strata: Strata | None, groups: Labels | None, warn: bool
) -> Callable[[Stream], IntArray]:
    n_folds, named = len(sizes), named_strata(strata)
    if groups is not None:
        by_group = GroupRows(groups, strata, holdout=False)
        if warn and named is not None:
            check_folds(named, by_group.count_holders(), "groups", n_folds)
        return partial(by_group.folds, n_folds)
    if warn and named is not None:
        check_folds(named, count_classes(named), "rows", n_folds)
    ranks = strata if isinstance(strata, Ranks) else None
    if isinstance(named, Labels):
        return partial(ClassRows(named, ranks).folds, n_folds)
    if named is not None:
        return partial(MultilabelRows(named).parts, sizes, None)
    if ranks is not None:
        return partial(spread_ranks, ranks, sizes)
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
        if (named := named_strata(strata)) is not None:
            # With one class to a row and no groups, only a lack of room loses a class.
            by_class = groups is None and isinstance(named, Labels)
            if not by_class or (repeat == 0 and min(sizes) < len(class_names(named))):
                check_parts(named, parts)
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
