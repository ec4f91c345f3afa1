"""One model's run becomes its report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from .._engine import HeldOutPredictions
from .arguments import Options
from .claim import Claim
from .estimators import FixedRule
from .fitting import Setting
from .responses import read_outputs
from .results.evaluation import Evaluation
from .results.measuring import Measured
from .results.outputs import NOT_FROM_SHORTCUT
from .results.provenance import Provenance, describe_run


def measure_model(
    name: Any,
    estimator: Any,
    held_out: HeldOutPredictions,
    notes: Sequence[str],
    setting: Setting,
    options: Options,
    claim: Claim,
) -> Evaluation:
    """Return the report, or raise ``Unavailable``. ``notes`` are clauses to show."""
    resampling = setting.resampling
    outputs = read_outputs(held_out, setting.target, resampling.design, setting.weights)
    served = held_out.shortcut
    if served and "predict_proba" not in served and hasattr(estimator, "predict_proba"):
        faults = {"predict_proba": NOT_FROM_SHORTCUT, **outputs.faults}
        outputs = replace(outputs, faults=faults)
    found = Measured.as_asked(outputs, setting.scoring)
    title = f"{name} on {resampling.description}"
    index = setting.X.index if hasattr(setting.X, "iloc") else None
    about = Provenance(
        title, claim, (*notes, *found.notes), held_out.engine, None, index
    )
    report = Evaluation._of(found, about, options.confidence)
    if not setting.keeps_estimators:
        return report
    fitted = (held_out.outcome(split).estimator for split in sorted(held_out.outcomes))
    models = (each.rule if isinstance(each, FixedRule) else each for each in fitted)
    return replace(report, estimators=tuple(models))


def record_run(
    evaluations: Mapping[Any, Evaluation],
    estimators: Mapping[Any, Any],
    setting: Setting,
    options: Options,
) -> tuple[dict[Any, Evaluation], dict[str, Any]]:
    """Return the reports, each with the record of its run, and that of all models."""
    run = describe_run(
        estimators,
        options.random_state,
        setting.resampling.description,
        options.cv,
        setting.target.costs,
        weighted=setting.weights is not None,
    )
    reprs = dict(zip(estimators, run["estimators"].items(), strict=True))
    return {
        name: replace(
            each,
            _about=replace(each._about, run=run | {"estimators": dict([reprs[name]])}),
        )
        for name, each in evaluations.items()
    }, run
