"""A report cut by a column, and the gaps between its subgroups."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import (
    IntArray,
    as_column,
    brief,
    brief_list,
    check_indices,
    check_length,
    encode_labels,
)
from ..._data.labels import find_missing
from ..._inference import Design, Estimate
from ..._inference.unpaired import unpaired_difference
from ..._render import Page, Table
from .measuring import Measured
from .provenance import Provenance
from .result import MappingResult, with_intervals
from .subgroups_in_time import find_too_brief, with_own_forecasts
from .wording import claim_note, number_formats, percent, short_name, value_and_interval

if TYPE_CHECKING:
    from .evaluation import Evaluation  # noqa: F401

_MOST_SUBGROUPS = 1000
_MOST_SHOWN = 30
# With fewer rows or groups, intervals no longer hold their level in simulation.
_LEAST_ROWS = 20
_LEAST_GROUPS = 5
_TOO_BRIEF = "the subgroup is too brief for errors that persist so long in time"


def cut_by(
    column: Any, whole: Measured, about: Provenance
) -> Iterator[tuple[Any, Measured, Provenance]]:
    """Yield each value of the column that was tested, with its rows measured."""
    outputs = whole.outputs
    check_length(column, "column", len(outputs.target.truth))
    if about.index is not None:
        check_indices({"X": about.index.to_series(), "column": column})
    codes, values = _encode(column)
    if len(values) > _MOST_SUBGROUPS:
        raise ValueError(
            f"column can have {_MOST_SUBGROUPS:,} distinct values; got "
            f"{len(values):,}. Cut it into bands first, as with pandas.qcut."
        )
    codes = codes.astype(np.int16)[outputs.design.rows]
    ends = np.bincount(codes, minlength=len(values)).cumsum()
    members = np.split(codes.argsort(kind="stable"), ends[:-1])
    scorers = {name: each for name, each in whole.scorers.items() if each.methods}
    if not scorers:
        raise ValueError(
            "by needs a metric of predictions; got only scorers that need the fitted "
            "models. Name a metric in scoring, such as 'accuracy'."
        )
    parts = {
        value: with_own_forecasts(outputs.take(at))
        for value, at in zip(values, members, strict=True)
        if len(at) and outputs.has_weight(at)
    }
    are_too_brief = find_too_brief(list(parts.values()), outputs)
    for (value, part), is_too_brief in zip(parts.items(), are_too_brief, strict=True):
        name = f"subgroup {_spell(value)}"
        new_data = f"{about.claim.new_data or 'on new rows'} in {name}"
        claim = replace(about.claim, new_data=new_data)
        own = replace(about, title=f"{about.title}, {name}", claim=claim)
        reason = _TOO_BRIEF if is_too_brief else None
        own = own.refusing(_why_too_small(part.design) or reason)
        yield value, Measured.of(part, scorers), own


def _encode(column: Any) -> tuple[IntArray, list[Any]]:
    """Return codes and sorted values, of which the last is None if any is missing."""
    try:
        codes, values = encode_labels(column, "column")
        return codes, _as_keys(values)
    except ValueError:
        cells = as_column(column, "column")
        missing = find_missing(cells)
        if isinstance(column, np.ma.MaskedArray):
            missing |= np.ma.getmaskarray(column).ravel()
        if not missing.any():
            raise
    present, values = encode_labels(cells[~missing], "column")
    codes = np.full(len(cells), len(values))
    codes[~missing] = present
    return codes, [*_as_keys(values), None]


def _as_keys(values: np.ndarray) -> list[Any]:
    # tolist makes whole numbers of dates in nanoseconds.
    return list(values) if values.dtype.kind in "mM" else values.tolist()


def _spell(value: Any) -> str:
    return "(missing)" if value is None else short_name(value)


def _why_too_small(design: Design) -> str | None:
    if design.weights is not None:
        design = design.take(np.flatnonzero(design.weights))
    if design.n_distinct_rows < _LEAST_ROWS:
        return f"the subgroup has fewer than {_LEAST_ROWS} tested rows"
    if design.groups is not None and len(np.unique(design.groups)) < _LEAST_GROUPS:
        return f"the subgroup has fewer than {_LEAST_GROUPS} groups"
    return None


@dataclass(frozen=True, repr=False, eq=False)
class Subgroups(MappingResult["Evaluation"]):
    """Maps each value of a column to the :class:`Evaluation` of its rows.

    Rows whose value is missing are under ``None``. A value that no test row has is
    absent, and a metric that a subgroup's rows cannot give is NaN.
    """

    _about: Provenance

    def difference(self, a: Any, b: Any, metric: str | None = None) -> Estimate:
        """Return one subgroup's metric minus another's.

        Parameters
        ----------
        a, b : object
            Two values of the column.
        metric : str, default=None
            By default, the first.

        Returns
        -------
        Estimate
            With a two-sided ``p_value``, which is NaN where no test holds.
        """
        if (unknown := [value for value in (a, b) if value not in self]) or a == b:
            raise ValueError(
                f"a and b must be two of {brief_list(self)}; got "
                f"{brief(unknown[0]) if unknown else f'{brief(a)} twice'}."
            )
        first, second = self[a], self[b]
        metric = first._metric_key(metric)
        gap = first.metrics[metric].value - second.metrics[metric].value
        for each in (first.metrics[metric], second.metrics[metric]):
            if math.isnan(each.low):
                return replace(each, value=gap, p_value=math.nan)
        pair = [each._measurement(metric, "difference") for each in (first, second)]
        return unpaired_difference(pair[0], pair[1], first._confidence)

    def _page(self) -> Page:
        first = next(iter(self.values()))
        metric, shown = first._metric_key(None), list(self.items())[:_MOST_SHOWN]
        specs = number_formats([each.metrics[metric] for _, each in shown])
        rows = [
            [
                _spell(value),
                f"{each._n_rows:,}",
                *value_and_interval(each.metrics[metric], spec),
                "" if each.baseline is None else format(each.baseline.value, spec),
            ]
            for (value, each), spec in zip(shown, specs, strict=True)
        ]
        headers = ["subgroup", "rows", short_name(metric), "interval", "baseline"]
        notes = [claim_note(self._about.claim)]
        if len(self) > len(shown) or len(first.metrics) > 1:
            notes.append(f"to_frame() has every metric of all {len(self):,} subgroups.")
        reasons = dict.fromkeys(each._about.claim.refusal for each in self.values())
        notes += [
            f"There is no interval where {reason}."
            for reason in reasons
            if reason not in (None, self._about.claim.refusal)
        ]
        level = percent(first._confidence)
        title = f"{self._about.title}, by subgroup, {level} intervals"
        return Page(title, [Table(headers, rows, "lrrrr")], [*notes, self._verdict()])

    def _verdict(self) -> str:
        """Test the two subgroups that lie furthest apart, allowing for all pairs."""
        if refusal := self._about.claim.refusal:
            return f"No claim is made: {refusal}."
        metric = next(iter(self.values()))._metric_key(None)
        found = {value: each.metrics[metric] for value, each in self.items()}
        found = {v: each for v, each in found.items() if not math.isnan(each.low)}
        if len(found) < 2:
            return "Fewer than two subgroups have an interval, so no gap is tested."
        top = max(found, key=lambda value: found[value].low)
        bottom = min((v for v in found if v != top), key=lambda v: found[v].high)
        gap, name = self.difference(top, bottom), short_name(metric)
        if (gap.p_value or 0.0) * math.comb(len(found), 2) < 1 - gap.confidence:
            higher, lower = (top, bottom) if gap.value > 0 else (bottom, top)
            return f"The {name} is higher in {_spell(higher)} than in {_spell(lower)}."
        return f"These data do not show a gap in {name} between the subgroups."

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"subgroup": value, "rows": each._n_rows} | with_intervals(each.metrics)
            for value, each in self.items()
        ]
