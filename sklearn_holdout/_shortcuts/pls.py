"""Partial least squares finds its components one by one, so smaller models are nested.

A prediction is the sum of each component's score times its effect on the targets.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_array

from .base import NestedModels, NotCovered, anything, is_count

# Up to this condition number, rounding moves a prediction by 1e-10 of its scale.
_MOST_CONDITION = 1e6


def _read(model: Any, method: str, X: Any, sizes: Sequence[int]) -> Iterator[Any]:
    spreads = np.linalg.norm(model.x_scores_, axis=0)
    condition = np.linalg.cond(model.x_loadings_.T @ model.x_weights_)
    if not condition * spreads.max() < _MOST_CONDITION * spreads.min():
        raise NotCovered("the last components are rounding noise")
    if method != "predict" or check_array(X, dtype=[float, np.float32]).dtype != float:
        raise NotCovered("only predictions in float64 are nested")
    shape = model.predict(X).shape
    scores = np.asarray(model.transform(X)) / spreads
    # The targets' units are only public through inverse_transform.
    _, moved = model.inverse_transform(np.diag(spreads), np.diag(spreads))
    effects = moved - model.intercept_
    for size in sizes:
        yield (scores[:, :size] @ effects[:size] + model.intercept_).reshape(shape)


SHORTCUT = NestedModels(
    "fewer components are read off the most",
    {
        "PLSRegression": {
            # Without a copy, predicting centres the rows in place.
            "copy": lambda value: value is True,
            "n_components": is_count,
            **dict.fromkeys(["max_iter", "scale", "tol"], anything),
        }
    },
    _read,
    varying=("n_components",),
)
