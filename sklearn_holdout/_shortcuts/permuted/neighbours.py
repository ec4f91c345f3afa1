"""Neighbours do not depend on the target, so one real search serves every one."""

from typing import Any

import numpy as np

from .._moments import choose_labels, splits_with
from ..base import TOLERANCE, NotCovered, ShortcutResult, SplitData
from ..neighbours.search import power_of


class PermutedNeighbours:
    """The neighbours that a fitted model finds for the test rows, ties included."""

    def __init__(self, fitted: Any, tested: Any) -> None:
        if (k := fitted.n_neighbors) >= fitted.n_samples_fit_:
            raise NotCovered("every train row is a neighbour")
        distances, self._rows = fitted.kneighbors(tested)
        # For other distances a classifier may search in a way of its own.
        if power_of(fitted) != 2:
            last, first_out = fitted.kneighbors(tested, k + 1)[0].T[-2:]
            if np.any(last == first_out):
                raise NotCovered("too many neighbours are tied")
        self._weights = np.ones(distances.shape)
        self._is_uniform = fitted.weights != "distance"
        if not self._is_uniform:
            # If some neighbours are at no distance, only they count, and equally.
            is_equal = distances == 0
            self._weights = np.where(is_equal[:, :1], is_equal, 1 / distances)

    def solve(self, targets: np.ndarray, data: SplitData) -> ShortcutResult:
        """``targets`` has shape (n_permutations, n_train)."""
        y = targets.take(self._rows, axis=1).reshape(-1, self._rows.shape[1])
        weights = np.tile(self._weights, (len(targets), 1))
        undecided = np.zeros(len(targets), dtype=bool)
        if not data.n_classes:
            return ShortcutResult({"predict": np.average(y, 1, weights)}, undecided)
        n_cells = len(y) * data.n_classes
        cells = y + np.arange(0, n_cells, data.n_classes)[:, None]
        votes = np.bincount(cells.ravel(), weights.ravel(), n_cells).reshape(len(y), -1)
        shares = votes / votes.sum(axis=1, keepdims=True)
        if not self._is_uniform and "predict" in data.methods:
            undecided = splits_with(choose_labels(shares, TOLERANCE)[1], data.splits)
        responses = {"predict": votes.argmax(axis=1), "predict_proba": shares}
        return ShortcutResult({m: responses[m] for m in data.methods}, undecided)
