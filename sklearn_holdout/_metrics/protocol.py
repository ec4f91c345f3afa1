"""How the engine knows a scorer that needs only predictions."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from .._data import FloatArray, IntArray

RowScores: TypeAlias = Callable[[IntArray, np.ndarray], FloatArray]


@runtime_checkable
class RowScorer(Protocol):
    """A scorer whose score is a weighted mean over rows, greater being better."""

    def prepare_row_scores(self, X: Any, y: Any) -> RowScores | None:
        """Check the whole data set once, and return how to score predictions on it.

        The function returned maps row positions, which may repeat, and the labels
        predicted for them to one score each. None means that the scorer needs a
        fitted estimator after all. An error raised here always reaches the user.
        """
