"""``learning_curve`` and ``validation_curve``."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import learning_curve as sklearn_learning_curve
from sklearn.model_selection import validation_curve as sklearn_validation_curve
from sklearn.utils import check_random_state

from .._data import FloatArray, IntArray, brief, check_flag
from .._metrics import for_scikit_learn
from .._splitters.splits import Splits
from .arguments import read_arguments
from .candidate_scores import report_failures
from .candidates import CandidateScorer, with_params
from .nested import arguments_for_scikit_learn, is_for_scikit_learn
from .scorers import Scorers
from .validation import check_one_metric, score_each_split

_TRAIN_SIZES = np.linspace(0.1, 1.0, 5)


def learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    times: Any = None,
    train_sizes: Any = _TRAIN_SIZES,
    cv: Any = None,
    scoring: Any = None,
    exploit_incremental_learning: bool = False,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    shuffle: bool = False,
    random_state: Any = None,
    error_score: float | str = np.nan,
    return_times: bool = False,
    params: dict[str, Any] | None = None,
    engine: str = "auto",
) -> tuple[np.ndarray, ...]:
    """Score an estimator that is trained on more and more of each split's rows.

    The arguments and results are those of
    :func:`sklearn.model_selection.learning_curve`, with ``times`` and ``engine`` added.

    Parameters
    ----------
    estimator, X, y, groups, times
        As in :func:`cross_validate`.
    train_sizes : array-like of shape (n_sizes,), default=np.linspace(0.1, 1.0, 5)
        Numbers of rows, or shares of the first split's train rows.
    cv, scoring
        As in :func:`cross_val_score`.
    exploit_incremental_learning : bool, default=False
        Whether to add the rows by ``partial_fit``, on scikit-learn's own loop.
    n_jobs, pre_dispatch, verbose
        As in :func:`cross_validate`.
    shuffle : bool, default=False
        Whether to take random train rows of each split, instead of its first.
    random_state : int, RandomState or None, default=None
        Seeds that shuffle.
    error_score, params, engine
        As in :func:`cross_validate`.
    return_times : bool, default=False
        Whether to return the seconds of fitting and of scoring too.

    Returns
    -------
    sizes : ndarray of shape (n_distinct_sizes,)
        The numbers of train rows, ascending.
    train_scores, test_scores : ndarray of shape (n_distinct_sizes, n_splits)
        The scores on the rows trained on, and on each split's test rows.
    fit_times, score_times : ndarray of shape (n_distinct_sizes, n_splits)
        Only if ``return_times`` is true.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_holdout import learning_curve
    >>> X, y = load_diabetes(return_X_y=True)
    >>> sizes, train, test = learning_curve(Ridge(0.1), X, y, train_sizes=[30, 300])
    >>> test.mean(axis=1).round(2)
    array([0.26, 0.47])
    """
    flags = {
        "exploit_incremental_learning": exploit_incremental_learning,
        "shuffle": shuffle,
        "return_times": return_times,
    }
    is_incremental, *_ = [check_flag(flag, name) for name, flag in flags.items()]
    scorers = Scorers.of(estimator, check_one_metric(scoring), error_score)
    given = estimator, X, y, cv, groups, times, params, scorers.together
    arguments = read_arguments(
        "learning_curve", *given, has_other_consumers=is_incremental
    )
    if is_incremental or is_for_scikit_learn(arguments, verbose):
        fitted = [] if is_incremental else [estimator]
        return sklearn_learning_curve(
            **arguments_for_scikit_learn(arguments, estimator, fitted),
            train_sizes=train_sizes,
            scoring=for_scikit_learn(scoring),
            n_jobs=n_jobs,
            pre_dispatch=pre_dispatch,
            verbose=verbose,
            random_state=random_state,
            error_score=error_score,
            **flags,
        )
    sizes = _count_rows(train_sizes, int(arguments.splits.train_sizes[0]))
    rng = check_random_state(random_state) if shuffle else None
    arguments = replace(arguments, splits=_growing(arguments.splits, sizes, rng))
    scorer = CandidateScorer(
        arguments, scorers, engine, n_jobs, pre_dispatch, scores_train=True
    )
    (scores,) = score_each_split(scorer, [estimator])
    report_failures([scores])
    tables = [*scores.only_metric()]
    tables += [scores.fit_time, scores.score_time] if return_times else []
    return sizes, *(table.reshape(-1, len(sizes)).T for table in tables)


def _count_rows(train_sizes: Any, n_rows: int) -> IntArray:
    """Return the distinct numbers of rows that ``train_sizes`` stands for."""
    given = np.asarray(train_sizes)
    are_shares = given.dtype.kind == "f"
    is_list = given.ndim == 1 and len(given) and given.dtype.kind in "fiu"
    if not (is_list and np.all((given > 0) & (given <= (1 if are_shares else n_rows)))):
        raise ValueError(
            f"train_sizes must list shares within (0, 1], or numbers of rows within "
            f"(0, {n_rows}], which the first split trains on; got {brief(train_sizes)}."
        )
    sizes = np.unique((given * n_rows).astype(int).clip(1) if are_shares else given)
    if len(sizes) < len(given):
        warnings.warn(
            "Removed duplicate entries from 'train_sizes'. The curve has "
            f"{len(sizes)} sizes instead of {len(given)}.",
            RuntimeWarning,
            stacklevel=3,
        )
    return sizes


def _growing(
    splits: Splits, sizes: IntArray, rng: np.random.RandomState | None
) -> Splits:
    """Return each split once for each size, training on that many of its rows."""
    shuffled = ((rng.permutation(a) if rng else a, b) for a, b in splits)
    pairs = ((train[:size], test) for train, test in shuffled for size in sizes)
    return Splits.from_splits(pairs, splits.n_rows)


def validation_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    param_name: str,
    param_range: Any,
    groups: Any = None,
    times: Any = None,
    cv: Any = None,
    scoring: Any = None,
    n_jobs: int | None = None,
    pre_dispatch: int | str = "all",
    verbose: int = 0,
    error_score: float | str = np.nan,
    params: dict[str, Any] | None = None,
    engine: str = "auto",
) -> tuple[FloatArray, FloatArray]:
    """Score an estimator on train and test rows, for each value of one parameter.

    The arguments and results are those of
    :func:`sklearn.model_selection.validation_curve`, with ``times`` and ``engine``
    added.

    Parameters
    ----------
    estimator, X, y
        As in :func:`cross_validate`.
    param_name : str
        The parameter to vary.
    param_range : array-like of shape (n_values,)
        Its values.
    groups, times, cv, scoring, n_jobs, pre_dispatch, verbose
        As in :func:`cross_val_score`.
    error_score, params, engine
        As in :func:`cross_validate`.

    Returns
    -------
    train_scores, test_scores : ndarray of shape (n_values, n_splits)
        The scores on each split's train rows, and on its test rows.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_holdout import validation_curve
    >>> X, y = load_diabetes(return_X_y=True)
    >>> train, test = validation_curve(
    ...     Ridge(), X, y, param_name="alpha", param_range=[0.1, 10]
    ... )
    >>> test.mean(axis=1).round(2)
    array([0.48, 0.14])
    """
    if not isinstance(param_name, str):
        raise TypeError(f"param_name must be one name; got {brief(param_name)}.")
    is_list = hasattr(param_range, "__len__") and not isinstance(param_range, str)
    if not (is_list and len(param_range)):
        raise ValueError(
            f"param_range must list at least one value; got {brief(param_range)}."
        )
    scorers = Scorers.of(estimator, check_one_metric(scoring), error_score)
    arguments = read_arguments(
        "validation_curve", estimator, X, y, cv, groups, times, params, scorers.together
    )
    candidates = [with_params(estimator, {param_name: each}) for each in param_range]
    scorer = CandidateScorer(
        arguments, scorers, engine, n_jobs, pre_dispatch, scores_train=True
    )
    if is_for_scikit_learn(arguments, verbose):
        return sklearn_validation_curve(
            **arguments_for_scikit_learn(arguments, estimator, candidates),
            param_name=param_name,
            param_range=param_range,
            scoring=for_scikit_learn(scoring),
            n_jobs=n_jobs,
            pre_dispatch=pre_dispatch,
            verbose=verbose,
            error_score=error_score,
        )
    scores = score_each_split(scorer, candidates)
    report_failures(scores, of_fits=False)  # scikit-learn says nothing of those here.
    train, test = zip(*(each.only_metric() for each in scores), strict=True)
    return np.array(train), np.array(test)
