"""Models are run on the same splits, and each is measured."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._engine import HeldOutPredictions
from .._meta_estimators import last_step
from .._metrics import LABELS
from .arguments import Options
from .estimators import FixedRule, claim_for
from .fitting import Setting, make_candidate
from .predicting import predict_models
from .resampling import Resampling
from .responses import read_outputs
from .results.evaluation import Evaluation
from .results.measuring import Measured, cannot_score
from .results.outputs import NOT_FROM_SHORTCUT, Unavailable, lacks
from .results.provenance import Provenance, describe_run


def run_models(
    estimators: Mapping[Any, Any],
    setting: Setting,
    options: Options,
    *,
    raise_errors: bool,
) -> tuple[dict[Any, Evaluation], dict[Any, str], dict[str, Any]]:
    """Return the models' reports, why any other has none, and the record of the run."""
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
    run = describe_run(
        estimators,
        options.random_state,
        resampling.description,
        options.cv,
        setting.target.costs,
        weighted=setting.weights is not None,
    )
    reprs = dict(zip(estimators, run["estimators"].items(), strict=True))
    for name in models:
        held_out, run_notes, refusal = results.pop(0)
        claim = replace(resampling.claim, refusal=resampling.claim.refusal or refusal)
        about = Provenance(
            f"{name} on {resampling.description}",
            claim if setting.prefit else claim_for(estimators[name], claim),
            (*notes[name], *resampling.notes, *run_notes),
            held_out.engine,
            run | {"estimators": dict([reprs[name]])},
            setting.X.index if hasattr(setting.X, "iloc") else None,
        )
        try:
            measured[name] = _report(
                estimators[name], held_out, about, setting, options.confidence
            )
        except Unavailable as reason:
            failures[name] = str(reason)
            if held_out.failure:
                failures[name] = _with_untrained_classes(str(reason), resampling)
    failures = {name: failures[name] for name in estimators if name in failures}
    return measured, failures, run


def _report(
    estimator: Any,
    held_out: HeldOutPredictions,
    about: Provenance,
    setting: Setting,
    confidence: float,
) -> Evaluation:
    """Measure one model's predictions, or raise ``Unavailable``."""
    design = setting.resampling.design
    outputs = read_outputs(held_out, setting.target, design, setting.weights)
    served = held_out.shortcut
    if served and "predict_proba" not in served and hasattr(estimator, "predict_proba"):
        faults = {"predict_proba": NOT_FROM_SHORTCUT, **outputs.faults}
        outputs = replace(outputs, faults=faults)
    found = Measured.as_asked(outputs, setting.scoring)
    about = replace(about, notes=(*about.notes, *found.notes))
    report = Evaluation._of(found, about, confidence)
    if not setting.keeps_estimators:
        return report
    fitted = (held_out.outcome(split).estimator for split in sorted(held_out.outcomes))
    models = (each.rule if isinstance(each, FixedRule) else each for each in fitted)
    return replace(report, estimators=tuple(models))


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
