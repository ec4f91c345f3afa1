"""Local search: making the best swap or move of items, until none helps."""

import numpy as np

from ..._data import FloatArray, IntArray
from ..codes import Stream
from .greedy import FEW_ITEMS, Assignment
from .objective import BalanceObjective, PartLoads
from .subsets import draw_subsets

_MOST_STEPS = 200
# Only this many parts, the lightest, are offered an item for nothing in return.
_MOST_OPEN_PARTS = 32


def improve(
    assignment: Assignment, objective: BalanceObjective, rng: Stream
) -> PartLoads:
    """Change the assignment's parts and loads while that improves the objective."""
    (items, kinds, parts, loads), table = assignment, objective.table
    targets = np.rint(objective.sizes[:, None] * table.totals / table.sizes.sum())
    state = PartLoads(objective, loads, targets, table.scales, table.is_class)
    if kinds[-1] == 0 or state.is_met():
        return state
    for subset in draw_subsets(assignment, state):
        # The first of equally good swaps is taken: let it not always be the same one.
        chosen = subset if rng is None else rng.permutation(subset)
        # Of thousands of classes, a subset touches few.
        touched, vectors = table.touched_vectors(items[chosen])
        restricted, moved = state.restrict(touched), parts[chosen]
        _exchange(vectors, moved, restricted)
        parts[chosen], loads[:, touched] = moved, restricted.loads
        if state.is_met():
            break
    return state


def _exchange(vectors: FloatArray, parts: IntArray, state: PartLoads) -> None:
    """Change the parts of these items by all the exchanges that help."""
    n_items, places = len(parts), parts.copy()
    if state.objective.size_slack != 0:
        # A move is a swap with a blank item, one of which stays in each part.
        lightest = (state.loads[:, 0] - state.targets[:, 0]).argsort(kind="stable")
        places = np.concatenate([parts, lightest[:_MOST_OPEN_PARTS]])
        blanks = np.zeros((len(places) - n_items, vectors.shape[1]))
        vectors = np.concatenate([vectors, blanks])
    half_distances = _half_distances(vectors)
    for _ in range(_MOST_STEPS):
        if swap := state.apply_best_swap(vectors, places, half_distances):
            one, other = [swap[0]], [swap[1]]
        elif n_items > FEW_ITEMS or state.is_within(state.objective.tolerance):
            break
        # Single swaps are so few that pairs of items swap too.
        elif pairs := _swap_pairs(vectors, places, state):
            one, other = pairs
        else:
            break
        for movers, part in ((one, places[other[0]]), (other, places[one[0]])):
            places[[item for item in movers if item < n_items]] = part
        if state.is_met():
            break
    parts[:] = places[:n_items]


def _swap_pairs(
    vectors: FloatArray, parts: IntArray, state: PartLoads
) -> tuple[list[int], list[int]] | None:
    """Swap two items of one part for two of another; a blank makes that one."""
    first, second = np.triu(parts[:, None] == parts, 1).nonzero()
    if not len(first):
        return None
    pairs = vectors[first] + vectors[second]
    swap = state.apply_best_swap(pairs, parts[first], _half_distances(pairs))
    if swap is None:
        return None
    one, other = swap
    return [first[one], second[one]], [first[other], second[other]]


def _half_distances(vectors: FloatArray) -> FloatArray:
    """Return a matrix that, plus its transpose, holds the squared distances."""
    products = vectors @ vectors.T
    return products.diagonal() - products
