"""Dividing items that cannot be cut: groups, and rows with several labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._data import Indicators, IntArray, Labels, Strata, class_names, named_strata
from .exchange import improve
from .exhaustive import try_every_division
from .goal import HELD_OUT, TRAIN, UNUSED, Goal
from .placement import Placement, deal, place
from .profiles import Profiles, count_by_group
from .rows import Stream, code_type, order_of_appearance

_NEAR_ENOUGH = 0.05
_WELL_DEALT = 0.005
# Parts times classes, each of which has a load and a target.
_MOST_LOADS = 10_000_000


class GroupRows:
    """The groups, with what each holds of the strata."""

    def __init__(self, groups: Labels, strata: Strata | None, *, holdout: bool) -> None:
        self._codes, n_groups = groups.codes, len(groups.values)
        self._appearance = order_of_appearance(groups.codes, n_groups)
        self._stratified = strata is not None
        classes = named_strata(strata)
        self._n_classes = 0 if classes is None else len(class_names(classes))
        counts = (
            None if strata is None else count_by_group(groups.codes, n_groups, strata)
        )
        self._class_counts: Any = counts
        self._profiles = Profiles(
            np.bincount(groups.codes), counts, self._n_classes, firm_sizes=holdout
        )

    def count_holders(self) -> IntArray:
        """Count the groups that have rows of each class."""
        return (self._class_counts > 0).sum(axis=0)[: self._n_classes]

    def folds(self, n_folds: int, rng: Stream) -> IntArray:
        """Return each row's fold."""
        sizes = [len(self._codes) / n_folds] * n_folds
        return self._balance(_goal(sizes, None, None, rng), rng)

    def parts(self, sizes: Sequence[int], n_used: int, rng: Stream) -> IntArray:
        """Return each row's part. Only the first ``n_used`` parts need the classes."""
        n_groups = len(self._appearance)
        if rng is None and not self._stratified:
            return self._parts_in_order(sizes, n_used)
        # Classes may bend a size by less than an average group.
        slack = max((len(self._codes) - 1) // n_groups, 1) if self._stratified else None
        if self._stratified and n_groups == len(self._codes):
            slack = 0
        return self._balance(_goal(sizes, slack, n_used, rng), rng)

    def _balance(self, goal: Goal, rng: Stream) -> IntArray:
        return _balance(self._profiles, self._appearance, goal, rng)[self._codes]

    def _parts_in_order(self, sizes: Sequence[int], n_used: int) -> IntArray:
        """Cut the groups, in order of appearance, as near the sizes as can be."""
        edges = self._profiles.sizes[self._appearance].cumsum()
        parts = np.zeros(len(edges), dtype=np.uint8)
        last = -1
        for part, wanted in enumerate(np.cumsum(sizes[:-1]), start=1):
            nearest = int(np.abs(edges - wanted).argmin())
            last = min(max(nearest, last + 1), len(edges) - 1 - n_used + part)
            parts[self._appearance[last + 1 :]] = part
        return parts[self._codes]


class MultilabelRows:
    """The rows of an indicator matrix, which divide into parts of exact sizes."""

    def __init__(self, indicators: Indicators) -> None:
        matrix = indicators.matrix
        ones = np.ones(matrix.shape[0], dtype=np.int64)
        self._profiles = Profiles(ones, matrix, matrix.shape[1], firm_sizes=True)

    def parts(self, sizes: Sequence[int], n_used: int | None, rng: Stream) -> IntArray:
        """Return each row's part, or its fold if ``n_used`` is None."""
        goal = _goal(sizes, 0, n_used, rng)
        return _balance(self._profiles, np.arange(sum(sizes)), goal, rng)


def _goal(
    sizes: Sequence[float], slack: int | None, n_used: int | None, rng: Stream
) -> Goal:
    """Describe folds, or a holdout whose parts after ``n_used`` hold spare rows."""
    roles = np.full(len(sizes), HELD_OUT)
    if n_used is not None:
        roles[0], roles[n_used:] = TRAIN, UNUSED
    near_enough = 0.0 if rng is None else _NEAR_ENOUGH
    return Goal(np.array(sizes, dtype=np.float64), slack, roles, near_enough)


def _balance(profiles: Profiles, items: IntArray, goal: Goal, rng: Stream) -> IntArray:
    n_classes = np.count_nonzero(profiles.is_class)
    if len(goal.sizes) * n_classes > _MOST_LOADS:
        raise ValueError(
            f"With groups or multilabel strata, folds times classes must be at most "
            f"{_MOST_LOADS:,}; got {len(goal.sizes):,} times {n_classes:,}. Lower "
            "n_splits, or merge rare classes."
        )
    # Dealing holds out every group equally often, so it stands if it evens out well.
    may_deal = rng is not None and len(profiles.units) == 1 and goal.size_slack != 0
    for begin in (deal, place) if may_deal else (place,):
        placement = begin(profiles, items, goal, rng)
        _fix_counts(placement, profiles, goal)
        ledger = improve(placement, profiles, goal, rng)
        if begin is place or ledger.is_met() or ledger.is_within(_WELL_DEALT):
            break
    try_every_division(placement, profiles, ledger, rng)
    parts = np.empty(len(items), dtype=code_type(len(goal.sizes)))
    parts[placement.items] = placement.parts
    return parts


def _fix_counts(placement: Placement, profiles: Profiles, goal: Goal) -> None:
    """Give the parts their exact sizes if they must have them, or else one item."""
    if goal.size_slack == 0:
        _even_out(placement, profiles, goal.sizes.astype(np.intp))
    elif np.count_nonzero(placement.loads[:, 0]) < len(goal.sizes):
        needed = goal.roles != UNUSED
        counts = np.bincount(placement.parts, minlength=len(goal.sizes))
        for empty in (counts < needed).nonzero()[0]:
            counts[(counts - needed).argmax()] -= 1
            counts[empty] += 1
        _even_out(placement, profiles, counts)


def _even_out(placement: Placement, profiles: Profiles, counts: IntArray) -> None:
    """Move the lightest items until the parts have these numbers of items."""
    items, _, parts, loads = placement
    surplus = np.bincount(parts, minlength=len(counts)) - counts
    if surplus.any():
        crowded = (surplus > 0).nonzero()[0]
        movers = [(parts == part).nonzero()[0][-surplus[part] :] for part in crowded]
        takers = np.arange(len(counts)).repeat(np.maximum(-surplus, 0))
        parts[np.concatenate(movers)] = takers
        loads[:] = profiles.loads(items, parts, len(counts))
