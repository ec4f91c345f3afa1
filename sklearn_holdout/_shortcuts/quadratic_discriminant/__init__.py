"""Quadratic discriminants: rows leave the mean and the scatter of their own class."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._batches import ClassResiduals, batches, leaving_out, require_saving
from .._columns import CentredColumns
from .._moments import SMALL_TABLE
from .._scores import ClassScores, by_log_odds, fixed_priors
from ..base import NotCovered, Shortcut, ShortcutResult, SplitData
from ..checks import is_flag, is_non_negative, is_sequence_or_none, is_share, one_of
from . import by_fold, leave_one_out
from .covariances import QuadraticFit


def _solve(models: Sequence[Any], data: SplitData) -> list[ShortcutResult]:
    require_saving(data, len(models))
    if np.bincount(data.y).min() <= data.X.shape[1]:
        raise NotCovered("a class has too few rows to estimate its covariance")
    n_scores = len(data.splits.test_rows) * data.n_classes
    if data.X.size > SMALL_TABLE and n_scores > 20 * data.splits.train_sizes.sum():
        raise NotCovered("scoring so many classes costs more than the fits")
    columns = CentredColumns(data)
    classes = ClassResiduals.of(columns.centred, data)
    members = (classes.residuals[data.y == label] for label in range(data.n_classes))
    shared = data, columns, classes, [rows.T @ rows for rows in members]
    priors, tol = fixed_priors(models[0].priors, data), models[0].tol
    return [
        _result(QuadraticFit(*shared, priors, float(model.reg_param), tol))
        for model in models
    ]


def _result(fit: QuadraticFit) -> ShortcutResult:
    data, n_columns = fit.data, len(fit.columns.mean)
    scores = ClassScores(data, by_log_odds)
    per_split = n_columns**2 + fit.classes.means.size
    pending = batches(data.splits, per_split, n_columns + data.n_classes)
    if data.splits.is_leave_one_out:
        leave_one_out.score(fit, scores)
        # Only the series that follows a scaler can be bettered by a factorisation.
        has_series = data.scaling.rescales and fit.ridge > 0
        pending = leaving_out(np.flatnonzero(scores.unsure() & has_series), per_split)
    for batch in pending:
        by_fold.score(fit, batch, scores)
    return scores.result()


SHORTCUT = Shortcut(
    "quadratic discriminant",
    {
        "QuadraticDiscriminantAnalysis": {
            "covariance_estimator": one_of(None),
            "priors": is_sequence_or_none,
            "reg_param": is_share,
            "shrinkage": one_of(None),
            "solver": one_of("svd"),
            "store_covariance": is_flag,
            "tol": is_non_negative,
        }
    },
    _solve,
    varying=("reg_param",),
)
