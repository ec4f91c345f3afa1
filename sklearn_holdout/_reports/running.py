"""Models are run on the same splits, and each is measured."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._meta_estimators import last_step
from .._metrics import LABELS
from .arguments import Options
from .estimators import claim_for
from .fitting import Setting, make_candidate
from .measuring import measure_model
from .predicting import predict_models
from .resampling import Resampling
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
            models[name], notes[name] = make_candidate(estimator, setting)
        except Unavailable as reason:
            failures[name] = str(reason)
    resampling = setting.resampling
    try:
        results = predict_models(
            list(models.values()), setting, options, raise_errors=raise_errors
        )
    except ValueError as error:
        if resampling.untrained_classes is None:
            raise
        raise ValueError(_with_untrained_classes(str(error), resampling)) from error
    for name in models:
        held_out, run_notes, refusal = results.pop(0)
        claim = replace(resampling.claim, refusal=resampling.claim.refusal or refusal)
        if not setting.prefit:
            claim = claim_for(estimators[name], claim)
        all_notes = [*notes[name], *resampling.notes, *run_notes]
        try:
            measured[name] = measure_model(
                name, estimators[name], held_out, all_notes, setting, options, claim
            )
        except Unavailable as reason:
            failures[name] = str(reason)
            if held_out.failure:
                failures[name] = _with_untrained_classes(str(reason), resampling)
    return measured, {name: failures[name] for name in estimators if name in failures}


def _check_methods(estimator: Any, setting: Setting) -> None:
    """Refuse before any fit, unless fitting may decide which methods there are."""
    last = last_step(estimator)
    if setting.scoring.are_defaults or any(
        hasattr(last, name) for name in ("estimator", "estimators")
    ):
        return
    for name, scorer in setting.scoring.by_name.items():
        methods = scorer.methods
        if methods not in ((), LABELS) and not any(hasattr(last, m) for m in methods):
            raise cannot_score(name, lacks(methods))


def _with_untrained_classes(message: str, resampling: Resampling) -> str:
    """Name the classes whose absence from train may be why a fit failed."""
    if (clause := resampling.untrained_classes) is None:
        return message
    return (
        f"A fit failed, and {clause}. If that is the cause, merge or drop rare "
        f"classes. The error: {message}"
    )
