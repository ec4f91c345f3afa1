"""Each class's hits, true rows and predicted rows, of which many metrics are made."""

import numpy as np

from .._data import FloatArray
from .._inference import Design
from .outputs import Outputs


def confusion_counts(outputs: Outputs) -> FloatArray:
    """Return hits, true and predicted rows: shape (3, n_segments, n_classes)."""
    first_cell = outputs.segments * np.intp(outputs.n_classes)
    n_cells = outputs.n_segments * outputs.n_classes
    true_cell, right = first_cell + outputs.truth, outputs.output == outputs.truth
    weights = outputs.weights
    counts = [
        np.bincount(true_cell, right if weights is None else right * weights, n_cells),
        np.bincount(true_cell, weights, n_cells),
        np.bincount(first_cell + outputs.output, weights, n_cells),
    ]
    return np.array(counts, dtype=np.float64).reshape(3, outputs.n_segments, -1)


def chain_rule(slopes: FloatArray, outputs: Outputs, design: Design) -> FloatArray:
    """Turn derivatives by the counts, shape (3, n_repeats, n_classes), into rows'."""
    by_hit, by_true, by_predicted = slopes.reshape(3, -1)
    true, predicted = outputs.truth, outputs.output
    is_right = true == predicted
    if design.n_repeats > 1:
        first = design.repeats * outputs.n_classes
        true, predicted = true + first, predicted + first
    return by_hit[true] * is_right + by_true[true] + by_predicted[predicted]
