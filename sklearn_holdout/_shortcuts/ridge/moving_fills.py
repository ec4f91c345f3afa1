"""Leave-one-out behind imputers, whose values move with every row that leaves.

The cross-products of the columns and of the flags of their gaps lose one row each.
Those of the fold's own columns are a linear function of them, and are solved anew.
"""

import numpy as np

from ..._data import FloatArray
from .._batches import batches
from .._columns import CentredColumns
from .._moments import centre
from ..base import NotCovered
from .regression import LeastSquares, mean_squares, narrowness


def predict(
    regression: LeastSquares, alphas: FloatArray
) -> tuple[FloatArray, FloatArray]:
    data, targets, fills = regression.data, regression.targets, regression.data.fills
    assert fills is not None
    if regression.cutoff:
        raise NotCovered("no shortcut for an unpenalised fit on moving values")
    n_rows, width = data.X.shape
    weights, stretch = regression.leaving_factors()
    gaps = centre(fills.gaps, weights)[0] if regression.has_intercept else fills.gaps
    table = np.hstack([regression.columns, gaps])
    gram, products = (table.T * weights) @ table, (targets.T * weights) @ table
    columns, whole = CentredColumns(data), mean_squares(regression.columns, weights)
    values = np.empty((len(alphas), targets.shape[1], n_rows))
    rounding = np.empty((len(alphas), n_rows))
    for batch in batches(data.splits, 2 * len(gram) ** 2, len(gram)):
        rows = batch.rows[:, 0]
        taken = (weights * stretch)[rows, None, None] * table[rows, None]
        scatter = fills.apply(gram - table[rows, :, None] * taken, rows)
        scatter = fills.apply(scatter, rows, axis=1)
        sums = fills.apply(products - targets[rows, :, None] * taken, rows)
        # As seen from the train rows' means.
        tested = fills.apply(table[rows] * stretch[rows, None], rows)
        means = targets[rows] * (1 - stretch[rows, None])
        penalties = columns.squared_scales(batch)
        for k, alpha in enumerate(alphas):
            diagonal = np.einsum("sjj->sj", scatter) + alpha * penalties
            roots = np.sqrt(diagonal)[:, None]
            # With a diagonal of ones, the condition number governs the accuracy.
            unit = scatter / roots / roots.mT
            np.einsum("sjj->sj", unit)[:] = 1
            inverse = np.linalg.inv(unit)
            coefficients = sums / roots @ inverse / roots
            predicted = np.vecdot(coefficients, tested[:, None]) + means
            values[k, :, batch.span] = predicted.T
            condition = width * np.linalg.norm(inverse, 1, axis=(1, 2))
            condition += regression.offset_rounding(coefficients)
            loss = narrowness(whole, diagonal / weights.sum()) * stretch[rows]
            rounding[k, batch.span] = condition * loss
    return values, rounding
