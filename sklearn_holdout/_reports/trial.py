"""One run of models on the same folds, from arguments to measurements."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import indexable

from .._engine import Folds, HeldOut, Job, Model, predict_held_out
from .._inference import Measurement
from .._inputs import (
    Seed,
    as_random_state,
    brief,
    check_choice,
    check_flag,
    check_share,
    check_weights,
    count_rows,
)
from .._metrics import LABELS
from .._render import progress_bar
from .criteria import Opaque, asks_for_labels, read_scoring
from .estimators import are_classifiers, check_states, last_step
from .evaluation import Evaluation
from .fitting import Setting, ask_fitted, make_model
from .limits import are_too_many, check_fittable, check_splits
from .nested import WithInnerFolds
from .record import Record
from .resampling import is_prefit, resample
from .responses import Responses, Unavailable, lacks
from .target import read_target


@dataclass(frozen=True)
class Options:
    """The keywords that ``evaluate`` and ``compare_estimators`` share."""

    cv: Any
    scoring: Any
    groups: Any
    times: Any
    sample_weight: Any
    params: Mapping[str, Any] | None
    costs: Any
    pos_label: Any
    confidence: float
    engine: str
    n_jobs: int | None
    random_state: Seed
    progress: bool | str

    def __post_init__(self) -> None:
        check_share(self.confidence, "confidence", example=0.95)
        check_choice(self.engine, "engine", ("auto", "refit"))
        as_random_state(self.random_state)
        if self.progress != "auto":
            check_flag(self.progress, 'progress, unless it is "auto",')
        if not isinstance(self.params, Mapping | None):
            raise TypeError(f"params must be a dict or None; got {brief(self.params)}.")
        for name in ("groups", "times"):
            if name in (self.params or ()) and getattr(self, name) is None:
                raise ValueError(
                    f"params holds {name}, which the folds would then ignore. Pass "
                    f"{name}= instead: it also reaches nested searches."
                )


class Measured(NamedTuple):
    """A model's report, with what comparing it to another needs."""

    evaluation: Evaluation
    measurements: dict[str, Measurement]
    labels: np.ndarray
    notes: list[str]


def prepare(
    estimators: Mapping[Any, Any],
    X: Any,
    y: Any,
    options: Options,
    known_classes: Any = None,
) -> Setting:
    """Check everything that can be checked before a fit, and draw the folds."""
    if not (n_rows := count_rows(X)):
        raise ValueError("X must have rows to evaluate on; got none.")
    (X,) = indexable(X)
    prefit = is_prefit(options.cv)
    classifier = are_classifiers(
        estimators, y, n_rows, asks_for_labels(options.scoring)
    )
    check_states(estimators, options.cv, prefit=prefit)
    if prefit and options.params:
        raise ValueError('params go to fit, which cv="prefit" never calls. Omit them.')
    fitted = estimators.values() if prefit else ()
    known = [getattr(estimator, "classes_", None) for estimator in fitted]
    target = read_target(
        y,
        n_rows,
        classifier=classifier,
        known_classes=[each for each in (*known, known_classes) if each is not None],
        pos_label=options.pos_label,
        costs=options.costs,
    )
    if not prefit:
        check_fittable(n_rows, target.n_classes)
    weights = check_weights(options.sample_weight, n_rows)
    fit_params, split_params = dict(options.params or {}), {}
    if "strata" in fit_params:
        split_params["strata"] = fit_params.pop("strata")
    resampling = resample(
        options.cv,
        X,
        target,
        groups=options.groups,
        times=options.times,
        weights=weights,
        split_params=split_params,
        random_state=options.random_state,
    )
    criteria = read_scoring(
        options.scoring, X, target, resampling, weighted=weights is not None
    )
    return Setting(X, target, resampling, criteria, weights, fit_params, prefit)


