"""Models are run on the same splits, and each is measured."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from .._data import IntArray, Seed, as_random_state
from .._data.limits import are_too_many, check_splits
from .._engine import (
    Candidate,
    CrossValidation,
    HeldOutPredictions,
    predict_held_out,
    predict_prefit,
)
from .._meta_estimators import last_step, select_fitted_columns
from .._metrics import LABELS
from .._render import progress_bar
from .._splitters.splits import Splits
from .arguments import Options
from .design import ClassShift
from .estimators import claim_for
from .fitting import Setting, make_model
from .measuring import measure_model
from .resampling import Resampling
from .results.evaluation import Evaluation
from .results.measuring import cannot_score
from .results.outputs import Unavailable, lacks

_REBALANCED = (
    "leaving out a row or group shifts the classes enough to decide its predictions, "
    "so its train sets were rebalanced"
)


def run_models(
    estimators: Mapping[Any, Any],
    setting: Setting,
    options: Options,
    *,
    raise_errors: bool,
) -> tuple[dict[Any, Evaluation], dict[Any, str]]:
    """Return the models that could be measured, and why each of the others failed."""
    models, notes, measured, failures = {}, {}, {}, {}
    for name, estimator in estimators.items():
        try:
            _check_methods(estimator, setting)
            models[name], notes[name] = make_model(estimator, setting)
        except Unavailable as reason:
            failures[name] = str(reason)
    resampling = setting.resampling
    try:
        results, rebalanced = _predict(models, setting, options, raise_errors)
    except ValueError as error:
        if resampling.untrained_classes is None:
            raise
        raise ValueError(_with_untrained_classes(str(error), resampling)) from error
    for name in models:
        held_out, claim = results.pop(name), resampling.claim
        if not setting.prefit:
            claim = claim_for(estimators[name], claim)
        all_notes = [*notes[name], *resampling.notes]
        if name in rebalanced:
            all_notes.append(_REBALANCED)
        try:
            measured[name] = measure_model(
                name, held_out, all_notes, setting, options, claim
            )
        except Unavailable as reason:
            failures[name] = str(reason)
            if held_out.failure:
                failures[name] = _with_untrained_classes(str(reason), resampling)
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
            raise cannot_score(name, lacks(methods))


def _predict(
    models: Mapping[Any, Candidate],
    setting: Setting,
    options: Options,
    raise_errors: bool,
) -> tuple[dict[Any, HeldOutPredictions], list[Any]]:
    """Return each model's predictions, and the models that needed rebalancing."""
    splits, results = setting.resampling.folds, {}
    show = None if options.progress == "auto" else bool(options.progress)
    with progress_bar(len(models) * splits.n_splits, show) as advance:
        run = CrossValidation(
            setting.X,
            setting.target.y,
            splits,
            save_work=options.engine == "auto",
            allow_near_optimum=True,
            raise_errors=raise_errors,
            n_jobs=options.n_jobs,
        )
        if setting.prefit:
            for name, model in models.items():
                X = select_fitted_columns(model.estimator, setting.X)
                results[name] = predict_prefit(replace(run, X=X), model)
                if advance:
                    advance(1)
            return results, []

        def predict(names: list[Any], splits: Splits) -> None:
            found = predict_held_out(
                replace(run, splits=splits),
                [models[name] for name in names],
                advance,
                partial(_check_refits, splits),
            )
            results.update(zip(names, found, strict=True))

        shifted, shift = [], setting.resampling.class_shift
        if shift is not None:
            shifted = _find_shifted(models, run, shift, options.random_state)
        if shift is not None and shifted:
            predict(shifted, shift.rebalanced(options.random_state))
        predict([name for name in models if name not in shifted], splits)
    return results, shifted


def _find_shifted(
    models: Mapping[Any, Candidate], run: CrossValidation, shift: ClassShift, seed: Seed
) -> list[Any]:
    """Name the models whose labels follow the class of the row or group left out."""
    names = list(models)
    asked = [replace(models[name], methods=(LABELS,), inspect=None) for name in names]

    def predict(splits: Splits, positions: Sequence[int]) -> list[IntArray | None]:
        probe = replace(run, splits=splits, raise_errors=False)
        found = predict_held_out(probe, [asked[position] for position in positions])
        return [each.stack(LABELS, shift.classes.values) for each in found]

    return [
        names[at] for at in shift.decides(len(names), predict, as_random_state(seed))
    ]


def _with_untrained_classes(message: str, resampling: Resampling) -> str:
    """Name the classes whose absence from train may be why a fit failed."""
    if (clause := resampling.untrained_classes) is None:
        return message
    return (
        f"A fit failed, and {clause}. If that is the cause, merge or drop rare "
        f"classes. The error: {message}"
    )


def _check_refits(folds: Splits, n_refits: int) -> None:
    """Refuse a leave-one-out of which shortcuts leave too much to refit."""
    if are_too_many(n_refits, folds.n_rows):
        check_splits(folds.n_splits, folds.n_rows, "refit")
