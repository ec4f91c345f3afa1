"""Multinomial and Bernoulli naive Bayes: rows leave the counts of their classes."""

from collections.abc import Sequence
from typing import Any

from sklearn.naive_bayes import BernoulliNB, MultinomialNB

from .._batches import require_saving
from .._scores import is_sequence_or_none
from ..family import Answer, Family, Rule, Task, is_flag, is_non_negative
from . import bernoulli, multinomial


def _solve(models: Sequence[Any], task: Task) -> list[Answer]:
    require_saving(task, len(models))
    solver = bernoulli if type(models[0]) is BernoulliNB else multinomial
    return solver.solve(models, task)


_SHARED: dict[str, Rule] = {
    # A fit may raise a smaller one, with a warning.
    "alpha": lambda value: is_non_negative(value) and value >= 1e-10,
    "class_prior": is_sequence_or_none,
    "fit_prior": is_flag,
    "force_alpha": is_flag,
}

FAMILY = Family(
    "naive Bayes on counts",
    {
        BernoulliNB: {
            **_SHARED,
            "binarize": lambda value: value is None or is_non_negative(value),
        },
        MultinomialNB: _SHARED,
    },
    _solve,
    varying=("alpha",),
    accepts_sparse=True,
    accepts_weights=True,
)
