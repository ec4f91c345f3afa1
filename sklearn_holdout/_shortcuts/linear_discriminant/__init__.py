"""Linear discriminants."""

from collections.abc import Sequence
from typing import Any

from .._batches import require_saving
from .._scores import ClassScores
from ..base import NotCovered, Shortcut, ShortcutResult, SplitData
from ..checks import (
    anything,
    is_flag,
    is_positive,
    is_sequence_or_none,
    is_share,
    one_of,
    or_none,
)
from . import shrunk, whitened


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    require_saving(data, len(models))
    if models[0].solver != "svd":
        if models[0].priors is not None:
            raise NotCovered(f"no shortcut for priors with solver={models[0].solver!r}")
        return shrunk.solve([float(model.shrinkage or 0) for model in models], data)
    # This solver refuses any shrinkage, which is left to real fits to say.
    result, undecided = whitened.solve(models[0], data), ClassScores(data).result()
    return [result if model.shrinkage is None else undecided for model in models]


SHORTCUT = Shortcut(
    "linear discriminant",
    {
        "LinearDiscriminantAnalysis": {
            "covariance_estimator": one_of(None),
            "n_components": anything,
            "priors": is_sequence_or_none,
            "shrinkage": or_none(is_share),
            "solver": one_of("svd", "lsqr", "eigen"),
            "store_covariance": is_flag,
            "tol": is_positive,
        }
    },
    _solve,
    varying=("shrinkage",),
    accepts_fills=True,
    permutations="linear",
)