def run_trial(
    estimators: Mapping[Any, Any],
    setting: Setting,
    options: Options,
    *,
    raise_errors: bool,
) -> tuple[dict[Any, Measured], dict[Any, str]]:
    """Return the models that could be measured, and why each of the others failed."""
    models, notes, measured, failures = {}, {}, {}, {}
    for name, estimator in estimators.items():
        try:
            _check_methods(estimator, setting)
            models[name], notes[name] = make_model(estimator, setting)
        except Unavailable as reason:
            failures[name] = str(reason)
    results = _predict(list(models.values()), setting, options, raise_errors)
    for name, model in models.items():
        held_out = results.pop(0)
        if isinstance(model.estimator, WithInnerFolds):
            held_out.engine = "refit: a nested search gets folds of the outer design"
        try:
            measured[name] = _measure(name, held_out, notes[name], setting, options)
        except Unavailable as reason:
            failures[name] = str(reason)
    return measured, {name: failures[name] for name in estimators if name in failures}


def _check_methods(estimator: Any, setting: Setting) -> None:
    """Refuse before any fit, unless fitting may decide which methods there are."""
    last = last_step(estimator)
    if setting.criteria.are_defaults or any(
        hasattr(last, name) for name in ("estimator", "estimators")
    ):
        return
    for name, criterion in setting.criteria.by_name.items():
        methods = criterion.methods
        if methods not in ((), LABELS) and not any(hasattr(last, m) for m in methods):
            raise _cannot_score(name, lacks(methods))


def _cannot_score(name: str, reason: ValueError) -> Unavailable:
    return Unavailable(f"scoring={name!r} cannot be computed: {reason}")


def _predict(
    models: list[Model], setting: Setting, options: Options, raise_errors: bool
) -> list[HeldOut]:
    folds = setting.resampling.folds
    show = None if options.progress == "auto" else bool(options.progress)
    with progress_bar(len(models) * folds.n_splits, show) as advance:
        if not setting.prefit:
            job = Job(
                setting.X,
                setting.target.y,
                folds,
                save_work=options.engine == "auto",
                allow_near_optimum=True,
                raise_errors=raise_errors,
                n_jobs=options.n_jobs,
            )
            return predict_held_out(job, models, advance, partial(_check_refits, folds))
        results = []
        for model in models:
            results.append(ask_fitted(model, setting, raise_errors=raise_errors))
            if advance:
                advance(1)
        return results


def _check_refits(folds: Folds, n_refits: int) -> None:
    """Refuse a leave-one-out of which shortcuts leave too much to refit."""
    if are_too_many(n_refits, folds.n_rows):
        check_splits(folds.n_splits, folds.n_rows, "refit")


def _measure(
    name: Any, held_out: HeldOut, notes: list[str], setting: Setting, options: Options
) -> Measured:
    target, design = setting.target, setting.resampling.design
    criteria = setting.criteria
    responses = Responses(held_out, target)
    labels = responses.get(LABELS)
    measurements, left_out = {}, dict(criteria.left_out)
    for key, criterion in criteria.by_name.items():
        try:
            if isinstance(criterion, Opaque):
                output = responses.inspected(key)
            else:
                output = responses.get(criterion.methods)
            measurement = criterion.measure(output, target, design)
            if math.isnan(measurement.value):
                raise Unavailable(_why_undefined(criterion.methods, setting))
            if math.isinf(measurement.value):
                raise Unavailable("it is infinite on these rows")
            measurements[key] = measurement
        except ValueError as reason:
            # The first metric ranks the models and gives the verdict.
            if not criteria.are_defaults or not measurements:
                raise _cannot_score(key, reason) from None
            left_out[key] = str(reason)
    evaluation = Evaluation(
        metrics={k: m.estimate(options.confidence) for k, m in measurements.items()},
        fold_scores={k: m.fold_scores for k, m in measurements.items()},
        left_out=left_out,
        classes=target.classes,
        pos_label=target.pos_label,
        engine=held_out.engine,
        _title=f"{name} on {setting.resampling.description}",
        _notes=tuple(notes),
        _greater_is_better={
            key: criteria.by_name[key].greater_is_better for key in measurements
        },
        _record=Record(
            design,
            target,
            setting.weights,
            labels,
            responses.scores(),
            setting.resampling.is_rebalanced,
        ),
    )
    return Measured(evaluation, measurements, labels, notes)


def _why_undefined(methods: tuple[str, ...], setting: Setting) -> str:
    if not methods:
        return "the scorer gave NaN for a fold"
    if setting.target.kind != "regression" and methods != LABELS:
        return "no test set holds two classes"
    return "it is undefined on these rows"
