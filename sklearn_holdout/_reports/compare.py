"""Several models, ranked on the same folds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._bayes import BayesProblem
from .._data import Seed
from .arguments import Options, prepare
from .bound import Bound, check_bayes
from .estimators import name_estimators
from .fitting import Setting
from .known_problem import compare_on_problem
from .results.comparison import Comparison
from .running import run_models
from .search_candidates import is_search, read_search

# A comparison keeps about 50 bytes for each, so this is about 5 GB.
_MOST_VALUES = 10**8
# Up to this many, the data themselves are the limit.
_FEW_MODELS = 20


def compare_estimators(
    estimators: Any,
    X: Any = None,
    y: Any = None,
    *,
    bayes: Any = None,
    cv: Any = None,
    scoring: Any = None,
    groups: Any = None,
    times: Any = None,
    sample_weight: Any = None,
    params: Mapping[str, Any] | None = None,
    costs: Any = None,
    pos_label: Any = None,
    confidence: float = 0.95,
    allow_frozen: bool = False,
    return_estimator: bool = False,
    engine: str = "auto",
    n_jobs: int | None = None,
    random_state: Seed = 0,
    progress: bool | str = "auto",
) -> Comparison:
    """Rank models on the same folds, and say which differences are real.

    A model that fails is reported with its cause, and the others are still ranked.

    Parameters
    ----------
    estimators : mapping, list or unfitted search
        The models by name. Those of a list are named after their class, a pipeline
        after its last step. Of a grid or randomized search, the models are the
        candidates; its ``cv``, ``scoring`` and ``n_jobs`` apply unless given here, and
        the metric that ``refit`` names ranks.
    X : {array-like, sparse matrix, data frame} of shape (n_samples, n_features)
        The data. It may be left out if ``bayes`` is a problem: fitted models are then
        ranked by their true error, and unfitted ones by their error given endless data.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        The target.
    bayes : BayesProblem, float or "estimate", default=None
        The best possible error: that of the problem that the rows come from, whose
        costs are then used; a known number; or :func:`estimate_bayes_error` on every
        column of ``X``.
    cv : None, int, splitter, iterable of (train, test) or "prefit", default=None
        As in :func:`evaluate`, but the default keeps 3 repeats on the largest tables.
        The splits are drawn once, for all models.
    scoring : str, callable, list or dict, default=None
        As in :func:`evaluate`. The first metric ranks the models.
    groups : array-like of shape (n_samples,), default=None
        Each row's group.
    times : array-like of shape (n_samples,), default=None
        Each row's date or number.
    sample_weight : array-like of shape (n_samples,), default=None
        Relative weights, for both the fits and the scores.
    params : dict, default=None
        Keywords for every model's ``fit``.
    costs : mapping or array-like of shape (n_classes, n_classes), default=None
        As in :func:`evaluate`. By default, the mean cost then ranks the models.
    pos_label : object, default=None
        The positive one of two classes.
    confidence : float, default=0.95
        The level of the intervals and of ``tied_with_best``.
    allow_frozen : bool, default=False
        Whether these rows are new to a fitted part of a model, such as a
        ``FrozenEstimator``. Cross-validating such a model is otherwise an error.
    return_estimator : bool, default=False
        Whether to keep each split's fitted model, which rules shortcuts out.
    engine : {"auto", "refit"}, default="auto"
        ``"auto"`` saves fits where a shortcut gives the same predictions, and fits
        steps that pipelines share once.
    n_jobs : int, default=None
        How many fits to run at once. It does not change the result.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the folds where ``cv`` is None or a number, and the estimated bound.
    progress : bool or "auto", default="auto"
        Whether to show a bar.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.neighbors import NearestCentroid
    >>> from sklearn_holdout import compare_estimators, problems
    >>> problem = problems.ringnorm()
    >>> X, y = problem.sample(500, random_state=0)
    >>> models = [NearestCentroid(), GaussianNB()]
    >>> result = compare_estimators(models, X, y, bayes=problem)
    >>> result.tied_with_best
    ['gaussiannb']
    >>> result.excess["gaussiannb"].value < 0.01
    True
    """
    options = Options.from_call(locals())
    settings: dict[str, dict[str, Any]] = {}
    if is_search(estimators):
        estimators, settings, options = read_search(estimators, options)
    options = check_bayes(bayes, options)
    estimators = name_estimators(estimators)
    if X is None and y is None and isinstance(bayes, BayesProblem):
        return replace(compare_on_problem(estimators, bayes, options), params=settings)
    if X is None or y is None:
        raise ValueError(
            f"{'X' if X is None else 'y'} must be given; got None. Only with "
            "bayes=BayesProblem(...) can both X and y be left out."
        )
    return replace(_compare_on_data(estimators, X, y, bayes, options), params=settings)


def _check_size(n_models: int, setting: Setting) -> None:
    """Refuse a comparison whose predictions would not fit in memory."""
    n_predictions = len(setting.resampling.design.rows)
    n_values = n_models * n_predictions * max(2, setting.target.n_classes)
    if n_models > _FEW_MODELS and n_values > _MOST_VALUES:
        raise ValueError(
            f"estimators has {n_models:,} models, with {n_predictions:,} predictions "
            f"each: models times predictions times classes can be {_MOST_VALUES:,}. "
            "Use fewer splits, such as cv=5, or narrow them down with a search first."
        )


def _compare_on_data(
    estimators: Mapping[Any, Any], X: Any, y: Any, bayes: Any, options: Options
) -> Comparison:
    classes = bayes.classes if isinstance(bayes, BayesProblem) else None
    setting = prepare(estimators, X, y, options, classes, for_differences=True)
    _check_size(len(estimators), setting)
    bound = None if bayes is None else Bound.of(bayes, setting, options)
    measured, failures, run = run_models(
        estimators, setting, options, raise_errors=False
    )
    bounds = {}
    if bound is not None:
        bound = bound.capped_by(measured.values(), options.confidence)
        excess = {
            name: each._about.claimed(bound.excess(each, options.confidence))
            for name, each in measured.items()
        }
        bounds = {
            "bayes_error": bound.error,
            "excess": excess,
            "_bayes_metric": setting.target.loss_name,
        }
    return Comparison._rank(measured, failures, run, **bounds)
