"""What repeated folds show of how a model changes with its train rows."""

from typing import NamedTuple

import numpy as np

from .._data import FloatArray
from .design import Design


class VarianceComponents(NamedTuple):
    """Parts of a value's variance that come from the model, and not from the rows.

    Attributes
    ----------
    between_models : float
        The variance of the true score between the splits' models.
    interaction : float
        The part of the jackknife variance that comes from a row's faring differently
        under different models. It is 0 for a model that never changes.
    """

    between_models: float
    interaction: float


def variance_components(
    design: Design, deviations: tuple[FloatArray, ...]
) -> VarianceComponents:
    """Estimate the components by the method of moments, on repeated partitions.

    Take out what each row or cluster scores on average. The residuals' squares give
    the interaction, and their moving together within a split gives the other part.
    """
    n_repeats, n_folds = design.n_repeats, design.n_splits // design.n_repeats
    units, splits, by_unit = design.rows, design.segments, deviations[0]
    if design.clusterings:
        clusters, by_unit = design.clusterings[0], deviations[1]
        units, splits = np.empty((2, clusters.n_cells), dtype=np.intp)
        units[clusters.cells] = clusters.codes
        splits[clusters.cells] = design.segments
    residuals = by_unit - np.bincount(units, by_unit)[units] / n_repeats
    by_split = np.bincount(splits, residuals)
    # Taking out a row's mean leaves this share of its noise, and of a model's effect.
    kept = 1 - 1 / n_repeats
    squares = float(residuals @ residuals)
    excess = float(by_split @ by_split) / (1 - 1 / n_folds) - squares
    return VarianceComponents(max(0.0, excess) * n_folds / kept**2, squares / kept)
