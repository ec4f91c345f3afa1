"""Means over rows of whether a label is right, and of what it costs."""

import numpy as np

from ..._data import FloatArray
from ..._inference import Bounded
from ..metric import CLASSES, MULTILABEL
from ..outputs import Outputs
from ..row_mean import RowMean


def _is_right(outputs: Outputs) -> np.ndarray:
    """As in scikit-learn, a row with several labels is right if all of them are."""
    is_right = outputs.output == outputs.truth
    return is_right if is_right.ndim == 1 else is_right.all(axis=1)


def _is_wrong(outputs: Outputs) -> np.ndarray:
    return ~_is_right(outputs)


def _commonest_label_set(truth: np.ndarray, weights: FloatArray) -> np.ndarray:
    packed = np.packbits(truth.astype(bool), axis=1)
    _, first, sets = np.unique(packed, True, True, axis=0)
    return truth[first[np.bincount(sets.ravel(), weights).argmax()]]


def _cost(outputs: Outputs) -> np.ndarray:
    assert outputs.costs is not None
    return outputs.costs[outputs.truth, outputs.output]


def _range_of_costs(outputs: Outputs) -> Bounded:
    assert outputs.costs is not None
    return Bounded(outputs.costs.min(), outputs.costs.max())


METRICS = (
    *(
        RowMean(
            name,
            terms,
            targets=CLASSES + MULTILABEL,
            greater_is_better=terms is _is_right,
            best_constant=_commonest_label_set,
        )
        for name, terms in (("accuracy", _is_right), ("error_rate", _is_wrong))
    ),
    RowMean(
        "cost",
        _cost,
        _range_of_costs,
        targets=CLASSES,
        greater_is_better=False,
        needs_costs=True,
    ),
    # With one label a row, each of these is the accuracy.
    *(
        RowMean(f"{name}_micro", _is_right, targets=CLASSES)
        for name in ("precision", "recall", "f1")
    ),
)
