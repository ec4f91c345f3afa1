"""``cross_validate`` and ``cross_val_score``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import clone
from sklearn.model_selection import cross_validate as sklearn_cross_validate

from .._data import FloatArray, brief, check_flag
from .._metrics import for_scikit_learn
from .arguments import read_arguments
from .candidate_scores import ONE_NUMBER, CandidateScores, report_failures, score_keys
from .candidates import CandidateScorer, ScoringPlan
from .nested import arguments_for_scikit_learn, is_for_scikit_learn
from .scorers import Scorers


def cross_validate(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    times: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    return_train_score: bool = False,
    return_estimator: bool = False,
    return_indices: bool = False,
    error_score: float | str = np.nan,
    engine: str = "auto",
) -> dict[str, Any]:
    """Score an estimator on each split, refitting only where that is needed.

    The arguments and results are those of
    :func:`sklearn.model_selection.cross_validate`, with ``times`` and ``engine`` added.

    Parameters
    ----------
    estimator : estimator
        The model to fit. It is cloned, never changed.
    X : array-like of shape (n_samples, n_features)
        The data.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs), default=None
        The target.
    groups : array-like of shape (n_samples,), default=None
        Rows that belong together. If ``cv`` is None or a number, the folds keep them
        together; a splitter that ignores them and cuts one is an error. With metadata
        routing on, pass them in ``params``.
    times : array-like of shape (n_samples,), default=None
        Each row's time: dates, ISO 8601 text or numbers. If ``cv`` is None or a number,
        the folds go forward in time; a splitter that trains on the future is an error.
    scoring : str, callable, list, tuple or dict, default=None
        What to measure; by default the estimator's ``score``. If every test fold has
        one row, a named metric must be a mean over rows.
    cv : int, splitter or iterable of (train, test), default=None
        The splits; by default 5 folds, stratified for a classifier.
    n_jobs : int, default=None
        How many workers share the fits.
    verbose : int, default=0
        Above 0, scikit-learn runs and reports each fit, unless test folds are one row.
    params : dict, default=None
        Keywords for ``fit``; with metadata routing on, for whichever party asks.
    pre_dispatch : int or str, default="2*n_jobs"
        How many tasks are queued ahead.
    return_train_score : bool, default=False
        Whether to score the train rows too.
    return_estimator : bool, default=False
        Whether to return each split's fit, which rules shortcuts out.
    return_indices : bool, default=False
        Whether to return each split's rows.
    error_score : float or "raise", default=nan
        The score of a split that fails.
    engine : {"auto", "refit"}, default="auto"
        ``"refit"`` takes no shortcut.

    Returns
    -------
    dict
        Arrays of shape (n_splits,) under ``fit_time``, ``score_time`` and
        ``test_score``, or ``test_<name>`` for several metrics. On request also
        ``train_*``, ``estimator`` and ``indices``.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_holdout import cross_validate
    >>> X, y = load_diabetes(return_X_y=True)
    >>> cross_validate(Ridge(0.1), X, y, cv=3, scoring=["r2"])["test_r2"].round(2)
    array([0.46, 0.5 , 0.51])
    """
    scorers = Scorers.of(estimator, scoring, error_score)
    arguments = read_arguments(
        "cross_validate", estimator, X, y, cv, groups, times, params, scorers.together
    )
    scorer = CandidateScorer(
        arguments,
        scorers,
        engine,
        n_jobs,
        pre_dispatch,
        scores_train=check_flag(return_train_score, "return_train_score"),
        keeps_estimators=check_flag(return_estimator, "return_estimator"),
    )
    check_flag(return_indices, "return_indices")
    if is_for_scikit_learn(arguments, verbose):
        return sklearn_cross_validate(
            **arguments_for_scikit_learn(arguments, estimator, [estimator]),
            scoring=for_scikit_learn(scoring),
            n_jobs=n_jobs,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            return_train_score=return_train_score,
            return_estimator=return_estimator,
            return_indices=return_indices,
            error_score=error_score,
        )
    (scores,) = score_each_split(scorer, [estimator])
    report_failures([scores])
    splits, numbers = arguments.splits, range(arguments.splits.n_splits)
    results: dict[str, Any] = {}
    results["fit_time"], results["score_time"] = scores.fit_time, scores.score_time
    if return_estimator:
        fitted = scores.estimators
        results["estimator"] = [
            fitted[split] if split in fitted else clone(estimator) for split in numbers
        ]
    if return_indices:
        results["indices"] = {
            "train": tuple(map(splits.train, numbers)),
            "test": tuple(map(splits.test, numbers)),
        }
    for key in score_keys(scorers, [scores]):
        results[f"test_{key}"] = scores.test[key]
        if return_train_score:
            results[f"train_{key}"] = scores.train[key]
    return results


def score_each_split(
    scorer: CandidateScorer, estimators: Sequence[Any]
) -> list[CandidateScores]:
    """Score the estimators, unless a metric has no value on a split."""
    plans = scorer.plan_all(estimators)
    for plan in plans:
        check_defined_on_splits(scorer, plan)
    return scorer.run(plans)


def check_defined_on_splits(scorer: CandidateScorer, plan: ScoringPlan) -> None:
    for reader in plan.from_predictions.values():
        if scorer.needs_pooling(reader.scorer):
            raise ValueError(
                f"scoring={reader.scorer.name!r} means nothing on test folds of one "
                "row. Use evaluate(), which pools the folds' predictions, or a mean "
                "over rows such as 'accuracy' or 'neg_mean_squared_error'."
            )


def check_one_metric(scoring: Any) -> Any:
    if isinstance(scoring, list | tuple | set | dict):
        raise ValueError(
            f"scoring must be one name or scorer; got {brief(scoring)}. "
            "For several, use cross_validate."
        )
    return scoring


def cross_val_score(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    groups: Any = None,
    times: Any = None,
    scoring: Any = None,
    cv: Any = None,
    n_jobs: int | None = None,
    verbose: int = 0,
    params: dict[str, Any] | None = None,
    pre_dispatch: int | str = "2*n_jobs",
    error_score: float | str = np.nan,
    engine: str = "auto",
) -> FloatArray:
    """Return one score for each split, refitting only where that is needed.

    The arguments and results are those of
    :func:`sklearn.model_selection.cross_val_score`, with ``times`` and ``engine``
    added.

    Parameters
    ----------
    estimator, X, y, groups, times
        As in :func:`cross_validate`.
    scoring : str or callable, default=None
        One metric; by default the estimator's ``score``.
    cv, n_jobs, verbose, params, pre_dispatch, error_score, engine
        As in :func:`cross_validate`.

    Returns
    -------
    ndarray of shape (n_splits,)
        The scores, greater being better.

    Examples
    --------
    Leave-one-out, at about the cost of one fit:

    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_holdout import LeaveOneOut, cross_val_score
    >>> X, y = load_diabetes(return_X_y=True)
    >>> scores = cross_val_score(
    ...     Ridge(0.1), X, y, cv=LeaveOneOut(), scoring="neg_mean_absolute_error"
    ... )
    >>> print(len(scores), scores.mean().round(1))
    442 -44.5
    """
    results = cross_validate(
        estimator,
        X,
        y,
        groups=groups,
        times=times,
        scoring=check_one_metric(scoring),
        cv=cv,
        n_jobs=n_jobs,
        verbose=verbose,
        params=params,
        pre_dispatch=pre_dispatch,
        error_score=error_score,
        engine=engine,
    )
    if "test_score" not in results:
        raise ValueError(ONE_NUMBER)
    return results["test_score"]
