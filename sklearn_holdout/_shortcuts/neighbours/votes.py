"""The neighbours' votes or mean, and whether ties or rounding could change them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..._data import BoolArray, FloatArray, IntArray
from .._moments import EPSILON
from ..base import TOLERANCE, SplitData
from .neighbourhoods import Neighbourhoods


class _Weights(NamedTuple):
    """Each neighbour's weight, and bounds on the one that a refit gives it."""

    values: FloatArray
    least: FloatArray
    most: FloatArray


class NeighbourVotes:
    """Arrays have a row for each rank of neighbour and a column for each tested row."""

    def __init__(self, near: Neighbourhoods, data: SplitData) -> None:
        self._near, self._data = near, data
        self._y = data.y[near.rows]
        self._n_certain = _count_certain(near, self._y)
        self._is_unknown = np.isnan(near.least[0] + near.most[0])

    def count(
        self, k: int, by_distance: bool
    ) -> tuple[dict[str, np.ndarray], BoolArray]:
        """Return the responses of ``k`` neighbours, and which of them are unsure."""
        data, y = self._data, self._y[:k]
        weights = self._by_distance if by_distance else self._uniform
        # The share of the weight that a refit may place elsewhere.
        doubt = (self._n_certain[k - 1] < k).astype(float)
        if by_distance:
            total = weights.values[:k].sum(axis=0)
            doubt *= weights.most[k - 1] > 0
            doubt += (weights.most[:k] - weights.least[:k]).sum(axis=0) / total
        doubt[self._is_unknown] = np.nan
        if not data.n_classes:
            means = np.average(y, 0, weights.values[:k] if by_distance else None)
            error = (2 * doubt + k * EPSILON) * np.abs(y).max(axis=0)
            scale = np.abs(means).max(where=doubt < 1, initial=0.0)
            # The error is 0 for targets of 0, whatever those of tied neighbours are.
            return {"predict": means}, ~((error <= TOLERANCE * scale) & (doubt < 1))
        votes = self._tally(y, weights.values[:k])
        # Like scikit-learn, give a tied vote to the first class.
        labels = votes.argmax(axis=1)
        responses: dict[str, np.ndarray] = {"predict": labels}
        unsure = doubt != 0
        if "predict" in data.methods and len(close := np.flatnonzero(doubt > 0)):
            unsure[close] = self._may_lose(labels[close], close, k, weights)
        if "predict_proba" in data.all_methods:
            responses["predict_proba"] = votes / votes.sum(axis=1, keepdims=True)
        if "predict_proba" in data.methods:
            unsure &= "predict" in data.methods
            unsure |= ~(doubt <= TOLERANCE / data.n_classes)
        return responses, unsure

    @cached_property
    def _uniform(self) -> _Weights:
        ones = np.ones(self._y.shape)
        return _Weights(ones, ones, ones)

    @cached_property
    def _by_distance(self) -> _Weights:
        _, distances, least, most = self._near
        # If some neighbours are at no distance, only they count, and equally.
        is_equal = distances == 0
        has_equal, stays_equal = is_equal[0], most[0] == 0
        return _Weights(
            np.where(has_equal, is_equal, 1 / distances),
            np.where(stays_equal, is_equal, 1 / most),
            np.where(
                stays_equal & (is_equal | (least[:-1] > 0)), is_equal, 1 / least[:-1]
            ),
        )

    def _tally(self, y: IntArray, weights: FloatArray) -> FloatArray:
        n_tested, n_classes = y.shape[1], self._data.n_classes
        cells = y + np.arange(0, n_tested * n_classes, n_classes)
        votes = np.bincount(cells.ravel(), weights.ravel(), n_tested * n_classes)
        return votes.reshape(n_tested, n_classes).astype(float, copy=False)

    def _may_lose(
        self, labels: IntArray, tested: IntArray, k: int, weights: _Weights
    ) -> BoolArray:
        """Give each label its fewest votes, and every rival its most."""
        y = self._y[:k, tested]
        least, most = weights.least[:k, tested], weights.most[:k, tested]
        is_certain = np.arange(k)[:, None] < self._n_certain[k - 1, tested]
        votes = self._tally(y, np.where(is_certain, most, 0))
        votes += most.sum(axis=0, where=~is_certain)[:, None]
        own = least.sum(axis=0, where=is_certain & (y == labels))
        votes[np.arange(len(labels)), labels] = own
        return (votes.argmax(axis=1) != labels) | (own == 0)


def _count_certain(near: Neighbourhoods, y: np.ndarray) -> IntArray:
    """Count, for each k, how many of the first k targets every refit would use.

    Where k cuts a run of tied neighbours, any of them may be taken. That is harmless
    only if the whole run is listed and has one target.
    """
    ranks = np.arange(1, len(y) + 1)[:, None]
    ends_run = near.most < near.least[1:]
    n_before = np.maximum.accumulate(np.where(ends_run, ranks, 0), axis=0)
    # A break is a change of target within a run, or a run that outlasts the list.
    breaks = ~ends_run
    breaks[:-1] &= y[:-1] != y[1:]
    last_break = np.maximum.accumulate(np.where(breaks, ranks, 0), axis=0)
    next_event = np.where(
        breaks, 2 * ranks + 1, np.where(ends_run, 2 * ranks, 2 * len(y) + 2)
    )
    break_is_next = np.minimum.accumulate(next_event[::-1], axis=0)[::-1] % 2 == 1
    return np.where((last_break > n_before) | break_is_next, n_before, ranks)
