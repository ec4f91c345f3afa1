"""The points of a discrete distribution, listed."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..._data import BoolArray, FloatArray, IntArray

# The most numbers, rows times columns, in one list of points.
MOST_LISTED = 2**22
# The most probabilities, points times lists, that are merged.
_MOST_MERGED = 2**26
# A list of points is complete if the rest has less probability than this.
NEGLIGIBLE = 1e-13


class Atoms(NamedTuple):
    """The possible rows of one discrete distribution, or of several."""

    points: FloatArray  # (n_points, n_features), all distinct
    probabilities: FloatArray  # (n_points,), or (n_distributions, n_points)


def is_same_value(one: FloatArray, other: FloatArray) -> BoolArray:
    """Compare discrete values up to the rounding of a shift, as in 0.1 + 0.2."""
    return abs(one - other) <= np.minimum(1e-12 * abs(one), 1e-3)


def merge_atoms(lists: Iterable[Atoms | None]) -> Atoms | None:
    """Put several distributions on the union of their points, if memory allows."""
    supports: list[FloatArray] = []
    listed: list[FloatArray] = []
    n_listed = 0
    for atoms in lists:
        if atoms is None or (n_listed := n_listed + len(atoms.points)) > _MOST_MERGED:
            return None
        # Lists mostly have the same points, of which one copy is then enough.
        is_same = supports and np.array_equal(atoms.points, supports[0])
        supports.append(supports[0] if is_same else atoms.points)
        listed.append(atoms.probabilities)
    if all(points is supports[0] for points in supports):
        return Atoms(supports[0], np.stack(listed))
    if n_listed * supports[0].shape[1] > _MOST_MERGED:
        return None
    points = np.concatenate(supports)
    for column in np.flatnonzero((points != points.round()).any(axis=0)):
        points[:, column] = _unify(points[:, column])
    order = np.lexsort(points.T)
    points = points[order]
    is_new = np.append(True, (points[1:] != points[:-1]).any(axis=1))
    if len(listed) * is_new.sum() > _MOST_MERGED:
        return None
    owners = np.repeat(np.arange(len(listed)), list(map(len, listed)))[order]
    merged = np.zeros((len(listed), is_new.sum()))
    np.add.at(merged, (owners, is_new.cumsum() - 1), np.concatenate(listed)[order])
    return Atoms(points[is_new], merged)


def _unify(column: FloatArray) -> FloatArray:
    values, positions = np.unique(column, return_inverse=True)
    is_new = np.append(True, ~is_same_value(values[1:], values[:-1]))
    return values[is_new][is_new.cumsum() - 1][positions]


def multiply_atoms(lists: Sequence[Atoms | None]) -> Atoms | None:
    """Return the joint points of independent columns, if they are few enough."""
    known = [atoms for atoms in lists if atoms is not None]
    sizes = [len(atoms.points) for atoms in known]
    n_columns = sum(atoms.points.shape[1] for atoms in known)
    if len(known) < len(lists) or math.prod(sizes) * n_columns > MOST_LISTED:
        return None
    joint, columns = np.ones(1), []
    for index, atoms in enumerate(known):
        runs = np.repeat(atoms.points.T, math.prod(sizes[index + 1 :]), axis=1)
        columns.append(np.tile(runs, len(joint)))
        joint = np.outer(joint, atoms.probabilities).ravel()
    return Atoms(np.concatenate(columns).T, joint)


def n_count_vectors(total: int, n_bins: int) -> int:
    """Count the ways to spread ``total`` items over the bins."""
    return math.comb(total + n_bins - 1, total)


def count_vectors(total: int, n_bins: int) -> IntArray:
    """List the ways to spread ``total`` items over the bins, one way per row."""
    counts = np.empty((1, 0), dtype=np.intp)
    left = np.array([total])
    for _ in range(n_bins - 1):
        parents = np.repeat(np.arange(len(left)), left + 1)
        taken = np.arange(len(parents)) - np.searchsorted(parents, parents)
        counts = np.column_stack([counts[parents], taken])
        left = left[parents] - taken
    return np.column_stack([counts, left])
