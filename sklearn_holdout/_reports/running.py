"""Models are run on the same splits, and each is measured."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from .._data.limits import are_too_many, check_splits
from .._engine import Candidate, CrossValidation, HeldOutPredictions, predict_held_out
from .._meta_estimators import last_step
from .._metrics import LABELS
from .._render import progress_bar
from .._splitters.splits import Splits
from .arguments import Options
from .estimators import claim_for
from .fitting import Setting, ask_fitted, make_model
from .measuring import measure_model
from .results.evaluation import Evaluation
from .results.measuring import cannot_score
from .results.outputs import Unavailable, lacks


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
    results = _predict(list(models.values()), setting, options, raise_errors)
    for name in models:
        held_out, claim = results.pop(0), setting.resampling.claim
        if not setting.prefit:
            claim = claim_for(estimators[name], claim)
        try:
            measured[name] = measure_model(
                name, held_out, notes[name], setting, options, claim
            )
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
            raise cannot_score(name, lacks(methods))


def _predict(
    models: list[Candidate], setting: Setting, options: Options, raise_errors: bool
) -> list[HeldOutPredictions]:
    folds = setting.resampling.folds
    show = None if options.progress == "auto" else bool(options.progress)
    with progress_bar(len(models) * folds.n_splits, show) as advance:
        if not setting.prefit:
            job = CrossValidation(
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


def _check_refits(folds: Splits, n_refits: int) -> None:
    """Refuse a leave-one-out of which shortcuts leave too much to refit."""
    if are_too_many(n_refits, folds.n_rows):
        check_splits(folds.n_splits, folds.n_rows, "refit")
