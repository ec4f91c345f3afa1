"""What a printed comparison says."""

import math
from typing import TYPE_CHECKING, Any

from ..._data.messages import as_sentence
from ..._render import Page, Table
from .bayes_bound import bound_note, is_estimated
from .result import with_intervals
from .wording import (
    claim_note,
    first_lines,
    join_names,
    number_format,
    number_formats,
    positive_class_note,
    short_name,
    value_and_interval,
)

if TYPE_CHECKING:
    from .comparison import Comparison

_WIDEST_HEADER = 8
_MOST_SHOWN = 15
# As a share of the shorter side of the winner's interval.
_NOTABLE_OPTIMISM = 0.2
_OWN_COLUMNS = ("model", "rank", "low", "high", "excess", "tied_with_best", "failure")


def comparison_page(result: "Comparison") -> Page:
    shown = result.ranking[:_MOST_SHOWN]
    bound = result.bayes_error
    excess_spec = number_format([*result.excess.values(), bound] if bound else [])
    tables = [_ranking_table(result, shown, excess_spec)]
    if len(shown) > 1:
        tables.append(_difference_table(result, shown[1:]))
    notes = _notes(result, shown) + ([bound_note(bound, excess_spec)] if bound else [])
    return Page(result._heading(), tables, [*notes, verdict(result)])


def _ranking_table(result: "Comparison", shown: list[Any], excess_spec: str) -> Table:
    estimates = [result.evaluations[name].metrics[result.metric] for name in shown]
    specs = number_formats(estimates)
    rows = []
    for rank, name in enumerate(shown):
        standing = "cannot be told apart" if name in result._tied else "worse"
        rows.append(
            [
                str(rank + 1),
                short_name(name),
                *value_and_interval(estimates[rank], specs[rank]),
                *([_excess_cell(result, name, excess_spec)] if result.excess else []),
                standing if rank else "best",
            ]
        )
    loss = "excess cost" if result._bayes_metric == "cost" else "excess error"
    excess = [loss] * bool(result.excess)
    value = result.metric if len(result.metric) <= _WIDEST_HEADER else "value"
    headers = ["rank", "model", value, "interval", *excess, "versus best"]
    if (baseline := result.baseline) is not None:
        spec = number_formats([*estimates, baseline])[-1]
        cells = ["", "baseline", format(baseline.value, spec)]
        rows.append(cells + [""] * (len(headers) - len(cells)))
    return Table(headers, rows, f"rlrr{'r' * len(excess)}l")


def _excess_cell(result: "Comparison", name: Any, spec: str) -> str:
    excess = result.excess[name].value
    return (
        "within noise"
        if excess <= 0 and is_estimated(result.bayes_error)
        else f"{excess:{spec}}"
    )


def _difference_table(result: "Comparison", others: list[Any]) -> Table:
    gaps = [result.difference(name, result.best) for name in others]
    rows = [
        [short_name(name), *value_and_interval(gap, spec)]
        for name, gap, spec in zip(others, gaps, number_formats(gaps), strict=True)
    ]
    return Table(["model", "minus the best", "interval"], rows, "lrr")


def _notes(result: "Comparison", shown: list[Any]) -> list[str]:
    best, notes = result.evaluations[result.best], []
    if n_hidden := len(result.evaluations) - len(shown):
        notes.append(f"{n_hidden:,} more rank lower; to_frame() lists them all.")
    if result.metric not in ("accuracy", "error_rate", "cost"):
        notes += positive_class_note(best.pos_label)
    if best._baseline_rule:
        notes.append(f"The baseline {best._baseline_rule}.")
    abouts = {name: result.evaluations[name]._about for name in shown}
    by_sentence: dict[str, list[Any]] = {}
    for name, about in abouts.items():
        by_sentence.setdefault(claim_note(about.claim), []).append(name)
    for name, about in abouts.items():
        for note in about.notes:
            by_sentence.setdefault(as_sentence(note), []).append(name)
    for sentence, names in by_sentence.items():
        if len(names) < len(shown):
            sentence = (
                f"{join_names(names, 'and')}: {sentence[0].lower()}{sentence[1:]}"
            )
        notes.append(sentence)
    failures = list(result.failures.items())
    notes += [
        f"{short_name(name)} failed: {first_lines(cause)}"
        for name, cause in failures[:_MOST_SHOWN]
    ]
    if len(failures) > _MOST_SHOWN:
        notes.append(f"{len(failures) - _MOST_SHOWN:,} more failed.")
    return notes


def verdict(result: "Comparison") -> str:
    """Return the sentence that can be quoted on its own."""
    best, name = result.evaluations[result.best], short_name(result.best)
    if refusal := best._about.claim.refusal:
        return f"{name} ranks first, but no claim is made: {refusal}."
    doubt = ""
    if best._lead is not None and not result.beats_baseline:
        doubt = " It is not shown to beat the baseline."
    return f"{name} {_standing(result)}.{_after_picking(result)}{doubt}"


def _after_picking(result: "Comparison") -> str:
    """Give the winner's corrected score, if the correction is worth a reader's time."""
    plain, found = (
        result.evaluations[result.best].metrics[result.metric],
        result.selected,
    )
    margin = min(plain.high - plain.value, plain.value - plain.low)
    if found is None or not abs(found.value - plain.value) > _NOTABLE_OPTIMISM * margin:
        return ""
    return (
        f" Allowing for its being the best of {len(result.evaluations):,}, its "
        f"{short_name(result.metric)} is {found:{number_format([found])}}."
    )


def _standing(result: "Comparison") -> str:
    others, rivals = result.ranking[1:], result._tied[1:]
    if not others:
        return "is the only model ranked"
    if not rivals:
        beaten = "every other model"
        if len(others) == 1:
            beaten = short_name(others[0])
        elif result.failures:
            beaten = f"the {len(others):,} other models that were measured"
        return f"is better than {beaten}{_scope(result)}"
    p_value = result.difference(result.best, rivals[0]).p_value
    if p_value is None or math.isnan(p_value):
        return "ranks first, but no test of a difference holds here"
    is_known = result.evaluations[result.best].engine.startswith("known problem")
    judge = "the problem" if is_known else "these data"
    return f"ranks first, but {judge} cannot tell it from {join_names(rivals, 'or')}"


def _scope(result: "Comparison") -> str:
    """Name the new data, and the train rows if they were few: a win may need both."""
    claims = [each._about.claim for each in result.evaluations.values()]
    sizes = filter(None, (each.trained_on for each in claims))
    clauses = claims[0].new_data, next((f"when {size}" for size in sizes), "")
    return "".join(f" {clause}" for clause in clauses if clause)


def comparison_records(result: "Comparison") -> list[dict[str, Any]]:
    records = []
    for rank, (name, report) in enumerate(result.evaluations.items(), 1):
        cells = with_intervals(
            {
                f"{key}_metric" if key in _OWN_COLUMNS else key: each
                for key, each in report.metrics.items()
            }
        )
        first = report.metrics[result.metric]
        record = {"model": name, "rank": rank, next(iter(cells)): first.value}
        record |= {"low": first.low, "high": first.high}
        if result.excess:
            record["excess"] = result.excess[name].value
        records.append(record | {"tied_with_best": name in result._tied} | cells)
    return records + [
        {"model": name, "tied_with_best": False, "failure": cause}
        for name, cause in result.failures.items()
    ]
