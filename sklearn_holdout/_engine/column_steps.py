"""The model's input in each fold, from the statistics of blocks of columns."""

from dataclasses import dataclass

import numpy as np

from .._data import BoolArray, IntArray
from .._shortcuts import EPSILON, Fills, Scaling
from .._shortcuts.base import NotCovered
from .blocks import Block, Categories, GapFlags, Numbers
from .split_data import ModelInput

# Columns that a refit keeps sparse are held dense up to this many values.
_MOST_SPARSE_VALUES = 2**22


@dataclass(frozen=True)
class ColumnSteps:
    """A pipeline's steps before its last, as the blocks of columns that they give.

    Attributes
    ----------
    sparse_threshold : float
        The density below which sparse blocks make all the columns sparse.
    must_be_dense : bool
        Whether steps follow the joining of the blocks, which sparse rows would change.
    """

    blocks: list[Block]
    n_rows: int
    sparse_threshold: float = 2.0
    must_be_dense: bool = False

    def __post_init__(self) -> None:
        categories = [block for block in self.blocks if isinstance(block, Categories)]
        if any(block.is_sparse for block in categories):
            width = sum(int(block.codes.max()) + 1 for block in categories)
            most_stored = sum(map(_most_stored, self.blocks))
            is_sparse = most_stored < self.sparse_threshold * self.shape[1]
            if is_sparse and width * self.n_rows > _MOST_SPARSE_VALUES:
                raise NotCovered("no shortcut for so many sparse columns")

    @property
    def shape(self) -> tuple[int, int]:
        """The rows, and the most columns that a fold may have."""
        return self.n_rows, sum(
            int(b.codes.max()) + 1 if isinstance(b, Categories) else _most_stored(b)
            for b in self.blocks
        )

    @property
    def only_scales(self) -> bool:
        """Whether all folds have the same columns, but for their origins and scales."""
        return all(isinstance(b, Numbers) and b.fill is None for b in self.blocks)

    def on_all_rows(self) -> ModelInput:
        rows = np.arange(self.n_rows)
        return self.on_split(rows, rows)

    def on_split(self, train: IntArray, tested: IntArray) -> ModelInput:
        """Fill and encode all rows as a fit on ``train`` would. Scaling is left to do.

        Raise ``NotCovered`` if that fit, or its use on ``tested``, would warn or fail.
        """
        parts = [block.encode(train, tested) for block in self.blocks]
        return self._join(parts, train)

    def leave_one_out(self) -> tuple[ModelInput, BoolArray]:
        """Return the input for all folds at once, and the folds it is not true of."""
        rows = np.arange(self.n_rows)
        parts = [block.encode(rows, rows) for block in self.blocks]
        if abs(self._density(parts, rows) - self.sparse_threshold) < 2 / self.n_rows:
            raise NotCovered("one row decides whether the columns are sparse")
        is_irregular, moving, start = np.zeros(self.n_rows, dtype=bool), [], 0
        for block, part in zip(self.blocks, parts, strict=True):
            irregular, changes = block.leave_one_out()
            is_irregular |= irregular
            if isinstance(block, Numbers) and changes is not None:
                for j in np.flatnonzero(changes.any(axis=0)):
                    moving.append((start + j, block.gaps[:, j], changes[:, j]))
            start += part.shape[1]
        fills = None
        if moving:
            columns, gaps, changes = map(np.array, zip(*moving, strict=True))
            fills = Fills(columns, gaps.T.astype(float), changes.T)
        return self._join(parts, rows)._replace(fills=fills), is_irregular

    def _join(self, parts: list[np.ndarray], train: IntArray) -> ModelInput:
        widths = [part.shape[1] for part in parts]
        if not sum(widths):
            raise NotCovered("the steps give no column")
        X = np.hstack(parts, dtype=float) if len(parts) > 1 else parts[0]
        is_sparse = self._density(parts, train) < self.sparse_threshold
        if is_sparse and self.must_be_dense:
            raise NotCovered("no shortcut for steps on sparse rows")
        numbers = (block for block in self.blocks if isinstance(block, Numbers))
        return ModelInput(
            X.astype(float, copy=False),
            max((block.epsilon for block in numbers), default=EPSILON),
            Scaling([block.scaler for block in self.blocks], widths),
            stands_for_sparse=is_sparse,
        )

    def _density(self, parts: list[np.ndarray], train: IntArray) -> float:
        """Return the share of stored values, as ``ColumnTransformer`` counts them."""
        are_sparse = [isinstance(b, Categories) and b.is_sparse for b in self.blocks]
        if not any(are_sparse):
            return np.inf
        n_stored = sum(
            np.count_nonzero(part[train]) if is_sparse else len(train) * part.shape[1]
            for part, is_sparse in zip(parts, are_sparse, strict=True)
        )
        return n_stored / max(1, len(train) * sum(part.shape[1] for part in parts))


def _most_stored(block: Block) -> int:
    if isinstance(block, Categories):
        return 1
    return block.gaps.shape[1] if isinstance(block, GapFlags) else block.values.shape[1]
