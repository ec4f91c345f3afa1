"""Means over rows of how well the classes' probabilities or scores fit the truth."""

from typing import Any

import numpy as np

from ..._data import FloatArray
from ..._inference import Bounded
from ..metric import CLASSES, PROBABILITIES, SCORES
from ..outputs import Outputs
from ..row_mean import RowMean


class _LeftToScikitLearn(RowMean):
    """scikit-learn refuses or warns of some labels, so it has the last word.

    That is but for test sets of one row, which it cannot score.
    """

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        if outputs.n_segments == len(outputs.truth):
            return self.by_segment(outputs)
        return np.full(outputs.n_segments, np.nan)


def _log_loss(outputs: Outputs) -> np.ndarray:
    truth, output = outputs.truth, outputs.output
    if outputs.n_classes == 2:
        # scikit-learn's scorer keeps one column, which matters near 0 and 1.
        given = np.where(truth == 1, output[:, 1], 1 - output[:, 1])
    else:
        given = output[np.arange(len(truth)), truth]
    tiny = np.finfo(output.dtype).eps
    return -np.log(np.clip(given, tiny, 1 - tiny))


def _brier(outputs: Outputs) -> np.ndarray:
    if outputs.n_classes == 2:
        return (outputs.output[:, 1] - outputs.truth) ** 2
    gaps = outputs.output - (outputs.truth[:, None] == np.arange(outputs.n_classes))
    return np.einsum("ij,ij->i", gaps, gaps)


def _range_of_brier(outputs: Outputs) -> Bounded:
    return Bounded(0.0, 1.0 if outputs.n_classes == 2 else 2.0)


def _is_in_top_two(outputs: Outputs) -> np.ndarray:
    if outputs.n_classes == 2:
        return np.ones(len(outputs.truth), dtype=bool)
    top_two = np.argsort(outputs.output, axis=1, kind="stable")[:, -2:]
    return (top_two == outputs.truth[:, None]).any(axis=1)


_LOSS: dict[str, Any] = {
    "targets": CLASSES,
    "methods": PROBABILITIES,
    "greater_is_better": False,
}
LOG_LOSS = RowMean("log_loss", _log_loss, **_LOSS)
BRIER_SCORE = _LeftToScikitLearn("brier_score", _brier, _range_of_brier, **_LOSS)
METRICS = (
    LOG_LOSS,
    BRIER_SCORE,
    _LeftToScikitLearn(
        "top_k_accuracy", _is_in_top_two, targets=CLASSES, methods=SCORES
    ),
)
