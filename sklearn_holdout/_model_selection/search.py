"""``GridSearchCV`` and ``RandomizedSearchCV``."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn import model_selection

from .._data import check_count
from .search_base import EngineSearch


class GridSearchCV(EngineSearch, model_selection.GridSearchCV):
    """Try every combination of parameters, refitting only where that is needed.

    The arguments and attributes are those of
    :class:`sklearn.model_selection.GridSearchCV`, with ``race``, ``progress``,
    ``engine`` and ``engine_`` added. If every candidate scores NaN, ``fit`` raises.

    Parameters
    ----------
    estimator : estimator
        The model to tune. It is cloned, never changed.
    param_grid : dict or list of dict
        The values to try for each parameter.
    scoring : str, callable, list, tuple or dict, default=None
        What to measure; by default the estimator's ``score``. On test folds of one
        row, a named metric that is no mean over rows is pooled into ``mean_test_*``.
    n_jobs : int, default=None
        How many workers share the fits.
    refit : bool, str or callable, default=True
        Whether to fit the best candidate on all rows; or the metric, or the function
        of ``cv_results_``, that picks it.
    cv : int, splitter or iterable of (train, test), default=None
        The splits; by default 5 folds, stratified for a classifier. They keep apart
        the ``groups`` and ``times`` that ``fit`` gets.
    verbose : int, default=0
        Above 1, scikit-learn runs and reports each fit, unless test folds are one row.
    pre_dispatch : int or str, default="2*n_jobs"
        How many tasks are queued ahead.
    error_score : float or "raise", default=nan
        The score of a split that fails.
    return_train_score : bool, default=False
        Whether to score the train rows too.
    race : bool, default=False
        Whether to run the splits in turn, and drop candidates that are clearly behind.
        ``cv_results_`` then has ``n_splits_run``, and NaN for the splits not run.
    progress : bool or "auto", default="auto"
        Whether to show a bar; by default for long work in a terminal or a notebook.
    engine : {"auto", "refit"}, default="auto"
        ``"refit"`` takes no shortcut.

    Attributes
    ----------
    engine_ : str
        Starts with ``"shortcut"`` and says which, or with ``"refit"`` and says why.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_holdout import GridSearchCV, LeaveOneOut
    >>> search = GridSearchCV(Ridge(), {"alpha": [0.01, 0.3, 10]}, cv=LeaveOneOut())
    >>> search.fit(*load_diabetes(return_X_y=True)).best_params_
    {'alpha': 0.01}
    >>> search.engine_
    'shortcut: least squares'
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        race: bool = False,
        progress: bool | str = "auto",
        engine: str = "auto",
    ) -> None:
        super().__init__(
            estimator,
            param_grid,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.race = race
        self.progress = progress
        self.engine = engine

    def _candidate_params(self) -> Iterable[dict[str, Any]]:
        return model_selection.ParameterGrid(self.param_grid)


class RandomizedSearchCV(EngineSearch, model_selection.RandomizedSearchCV):
    """Try random settings of parameters, refitting only where that is needed.

    The arguments and attributes are those of
    :class:`sklearn.model_selection.RandomizedSearchCV`, with ``race``, ``progress``,
    ``engine`` and ``engine_`` added. The same seed draws the same candidates.

    Parameters
    ----------
    estimator : estimator
        The model to tune. It is cloned, never changed.
    param_distributions : dict or list of dict
        A list of values or a scipy distribution for each parameter.
    n_iter : int, default=10
        How many candidates to draw.
    scoring, n_jobs, refit, cv, verbose, pre_dispatch
        As in :class:`GridSearchCV`.
    random_state : int, RandomState or None, default=None
        Seeds the draw.
    error_score, return_train_score, race, progress, engine
        As in :class:`GridSearchCV`.

    Attributes
    ----------
    engine_ : str
        Starts with ``"shortcut"`` and says which, or with ``"refit"`` and says why.

    Examples
    --------
    >>> from scipy.stats import loguniform
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> from sklearn_holdout import RandomizedSearchCV
    >>> search = RandomizedSearchCV(Ridge(), {"alpha": loguniform(1e-3, 1e3)})
    >>> search.fit(*load_diabetes(return_X_y=True)).engine_
    'shortcut: least squares'
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        n_iter: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        race: bool = False,
        progress: bool | str = "auto",
        engine: str = "auto",
    ) -> None:
        super().__init__(
            estimator,
            param_distributions,
            n_iter=n_iter,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            random_state=random_state,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.race = race
        self.progress = progress
        self.engine = engine

    def _candidate_params(self) -> Iterable[dict[str, Any]]:
        return model_selection.ParameterSampler(
            self.param_distributions,
            check_count(self.n_iter, "n_iter"),
            random_state=self.random_state,
        )
