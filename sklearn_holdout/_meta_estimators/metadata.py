"""What is known of each row, beside ``X`` and ``y``."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._data import FloatArray, IntArray, Labels, count_rows, encode_labels, take_rows


@dataclass(frozen=True, eq=False)
class RowMetadata:
    """The groups, times and weights that a model's parts are to follow.

    Attributes
    ----------
    groups : array-like of shape (n_samples,) or None
        Inner folds keep each group whole.
    times : array-like of shape (n_samples,) or None
        Inner folds train on the past.
    weights : ndarray of shape (n_samples,) or None
        The final models are fitted with them, and inner searches score with them.
    is_inferred : bool
        Whether the groups or times were found in the data, not given by the user. An
        inner splitter that ignores them is then left alone, instead of refused.
    label_end : array-like of shape (n_samples,) or None
        Inner folds train only on labels that end before their test rows' times.
    """

    groups: Any = None
    times: Any = None
    weights: FloatArray | None = None
    is_inferred: bool = False
    label_end: Any = None

    @property
    def has_design(self) -> bool:
        return self.groups is not None or self.times is not None

    @cached_property
    def positions(self) -> IntArray:
        """The numbers 0 to n_samples - 1, which tell a part the rows that it got."""
        columns = (self.groups, self.times, self.weights)
        return np.arange(next(count_rows(c) for c in columns if c is not None))

    @cached_property
    def group_labels(self) -> Labels:
        return encode_labels(self.groups, "groups")

    def take(self, rows: IntArray) -> Self:
        """Return the metadata of these rows."""
        return replace(
            self,
            groups=take_rows(self.groups, rows),
            times=take_rows(self.times, rows),
            weights=take_rows(self.weights, rows),
            label_end=take_rows(self.label_end, rows),
        )
