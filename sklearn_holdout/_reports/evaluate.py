"""One model, every metric, each with an interval."""

from collections.abc import Mapping
from typing import Any

from .._data import Seed
from .arguments import Options, prepare
from .estimators import check_predictor, name_of
from .results.evaluation import Evaluation
from .results.wording import first_lines
from .running import run_models


def evaluate(
    estimator: Any,
    X: Any,
    y: Any,
    *,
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
) -> Evaluation:
    """Measure a model on held-out rows, with an interval for each metric.

    Parameters
    ----------
    estimator : classifier, regressor or callable
        The model, which is never changed. A function from rows to predictions is a
        model that learns nothing.
    X : {array-like, sparse matrix, data frame} of shape (n_samples, n_features)
        The data.
    y : array-like of shape (n_samples,) or (n_samples, n_outputs)
        Labels, numbers, or a multilabel indicator matrix.
    cv : None, int, splitter, iterable of (train, test) or "prefit", default=None
        None is 5 shuffled folds: stratified for a classifier and grouped if there are
        ``groups`` or copied rows; or 5 forward folds if there are ``times``. Shuffled
        folds are repeated 5 times; from 20,000 rows or groups 3 times, and from 100,000
        once, unless a class has under 500 rows. A number is that many such folds, once.
        ``"prefit"`` scores a fitted model as it is, with ``X`` and ``y`` as the test
        set. Splits that leak are an error, or get no claim.
    scoring : str, callable, list or dict, default=None
        scikit-learn's names, with or without ``neg_``; those in :doc:`/metrics`, such
        as ``"specificity"``; or scorers from ``make_scorer``. By default: accuracy,
        error rate, precision, recall, F1 and ROC AUC; or RMSE, MSE, MAE and R². A
        function of ``(estimator, X, y)`` is called once a fold and averaged, greater
        being better.
    groups : array-like of shape (n_samples,), default=None
        Each row's group, such as its patient. The result is then for new groups.
        Nested searches get the groups too.
    times : array-like of shape (n_samples,), default=None
        Each row's date or number. The result is then for later rows, of new groups if
        there are ``groups``. Nested searches get the times too. Without ``groups`` or
        a splitter, dates in the index of ``X`` are the times.
    sample_weight : array-like of shape (n_samples,), default=None
        Relative weights, for both the fit and the scores.
    params : dict, default=None
        Keywords for ``fit``; those with an entry for each row are cut to the train
        rows. ``"strata"`` goes to the splitter.
    costs : mapping or array-like of shape (n_classes, n_classes), default=None
        ``{(true, predicted): cost}``, where a pair left out costs 0 if right and 1 if
        wrong, or a table ``[true][predicted]`` in the order of the sorted labels. The
        mean cost becomes the first default metric.
    pos_label : object, default=None
        The positive one of two classes. By default 1 if that is a label, else the
        last in sorted order.
    confidence : float, default=0.95
        The level of the intervals.
    allow_frozen : bool, default=False
        Whether these rows are new to a fitted part of a model, such as a
        ``FrozenEstimator``. Cross-validating such a model is otherwise an error.
    return_estimator : bool, default=False
        Whether to keep each split's fitted model, which rules shortcuts out.
    engine : {"auto", "refit"}, default="auto"
        ``"auto"`` saves fits where a shortcut gives the same predictions.
    n_jobs : int, default=None
        How many fits to run at once. It does not change the result.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the folds where ``cv`` is None or a number.
    progress : bool or "auto", default="auto"
        Whether to show a bar. ``"auto"`` shows one for long work in a terminal or a
        notebook.

    Returns
    -------
    Evaluation
        Its verdict names the model and the new data that the intervals are for.

    See Also
    --------
    compare_estimators : Rank several models on the same folds.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_holdout import evaluate
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> print(evaluate(GaussianNB(), X, y).metrics["accuracy"])
    0.938 [0.910, 0.957]
    """
    options = Options.from_call(locals())
    check_predictor(estimator, "estimator")
    name = name_of(estimator)
    models = {name: estimator}
    setting = prepare(models, X, y, options)
    reports, failures, _ = run_models(models, setting, options, raise_errors=True)
    if failures:
        raise ValueError(
            f"{name} cannot be evaluated: {first_lines(failures[name], 400)}"
        )
    return reports[name]
