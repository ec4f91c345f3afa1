"""``cross_val_predict``."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.model_selection import cross_val_predict as sklearn_cross_val_predict
from sklearn.preprocessing import LabelEncoder

from .._data import check_choice, take_rows
from .._engine import (
    Candidate,
    HeldOutPredictions,
    SplitResult,
    pad_classes,
    predict_held_out,
)
from .._splitters.splits import Splits
from .arguments import check_estimator_argument, read_arguments
from .nested import arguments_for_scikit_learn, bind_candidates

_METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def cross_val_predict(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    times: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    method: str = "predict",
    engine: str = "auto",
) -> Any:
    """Predict each row by a fit that did not see it, refitting only where needed.

    The arguments and results are those of
    :func:`sklearn.model_selection.cross_val_predict`, with ``times`` and ``engine``
    added.

    Parameters
    ----------
    estimator, X, y, groups
        As in :func:`cross_validate`.
    times : array-like of shape (n_samples,), default=None
        No folds that respect times can predict the earliest rows, so this raises an
        error that points to :func:`evaluate`, which predicts all the others.
    cv : int, splitter or iterable of (train, test), default=None
        Splits that test each row exactly once; by default 5 folds.
    n_jobs, verbose, params, pre_dispatch
        As in :func:`cross_validate`.
    method : {"predict", "predict_proba", "predict_log_proba", "decision_function"}
        What to ask of each fit; by default ``"predict"``.
    engine : {"auto", "refit"}, default="auto"
        ``"refit"`` takes no shortcut.

    Returns
    -------
    ndarray of shape (n_samples,) or (n_samples, n_classes)
        The responses, in the order of the rows, with columns in that of the classes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from sklearn_holdout import LeaveOneOut, cross_val_predict
    >>> X, y = load_iris(return_X_y=True)
    >>> cross_val_predict(RidgeClassifier(), X, y, cv=LeaveOneOut())[[0, 100]]
    array([0, 2])
    """
    check_estimator_argument(estimator)
    check_choice(method, "method", _METHODS)
    has_columns = method != "predict" and y is not None
    arguments = read_arguments(
        "cross_val_predict", estimator, X, y, cv, groups, times, params
    )
    data = arguments.for_engine(engine, True, n_jobs, pre_dispatch)
    splits = arguments.splits
    _check_partition(splits, is_forward=arguments.metadata.times is not None)
    has_several_outputs = has_columns and np.ndim(arguments.y) != 1
    if verbose or has_several_outputs or get_config()["array_api_dispatch"]:
        return sklearn_cross_val_predict(
            **arguments_for_scikit_learn(arguments, estimator, [estimator]),
            n_jobs=n_jobs,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            method=method,
        )
    if has_columns:
        data = replace(data, y=LabelEncoder().fit_transform(data.y))
    ((model, fit_params, _),) = bind_candidates(arguments, [estimator])
    (held_out,) = predict_held_out(data, [Candidate(model, ((method,),), fit_params)])
    place_of_row = np.empty(splits.n_rows, dtype=np.intp)
    place_of_row[splits.test_rows] = np.arange(splits.n_rows)
    n_classes = data.y.max() + 1 if has_columns else 0
    return take_rows(_join(held_out, method, n_classes), place_of_row)


def _check_partition(splits: Splits, *, is_forward: bool) -> None:
    n_tests = np.bincount(splits.test_rows, minlength=splits.n_rows)
    if len(rows := np.flatnonzero(n_tests != 1)):
        why = "Forward folds never test the earliest rows. " if is_forward else ""
        raise ValueError(
            f"cross_val_predict only works for partitions, but cv tests row {rows[0]} "
            f"{n_tests[rows[0]]} times. {why}With the same arguments, "
            "evaluate(...).predictions has each prediction with its row and split."
        )


def _join(held_out: HeldOutPredictions, method: str, n_classes: int) -> Any:
    parts = {
        split: _with_every_class(outcome, method, n_classes)
        for split, outcome in sorted(held_out.outcomes.items())
    }
    if not held_out.shortcut:
        if sparse.issparse(parts[0]):
            return sparse.vstack(list(parts.values()), format="csr")
        return np.concatenate(list(parts.values()))
    joined = held_out.shortcut[method]
    if method == "predict" and held_out.classes is not None:
        joined = held_out.classes[joined]
    for split, part in parts.items():
        joined[held_out.splits.span(split)] = part
    return joined


def _with_every_class(outcome: SplitResult, method: str, n_classes: int) -> Any:
    """Give a class that a fit never saw the lowest response that there is."""
    response = outcome.responses[method]
    if not n_classes or outcome.classes is None or len(outcome.classes) == n_classes:
        return response
    n_seen = len(outcome.classes)
    problem = (
        f"Number of classes in training fold ({n_seen}) does not match total number "
        f"of classes ({n_classes}). Stratify, or merge the classes of one row."
    )
    warnings.warn(problem, RuntimeWarning, stacklevel=5)
    if method == "decision_function" and (
        n_seen <= 2 or response.shape[1:] != (n_seen,)
    ):
        raise ValueError(f"The folds' decision values cannot be aligned. {problem}")
    return pad_classes(response, method, outcome.classes, n_classes)
