"""What each split's scalers and imputers do to the columns, without fitting them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._data import BoolArray, FloatArray, IntArray


class Scaler(NamedTuple):
    """How some columns are scaled, by statistics of the unweighted train rows.

    Attributes
    ----------
    by_mean : bool
        Whether the mean is subtracted.
    by_std, by_range, by_max_abs : bool
        What the columns are divided by; at most one is true. With ``by_range`` they
        are mapped onto the interval from ``start`` to ``start + width``.
    rounds_at_origin : bool
        Whether values are rounded at their size before the shift, not only after it.
    has_rounded_fill : bool
        Whether gaps hold a mean, whose last digits depend on the order of summing.
    """

    by_mean: bool = False
    by_std: bool = False
    by_range: bool = False
    by_max_abs: bool = False
    start: float = 0.0
    width: float = 1.0
    rounds_at_origin: bool = False
    has_rounded_fill: bool = False


class Scaling:
    """The fields of ``Scaler`` as arrays of shape (n_columns,), or (1,) if alike.

    In a split, the model sees ``(X - origins) / scales``.
    """

    def __init__(
        self, scalers: Sequence[Scaler] = (Scaler(),), widths: Sequence[int] = ()
    ) -> None:
        fields = np.array(scalers, dtype=float)
        fields = fields[:1] if len(set(scalers)) == 1 else fields.repeat(widths, axis=0)
        self.by_mean, self.by_std, self.by_range, self.by_max_abs = fields.T[:4] > 0
        self.start, self.width = fields.T[4:6]
        self.rounds_at_origin, has_rounded_fill = fields.T[6:] > 0
        self.has_rounded_fill = bool(has_rounded_fill.any())
        self.by_extremes = self.by_range | self.by_max_abs
        self.rescales = bool((self.by_std | self.by_extremes).any())
        self.shifts = bool((self.by_mean | self.by_range).any())

    @property
    def is_identity(self) -> bool:
        return not (self.rescales or self.shifts or self.has_rounded_fill)

    @cached_property
    def is_centred(self) -> BoolArray:
        """Tell the columns whose distance from zero costs a refit no digits."""
        return self.by_mean & ~self.rounds_at_origin

    def spreads(self, low: FloatArray, high: FloatArray) -> FloatArray:
        """Return the range or the largest size, whichever a column is scaled by."""
        return np.where(self.by_range, high - low, np.maximum(-low, high))

    def origins(
        self, mean: FloatArray, low: FloatArray | float, scales: FloatArray
    ) -> FloatArray:
        return np.where(self.by_range, low - self.start * scales, self.by_mean * mean)


@dataclass(frozen=True)
class Fills:
    """How imputed values move when one row is left out.

    ``X`` is filled from all rows. Without row ``i``, the gaps of column ``columns[j]``
    hold ``changes[i, j]`` more. So any linear function of a fold's rows follows from
    that of ``X`` and the flags in ``gaps``.

    Attributes
    ----------
    columns : ndarray of shape (n_filled,)
    gaps : ndarray of shape (n_rows, n_filled)
        1.0 where a value was missing, else 0.0.
    changes : ndarray of shape (n_rows, n_filled)
    """

    columns: IntArray
    gaps: FloatArray
    changes: FloatArray

    def apply(self, values: FloatArray, rows: IntArray, axis: int = -1) -> FloatArray:
        """Turn values for the columns and then the flags into a fold's own.

        The first axis of ``values`` has an entry for each of the ``rows`` left out.
        """
        values = np.moveaxis(values, axis, -1)
        filled = values[..., : -len(self.columns)].copy()
        changes = np.expand_dims(self.changes[rows], tuple(range(1, values.ndim - 1)))
        filled[..., self.columns] += values[..., -len(self.columns) :] * changes
        return np.moveaxis(filled, -1, axis)
