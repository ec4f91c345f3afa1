"""What a printed evaluation says."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import FloatArray
from ..._data.messages import as_sentence
from ..._inference.measurement import NO_INTERVAL
from ..._render import Page, Table
from .wording import (
    claim_subject,
    first_lines,
    join_names,
    number_format,
    number_formats,
    percent,
    positive_class_note,
    short_name,
    value_and_interval,
)

if TYPE_CHECKING:
    from .evaluation import Evaluation


def evaluation_page(report: "Evaluation") -> Page:
    held_out = report._held_out
    has_folds = len(next(iter(report.fold_scores.values()))) > 1 and not (
        held_out and held_out.outputs.design.has_one_row_tests
    )
    headers = ["metric", "value", "interval", *["fold mean", "min", "max"] * has_folds]
    rows = []
    for name, estimate in report.metrics.items():
        spec = number_format([estimate])
        figures = _fold_figures(report.fold_scores[name]).values() if has_folds else ()
        folds = ["" if math.isnan(x) else format(x, spec) for x in figures]
        rows.append([short_name(name), *value_and_interval(estimate, spec), *folds])
    notes = positive_class_note(report.pos_label)
    if (baseline := report.baseline) is not None:
        name = report._metric_key(None)
        spec = number_formats([report.metrics[name], baseline])[-1]
        cells = [f"baseline {short_name(name)}", format(baseline.value, spec)]
        rows.append(cells + [""] * (len(headers) - len(cells)))
        notes.append(f"The baseline {report._baseline_rule}.")
    if any(math.isinf(each.high - each.low) for each in report.metrics.values()):
        notes.append(
            "An infinite end means that the errors' tail is too heavy to set one. The "
            "mean absolute error is less affected."
        )
    bare = [k for k, each in report.metrics.items() if each.method == NO_INTERVAL]
    if bare:
        notes.append(
            f"No interval holds for {join_names(bare, 'or')}: too few rows, groups or "
            "periods decide it, or its terms never vary."
        )
    notes += [as_sentence(note) for note in report._about.notes]
    by_reason: dict[str, list[str]] = {}
    for name, reason in sorted(report.left_out.items()):
        by_reason.setdefault(first_lines(reason), []).append(name)
    for reason, names in by_reason.items():
        verb = "is" if len(names) == 1 else "are"
        notes.append(f"{join_names(names, 'and')} {verb} left out: {reason}")
    table = Table(headers, rows, "lrrrrr"[: len(headers)])
    return Page(report._heading(), [table], [*notes, verdict(report)])


def verdict(report: "Evaluation") -> str:
    """Return the sentence that can be quoted on its own."""
    name, estimate = next(iter(report.metrics.items()))
    spec, name, claim = number_format([estimate]), short_name(name), report._about.claim
    value, low, high = (
        format(x, spec) for x in (estimate.value, estimate.low, estimate.high)
    )
    if math.isnan(estimate.value):
        return f"These rows give no {name}: {first_lines(estimate.method)}"
    if claim.refusal:
        return f"No claim is made for the {name} of {value}: {claim.refusal}."
    if math.isnan(estimate.low):
        return f"The {name} is {value}, but these data give no interval for it."
    if estimate.low == estimate.high:
        return f"The {name} is exactly {value}."
    doubt = ""
    if report.baseline is not None and not report.beats_baseline:
        spec = number_formats([estimate, report.baseline])[-1]
        baseline = format(report.baseline.value, spec)
        doubt = f", which is not shown to beat the baseline's {baseline}"
    where = f"between {low} and {high}"
    if math.isinf(estimate.high):
        where = f"at least {low}, and may be far more"
    elif math.isinf(estimate.low):
        where = f"at most {high}, and may be far less"
    return (
        f"With {percent(estimate.confidence)} confidence, the {name} of "
        f"{claim_subject(claim)} is {where}{doubt}."
    )


def evaluation_records(report: "Evaluation") -> list[dict[str, Any]]:
    return [
        {"metric": name, "value": each.value, "low": each.low, "high": each.high}
        | _fold_figures(report.fold_scores[name])
        | {"method": each.method}
        for name, each in report.metrics.items()
    ]


def _fold_figures(scores: FloatArray) -> dict[str, float]:
    scores = scores[~np.isnan(scores)]
    return {
        f"fold_{figure}": float(getattr(scores, figure)()) if len(scores) else math.nan
        for figure in ("mean", "min", "max")
    }
