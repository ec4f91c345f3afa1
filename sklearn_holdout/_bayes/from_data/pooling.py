"""Stacking: the models' held-out predictions become one probability for each class."""

from collections.abc import Sequence

import numpy as np

from ..._data import FloatArray, IntArray
from .label_noise import fit_noisy_softmax, noisy_softmax

# Rows times classes: ample for a few weights.
_MOST_CELLS = 100_000
_LEAST_ROWS = 2_000
# Draws the weights towards a plain average, which matters on few rows.
_PENALTY = 2.0


def pool_predictions(
    predictions: Sequence[FloatArray],
    labels: Sequence[IntArray],
    rng: np.random.RandomState,
) -> FloatArray:
    """Pool each split's log-probabilities, of shape (n_models, n_classes, n_test_rows).

    This is a logarithmic opinion pool with label noise. Its weights for each split are
    fitted on the others. The result is (n_rows, n_classes), one split after another.
    """
    n_rows = max(_LEAST_ROWS, _MOST_CELLS // predictions[0].shape[1])
    samples = [rng.permutation(len(y))[: n_rows // (len(labels) - 1)] for y in labels]
    pooled = []
    for index, own in enumerate(predictions):
        others = [other for other in range(len(labels)) if other != index]
        seen = np.dstack([predictions[i][..., samples[i]] for i in others])
        y = np.concatenate([labels[i][samples[i]] for i in others])
        weights, noise = _fit(seen.astype(float, "C"), y)
        pooled.append(noisy_softmax(_scores(weights, own), noise).T)
    return np.vstack(pooled)


def _scores(weights: FloatArray, predictions: FloatArray) -> FloatArray:
    by_model, offsets = np.split(weights, [len(predictions)])
    return np.tensordot(by_model, predictions, axes=1) + offsets[:, None]


def _fit(predictions: FloatArray, y: IntArray) -> tuple[FloatArray, float]:
    """Fit a weight for each model, none negative, and an offset for each class."""
    sizes = predictions.shape[:2]
    return fit_noisy_softmax(
        lambda weights: _scores(weights, predictions),
        lambda residuals: np.append(
            np.tensordot(predictions, residuals), residuals.sum(1)
        ),
        y,
        centre=np.repeat([1 / len(predictions), 0], sizes),
        penalty=_PENALTY,
        least=np.repeat([0, -np.inf], sizes),
    )
