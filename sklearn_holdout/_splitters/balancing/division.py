"""From groups or multilabel rows, through the search, to a part for each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._data import Indicators, IntArray, Labels, Strata, class_names, named_strata
from ..codes import Stream, code_type, order_of_appearance
from .exhaustive import try_every_division
from .greedy import Assignment, deal, place
from .item_counts import ItemCounts, count_by_group
from .local_search import improve
from .objective import HELD_OUT, TRAIN, UNUSED, BalanceObjective

# How far a load may stay from its target, as a share, where a seed is to matter.
_TOLERANCE = 0.05
_TOLERANCE_OF_DEALING = 0.005
# The time to place an item grows with both the folds and the classes.
_MOST_FOLDS = _MOST_CLASSES = 20_000
# Parts times classes, each of which has a load and a target.
_MOST_LOADS = 10_000_000


class GroupRows:
    """Divides whole groups, balancing their rows and any strata among the parts."""

    def __init__(self, groups: Labels, strata: Strata | None, *, holdout: bool) -> None:
        self._codes, n_groups = groups.codes, len(groups.values)
        self._appearance = order_of_appearance(groups.codes, n_groups)
        self._stratified = strata is not None
        classes = named_strata(strata)
        self._n_classes = 0 if classes is None else len(class_names(classes))
        self._counts: Any = strata and count_by_group(groups.codes, n_groups, strata)
        sizes = np.bincount(groups.codes)
        self._table = ItemCounts(
            sizes, self._counts, self._n_classes, firm_sizes=holdout
        )

    def count_holders(self) -> IntArray:
        """Count the groups that have rows of each class."""
        return (self._counts > 0).sum(axis=0)[: self._n_classes]

    def folds(self, n_folds: int, rng: Stream) -> IntArray:
        """Return each row's fold."""
        sizes = [len(self._codes) / n_folds] * n_folds
        folds = _divide(self._table, self._appearance, sizes, None, None, rng)
        return folds[self._codes]

    def parts(self, sizes: Sequence[int], n_used: int, rng: Stream) -> IntArray:
        """Return each row's part. Only the first ``n_used`` parts need the classes."""
        n_groups = len(self._appearance)
        if rng is None and not self._stratified:
            return self._parts_in_order(sizes, n_used)
        # Classes may bend a size by less than an average group.
        slack = max((len(self._codes) - 1) // n_groups, 1) if self._stratified else None
        if self._stratified and n_groups == len(self._codes):
            slack = 0
        parts = _divide(self._table, self._appearance, sizes, slack, n_used, rng)
        return parts[self._codes]

    def _parts_in_order(self, sizes: Sequence[int], n_used: int) -> IntArray:
        """Cut the groups, in order of appearance, as near the sizes as can be."""
        edges = self._table.sizes[self._appearance].cumsum()
        parts = np.zeros(len(edges), dtype=np.uint8)
        last = -1
        for part, wanted in enumerate(np.cumsum(sizes[:-1]), start=1):
            nearest = int(np.abs(edges - wanted).argmin())
            last = min(max(nearest, last + 1), len(edges) - 1 - n_used + part)
            parts[self._appearance[last + 1 :]] = part
        return parts[self._codes]


class MultilabelRows:
    """Divides the rows of an indicator matrix into parts of exact sizes."""

    def __init__(self, indicators: Indicators) -> None:
        matrix = indicators.matrix
        ones = np.ones(matrix.shape[0], dtype=np.int64)
        self._table = ItemCounts(ones, matrix, matrix.shape[1], firm_sizes=True)

    def parts(self, sizes: Sequence[int], n_used: int | None, rng: Stream) -> IntArray:
        """Return each row's part, or its fold if ``n_used`` is None."""
        return _divide(self._table, np.arange(sum(sizes)), sizes, 0, n_used, rng)


def _divide(
    table: ItemCounts,
    items: IntArray,
    sizes: Sequence[float],
    slack: int | None,
    n_used: int | None,
    rng: Stream,
) -> IntArray:
    """Return the part of each item. The order of ``items`` settles ties.

    The parts are folds, or a holdout whose parts after ``n_used`` hold spare rows.
    """
    _check_limits(len(sizes), int(np.count_nonzero(table.is_class)))
    roles = np.full(len(sizes), HELD_OUT)
    if n_used is not None:
        roles[0], roles[n_used:] = TRAIN, UNUSED
    tolerance = 0.0 if rng is None else _TOLERANCE
    objective = BalanceObjective(table, np.array(sizes, float), slack, roles, tolerance)
    # Dealing holds out every group equally often, so it stands if it evens out well.
    may_deal = rng is not None and len(table.scales) == 1 and slack != 0
    for begin in (deal, place) if may_deal else (place,):
        assignment = begin(items, objective, rng)
        _fix_counts(assignment, objective)
        state = improve(assignment, objective, rng)
        if begin is place or state.is_met() or state.is_within(_TOLERANCE_OF_DEALING):
            break
    try_every_division(assignment, state, rng)
    parts = np.empty(len(items), dtype=code_type(len(sizes)))
    parts[assignment.items] = assignment.parts
    return parts


def _check_limits(n_parts: int, n_classes: int) -> None:
    if n_parts > _MOST_FOLDS:
        fault = f"n_splits must be at most {_MOST_FOLDS:,}; got {n_parts:,}"
        remedy = "Use fewer folds or, to hold out each group, LeaveOneGroupOut"
    elif n_classes > _MOST_CLASSES:
        fault = f"at most {_MOST_CLASSES:,} classes can be balanced; got {n_classes:,}"
        remedy = "Keep the commonest, or use a splitter that does not stratify"
    elif n_parts * n_classes > _MOST_LOADS:
        fault = (
            f"folds times classes must be at most {_MOST_LOADS:,}; got {n_parts:,} "
            f"times {n_classes:,}"
        )
        remedy = "Lower n_splits, or merge rare classes"
    else:
        return
    raise ValueError(f"With groups or multilabel strata, {fault}. {remedy}.")


def _fix_counts(assignment: Assignment, objective: BalanceObjective) -> None:
    """Give the parts their exact sizes if they must have them, or else one item."""
    if objective.size_slack == 0:
        _even_out(assignment, objective.table, objective.sizes.astype(np.intp))
    elif np.count_nonzero(assignment.loads[:, 0]) < len(objective.sizes):
        needed = objective.roles != UNUSED
        counts = np.bincount(assignment.parts, minlength=len(objective.sizes))
        for empty in (counts < needed).nonzero()[0]:
            counts[(counts - needed).argmax()] -= 1
            counts[empty] += 1
        _even_out(assignment, objective.table, counts)


def _even_out(assignment: Assignment, table: ItemCounts, counts: IntArray) -> None:
    """Move the lightest items until the parts have these numbers of items."""
    items, _, parts, loads = assignment
    surplus = np.bincount(parts, minlength=len(counts)) - counts
    if surplus.any():
        crowded = (surplus > 0).nonzero()[0]
        movers = [(parts == part).nonzero()[0][-surplus[part] :] for part in crowded]
        takers = np.arange(len(counts)).repeat(np.maximum(-surplus, 0))
        parts[np.concatenate(movers)] = takers
        loads[:] = table.loads(items, parts, len(counts))
