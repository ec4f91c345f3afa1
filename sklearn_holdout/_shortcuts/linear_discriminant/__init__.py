"""Linear discriminants."""

from collections.abc import Sequence
from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from .._batches import require_saving
from .._scores import Scores, is_sequence_or_none
from ..family import (
    Answer,
    Family,
    NotCovered,
    Task,
    anything,
    is_flag,
    is_non_negative,
    is_positive,
    one_of,
)
from . import shrunk, whitened


def _solve(models: Sequence[Any], task: Task) -> list[Answer]:
    require_saving(task, len(models))
    if models[0].solver != "svd":
        if models[0].priors is not None:
            raise NotCovered(f"no shortcut for priors with solver={models[0].solver!r}")
        return shrunk.solve([float(model.shrinkage or 0) for model in models], task)
    # This solver refuses any shrinkage, which is left to real fits to say.
    answer, undecided = whitened.solve(models[0], task), Scores(task).answer()
    return [answer if model.shrinkage is None else undecided for model in models]


FAMILY = Family(
    "linear discriminant",
    {
        LinearDiscriminantAnalysis: {
            "covariance_estimator": one_of(None),
            "n_components": anything,
            "priors": is_sequence_or_none,
            "shrinkage": lambda value: (
                value is None or (is_non_negative(value) and value <= 1)
            ),
            "solver": one_of("svd", "lsqr", "eigen"),
            "store_covariance": is_flag,
            "tol": is_positive,
        }
    },
    _solve,
    varying=("shrinkage",),
)
