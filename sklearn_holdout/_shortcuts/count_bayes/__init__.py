"""Multinomial and Bernoulli naive Bayes: rows leave the counts of their classes."""

from collections.abc import Sequence
from typing import Any

from .._batches import require_saving
from ..base import Shortcut, ShortcutResult, SplitData
from ..checks import Check, is_flag, is_non_negative, is_sequence_or_none, or_none
from . import bernoulli, multinomial


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    require_saving(data, len(models))
    solver = bernoulli if hasattr(models[0], "binarize") else multinomial
    return solver.solve(models, data)


_SHARED: dict[str, Check] = {
    # A fit may raise a smaller one, with a warning.
    "alpha": lambda value: is_non_negative(value) and value >= 1e-10,
    "class_prior": is_sequence_or_none,
    "fit_prior": is_flag,
    "force_alpha": is_flag,
}

SHORTCUT = Shortcut(
    "naive Bayes on counts",
    {
        "BernoulliNB": {
            **_SHARED,
            "binarize": or_none(is_non_negative),
        },
        "MultinomialNB": _SHARED,
    },
    _solve,
    varying=("alpha",),
    accepts_sparse=True,
    ignores_sparsity=True,
    accepts_weights=True,
)
