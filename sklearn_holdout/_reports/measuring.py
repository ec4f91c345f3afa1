"""One model's run becomes its report."""

from collections.abc import Sequence
from typing import Any

from .._engine import HeldOutPredictions
from .arguments import Options
from .claim import Claim
from .fitting import Setting
from .responses import read_outputs
from .results.evaluation import Evaluation
from .results.provenance import Provenance


def measure_model(
    name: Any,
    held_out: HeldOutPredictions,
    notes: Sequence[str],
    setting: Setting,
    options: Options,
    claim: Claim,
) -> Evaluation:
    """Return the report, or raise ``Unavailable``. ``notes`` are clauses to show."""
    resampling = setting.resampling
    outputs = read_outputs(held_out, setting.target, resampling.design, setting.weights)
    about = Provenance(f"{name} on {resampling.description}", claim, tuple(notes))
    return Evaluation._of(
        outputs, setting.criteria, options.confidence, held_out.engine, about
    )
