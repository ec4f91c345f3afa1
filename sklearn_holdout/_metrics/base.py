"""A metric is a function of sums over rows.

Sums add up and can be taken apart. So one pass gives every fold's value, adding the
folds gives the pooled value, and subtracting a group gives its jackknife value.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data import BoolArray, FloatArray, IntArray
from .._inference import Design

_LONG_RUN = 1000


@dataclass(frozen=True)
class Outputs:
    """One model's outputs beside the truth, cut into segments such as folds.

    ``segments`` ascend. Labels are positions in the sorted classes. Scores have a
    column per class, or are 1-d for the second of two classes.
    """

    truth: np.ndarray
    output: np.ndarray
    segments: IntArray
    n_segments: int
    weights: FloatArray | None = None
    n_classes: int = 0
    positive: int = 1
    costs: FloatArray | None = None

    @classmethod
    def of(
        cls, design: Design, truth: np.ndarray, output: np.ndarray, **task: Any
    ) -> "Outputs":
        """Cut a model's held-out outputs, and the truth for each, into segments."""
        n_segments = len(design.repeat_of_segment)
        return cls(truth, output, design.segments, n_segments, design.weights, **task)

    def long_runs(self) -> IntArray | None:
        """Return the segments' bounds, if they are long enough to treat as slices."""
        if len(self.segments) <= _LONG_RUN * self.n_segments:
            return None
        return self.segments.searchsorted(np.arange(self.n_segments + 1))

    def total(self, terms: np.ndarray | None = None) -> FloatArray:
        """Sum the weighted terms, or just the weights, over each segment."""
        if self.weights is not None:
            terms = self.weights if terms is None else terms * self.weights
        if (bounds := self.long_runs()) is not None:
            sizes = np.diff(bounds)
            if terms is None:
                return sizes.astype(np.float64)
            if sizes.all():
                return np.add.reduceat(terms, bounds[:-1], dtype=np.float64)
        sums = np.bincount(self.segments, terms, minlength=self.n_segments)
        return sums.astype(np.float64, copy=False)


@dataclass(frozen=True)
class Metric(ABC):
    """A named metric, in its natural sign."""

    name: str
    greater_is_better: bool

    @abstractmethod
    def tally(self, outputs: Outputs) -> FloatArray:
        """Return the sums, with a leading axis of segments."""

    @abstractmethod
    def value(self, tally: FloatArray) -> FloatArray:
        """Turn sums, with any leading axes, into values."""

    def is_regular(self, tally: FloatArray) -> BoolArray:
        """Tell where scikit-learn gives that very value, with no warning or error."""
        return np.isfinite(self.value(tally))


def ratio(above: FloatArray, below: FloatArray, otherwise: float) -> FloatArray:
    """Divide, giving ``otherwise`` where the divisor is not positive."""
    result = np.full(np.broadcast(above, below).shape, otherwise, dtype=np.float64)
    return np.divide(above, below, out=result, where=below > 0)
