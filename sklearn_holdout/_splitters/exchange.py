"""Improving a placement by the best swap or move of items, again and again."""

import numpy as np

from .._data import FloatArray, IntArray
from .goal import Goal, Ledger
from .placement import FEW_ITEMS, Placement
from .profiles import Profiles
from .rows import Stream
from .samples import draw_samples

_MOST_STEPS = 200
# Only this many parts, the lightest, are offered an item for nothing in return.
_MOST_OPEN_PARTS = 32


def improve(
    placement: Placement, profiles: Profiles, goal: Goal, rng: Stream
) -> Ledger:
    """Change the placement's parts and loads while that brings the goal nearer."""
    items, kinds, parts, loads = placement
    targets = np.rint(goal.sizes[:, None] * profiles.totals / profiles.sizes.sum())
    ledger = Ledger(goal, loads, targets, profiles.units, profiles.is_class)
    if kinds[-1] == 0 or ledger.is_met():
        return ledger
    for sample in draw_samples(placement, profiles, ledger):
        # The first of equally good swaps is taken: let it not always be the same one.
        chosen = sample if rng is None else rng.permutation(sample)
        # Of thousands of classes, a sample touches few.
        live, amounts = profiles.live_amounts(items[chosen])
        extract, moved = ledger.extract(live), parts[chosen]
        _exchange(amounts, moved, extract)
        parts[chosen], loads[:, live] = moved, extract.loads
        if ledger.is_met():
            break
    return ledger


def _exchange(amounts: FloatArray, parts: IntArray, ledger: Ledger) -> None:
    """Change the parts of these items by all the exchanges that help."""
    n_items, places = len(parts), parts.copy()
    if ledger.goal.size_slack != 0:
        # A move is a swap with a blank item, one of which stays in each part.
        lightest = (ledger.loads[:, 0] - ledger.targets[:, 0]).argsort(kind="stable")
        places = np.concatenate([parts, lightest[:_MOST_OPEN_PARTS]])
        blanks = np.zeros((len(places) - n_items, amounts.shape[1]))
        amounts = np.concatenate([amounts, blanks])
    half_distances = _half_distances(amounts)
    for _ in range(_MOST_STEPS):
        if swap := ledger.book_best_swap(amounts, places, half_distances):
            one, other = [swap[0]], [swap[1]]
        elif n_items > FEW_ITEMS or ledger.is_within(ledger.goal.near_enough):
            break
        # Single swaps are so few that pairs of items swap too.
        elif pairs := _swap_pairs(amounts, places, ledger):
            one, other = pairs
        else:
            break
        for movers, part in ((one, places[other[0]]), (other, places[one[0]])):
            places[[item for item in movers if item < n_items]] = part
        if ledger.is_met():
            break
    parts[:] = places[:n_items]


def _swap_pairs(
    amounts: FloatArray, parts: IntArray, ledger: Ledger
) -> tuple[list[int], list[int]] | None:
    """Swap two items of one part for two of another; a blank makes that one."""
    first, second = np.triu(parts[:, None] == parts, 1).nonzero()
    if not len(first):
        return None
    pairs = amounts[first] + amounts[second]
    swap = ledger.book_best_swap(pairs, parts[first], _half_distances(pairs))
    if swap is None:
        return None
    one, other = swap
    return [first[one], second[one]], [first[other], second[other]]


def _half_distances(amounts: FloatArray) -> FloatArray:
    """Return a matrix that, plus its transpose, holds the squared distances."""
    products = amounts @ amounts.T
    return products.diagonal() - products
