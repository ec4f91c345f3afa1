"""Would more rows help? One model, trained on more and more of them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from .._data import Seed, brief, check_count
from .._splitters.subsamples import shrink_train_sets
from .arguments import Options, prepare
from .bound import Bound, check_bayes
from .estimators import check_predictor, name_of
from .fitting import Setting
from .results.learning_curve import LearningCurve
from .results.wording import first_lines
from .running import run_models

_LEAST_ROWS = 10


def evaluate_learning_curve(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    train_sizes: Any = 5,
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
) -> LearningCurve:
    """Evaluate a model on train sets of several sizes, and say if more rows helped.

    Every size is tested on the same rows. A smaller train set keeps whole groups and
    the classes' shares or, with times, the latest rows.

    Parameters
    ----------
    estimator, X, y
        As in :func:`evaluate`.
    train_sizes : int or array-like, default=5
        How many sizes: all the train rows, half of them, a quarter and so on. Or the
        sizes themselves, each a number of rows or a share of each split's train rows.
    bayes : BayesProblem, float or "estimate", default=None
        The best possible error, as in :func:`compare_estimators`.
    cv : None, int, splitter or iterable of (train, test), default=None
        As in :func:`evaluate`, but neither ``"prefit"`` nor leave-one-out.
    scoring, groups, times, sample_weight, params, costs, pos_label, confidence
        As in :func:`evaluate`. The curve is that of the first metric.
    allow_frozen, return_estimator, engine, n_jobs, random_state, progress
        As in :func:`evaluate`. The seed also draws the smaller train sets.

    Returns
    -------
    LearningCurve

    See Also
    --------
    learning_curve : scikit-learn's train and test scores for each size.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_holdout import evaluate_learning_curve
    >>> X, y = load_digits(return_X_y=True)
    >>> curve = evaluate_learning_curve(KNeighborsClassifier(), X, y)
    >>> curve.sizes.tolist(), curve.gain.low > 0
    ([90, 180, 360, 719, 1438], True)
    """
    options = Options.from_call(locals())
    check_predictor(estimator, "estimator")
    options = check_bayes(bayes, options)
    models = {name_of(estimator): estimator}
    classes = getattr(bayes, "classes", None)
    setting = prepare(models, X, y, options, classes, for_differences=True)
    resampling = setting.resampling
    leaves_one_out = resampling.design.has_one_row_tests or (
        resampling.class_shift and resampling.class_shift.leaves_one_out
    )
    if setting.prefit or leaves_one_out:
        raise ValueError(
            "cv must give folds or holdouts to retrain on, of more than one row or "
            f"group; got {brief(cv)}. Try cv=3."
        )
    sizes = _read_sizes(train_sizes, setting)
    bound = None if bayes is None else Bound.of(bayes, setting, options)
    evaluations, failures = {}, {}
    for n_rows, smaller in _shrink(setting, sizes, random_state):
        found, causes, _ = run_models(models, smaller, options, raise_errors=False)
        if causes:
            (failures[n_rows],) = causes.values()
        else:
            (evaluations[n_rows],) = found.values()
    if len(evaluations) < 2 or n_rows in failures:
        cause = first_lines(failures[max(failures)]) if failures else "They coincide."
        raise ValueError(
            f"train_sizes must give two sizes that the model can be fitted on, the "
            f"largest among them; got {sorted(evaluations | failures)} rows. {cause}"
        )
    if bound is not None:
        bound = bound.capped_by([evaluations[n_rows]], confidence)
    return LearningCurve._of(
        dict(sorted(evaluations.items())),
        failures,
        f"{next(iter(models))} on {resampling.description}",
        bound.error if bound else None,
        setting.target.loss_name,
    )


def _read_sizes(train_sizes: Any, setting: Setting) -> list[int | float]:
    """Return counts as integers and shares as floats, from the smallest."""
    available = setting.resampling.splits.train_sizes
    if not np.iterable(train_sizes):
        n_sizes = check_count(train_sizes, "train_sizes", least=2)
        least = max(_LEAST_ROWS, 2 * setting.target.n_classes) / available.min()
        smallest = min(0.5, max(least, 0.5 ** (n_sizes - 1)))
        return [*np.geomspace(0.5, smallest, n_sizes - 1)[::-1].tolist(), 1.0]
    sizes: list[int | float] = []
    for size in train_sizes:
        most = int(available.max()) if isinstance(size, Integral) else 1
        if not isinstance(size, Real) or not 0 < float(size) <= most:
            raise ValueError(
                "train_sizes must hold shares from 0 to 1, or numbers of rows up to "
                f"{available.max():,}; got {brief(size)}."
            )
        sizes.append(int(size) if isinstance(size, Integral) else float(size))
    if len(sizes) < 2:
        raise ValueError(f"train_sizes must hold at least 2 sizes; got {sizes}.")
    return sorted(
        sizes, key=lambda s: s if isinstance(s, int) else s * available.mean()
    )


def _shrink(
    setting: Setting, sizes: list[int | float], seed: Seed
) -> Iterator[tuple[int, Setting]]:
    """Yield the mean number of train rows, and the setting, for each size."""
    resampling, target = setting.resampling, setting.target
    shift = resampling.class_shift
    for splits in shrink_train_sets(
        resampling.splits,
        sizes,
        classes=None if target.classes is None else target.truth,
        groups=resampling.groups and resampling.groups.codes,
        times=resampling.times and resampling.times.codes,
        random_state=seed,
    ):
        n_rows = round(splits.train_sizes.mean())
        rows = f"{'about ' * bool(np.ptp(splits.train_sizes) > 1)}{n_rows:,} rows"
        smaller = replace(
            resampling,
            splits=splits,
            class_shift=shift and replace(shift, splits=splits),
            description=f"{resampling.description}, trained on {rows}",
            claim=replace(resampling.claim, model=f"a model trained on {rows}"),
        )
        yield n_rows, replace(setting, resampling=smaller)
