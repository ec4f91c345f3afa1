"""Quadratic discriminants: rows leave the mean and the scatter of their own class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from .._batches import Classes, Columns, batches, leaving_out, require_saving
from .._moments import SMALL_TABLE
from .._scores import Scores, by_log_odds, fixed_priors, is_sequence_or_none
from ..family import Answer, Family, NotCovered, Task, is_flag, is_non_negative, one_of
from . import by_fold, leave_one_out
from .spread import Problem


def _solve(models: Sequence[Any], task: Task) -> list[Answer]:
    require_saving(task, len(models))
    if np.bincount(task.y).min() <= task.X.shape[1]:
        raise NotCovered("a class has too few rows to estimate its covariance")
    n_scores = len(task.folds.test_rows) * task.n_classes
    if task.X.size > SMALL_TABLE and n_scores > 20 * task.folds.train_sizes.sum():
        raise NotCovered("scoring so many classes costs more than the fits")
    columns = Columns(task)
    classes = Classes.of(columns.centred, task)
    members = (classes.residuals[task.y == label] for label in range(task.n_classes))
    shared = task, columns, classes, [rows.T @ rows for rows in members]
    priors, tol = fixed_priors(models[0].priors, task), models[0].tol
    return [
        _answer(Problem(*shared, priors, float(model.reg_param), tol))
        for model in models
    ]


def _answer(problem: Problem) -> Answer:
    task, n_columns = problem.task, len(problem.columns.mean)
    scores, per_split = (
        Scores(task, by_log_odds),
        n_columns**2 + problem.classes.means.size,
    )
    pending = batches(task.folds, per_split, n_columns + task.n_classes)
    if task.folds.is_leave_one_out:
        leave_one_out.score(problem, scores)
        # Only the series that follows a scaler can be bettered by a factorisation.
        has_series = task.scaler.with_std and problem.ridge > 0
        pending = leaving_out(np.flatnonzero(scores.unsure() & has_series), per_split)
    for batch in pending:
        by_fold.score(problem, batch, scores)
    return scores.answer()


FAMILY = Family(
    "quadratic discriminant",
    {
        QuadraticDiscriminantAnalysis: {
            "covariance_estimator": one_of(None),
            "priors": is_sequence_or_none,
            "reg_param": lambda value: is_non_negative(value) and value <= 1,
            "shrinkage": one_of(None),
            "solver": one_of("svd"),
            "store_covariance": is_flag,
            "tol": is_non_negative,
        }
    },
    _solve,
    varying=("reg_param",),
)
