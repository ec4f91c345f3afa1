"""The result of ``evaluate_learning_curve``."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import IntArray
from ..._data.messages import as_sentence
from ..._inference import Estimate, difference
from ..._render import Canvas, Curve, Document, Page, Table, draw_curves
from .bayes_bound import bound_note, complement, limit_of
from .evaluation import Evaluation
from .provenance import run_as_text
from .result import StorableResult, with_intervals
from .wording import (
    first_lines,
    number_format,
    number_formats,
    percent,
    short_name,
    value_and_interval,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class LearningCurve(StorableResult):
    """How a model's score grew with its train rows. It says nothing beyond them.

    Attributes
    ----------
    sizes : ndarray of shape (n_sizes,)
        The number of train rows, ascending; their mean where the splits differ.
    evaluations : tuple of Evaluation
        The report for each size.
    gain : Estimate
        The first metric on the most rows minus its mean on about half as many, paired
        on the same test rows. For a loss, an improvement is negative.
    bayes_error : Estimate or None
        The least possible error rate, or cost, if ``bayes`` was given.
    failures : mapping of int to str
        The cause for each size on which the model could not be fitted.
    """

    sizes: IntArray
    evaluations: tuple[Evaluation, ...]
    gain: Estimate
    bayes_error: Estimate | None
    failures: Mapping[int, str]
    _title: str
    _bayes_metric: str

    @classmethod
    def _of(
        cls,
        by_size: Mapping[int, Evaluation],
        failures: Mapping[int, str],
        title: str,
        bayes_error: Estimate | None,
        bayes_metric: str,
    ) -> "LearningCurve":
        sizes, reports = np.array(list(by_size)), tuple(by_size.values())
        full, half = reports[-1], reports[_half(sizes)]
        pair = [
            each._measurement(full._metric_key(None), "gain") for each in (full, half)
        ]
        gap = difference(pair[0], pair[1], full._confidence, against_average=True)
        gain = full._about.claimed(gap)
        return cls(sizes, reports, gain, bayes_error, failures, title, bayes_metric)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the first metric against the train rows, with the Bayes bound if given.

        Beside a Bayes error, an accuracy is drawn as the error rate.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib Axes
        """
        return self._draw(ax)

    def _draw(self, ax: Canvas) -> "Axes":
        name, estimates, references = self._metric, self._estimates(), []
        metric = self.evaluations[-1]._scoring[name].metric
        if self.bayes_error and limit_of(metric, self.bayes_error, self._bayes_metric):
            if metric == "accuracy":
                name, estimates = "error_rate", list(map(complement, estimates))
            level = np.full(2, self.bayes_error.value)
            label = f"Bayes bound: {level[0]:{number_format(estimates)}}"
            references = [Curve(label, 1.0 * self.sizes[[0, -1]], level, level, level)]
        curve = Curve.of("held-out score", self.sizes, estimates)
        labels = "train rows", short_name(name)
        ax = draw_curves(ax, [curve], references, self._heading(), labels, limits=None)
        ax.set_xscale("log")
        ax.set_xticks(self.sizes, [f"{size:,}" for size in self.sizes])
        ax.minorticks_off()
        return ax

    @property
    def _metric(self) -> str:
        return self.evaluations[-1]._metric_key(None)

    def _estimates(self) -> list[Estimate]:
        return [each.metrics[self._metric] for each in self.evaluations]

    def _heading(self) -> str:
        return f"{self._title}, {percent(self.gain.confidence)} intervals"

    def _page(self) -> Page:
        estimates = self._estimates()
        specs = number_formats(estimates)
        rows = [
            [f"{size:,}", *value_and_interval(each, spec)]
            for size, each, spec in zip(self.sizes, estimates, specs, strict=True)
        ]
        table = Table(["train rows", short_name(self._metric), "interval"], rows, "rrr")
        about = self.evaluations[-1]._about
        notes = [as_sentence(note) for note in about.notes]
        notes += [
            f"On {size:,} rows the model failed: {first_lines(cause)}"
            for size, cause in sorted(self.failures.items())
        ]
        if self.bayes_error is not None:
            notes.append(
                bound_note(self.bayes_error, number_format([self.bayes_error]))
            )
        return Page(self._heading(), [table], [*notes, self._verdict()])

    def _verdict(self) -> str:
        gain, full = self.gain, self.evaluations[-1]
        if refusal := full._about.claim.refusal:
            return f"No claim is made: {refusal}."
        change = (
            f"from {self.sizes[_half(self.sizes)]:,} to {self.sizes[-1]:,} train rows, "
            f"the {short_name(self._metric)} {full._about.claim.new_data}".rstrip()
            + f" changed by {gain:{number_format([gain])}}"
        )
        if math.isnan(gain.low):
            return f"No test holds here of whether more rows helped: {change}."
        if gain.low <= 0 <= gain.high:
            return f"More rows are not shown to have helped: {change}."
        helped = (gain.value > 0) == full._is_score(self._metric)
        return f"More rows {'still helped' if helped else 'did harm'}: {change}."

    def _document(self) -> Document:
        run = run_as_text(self.evaluations[-1]._about.run)
        return Document([self._page()], {"learning curve": self._draw}, run)

    def _records(self) -> list[dict[str, Any]]:
        return [
            {"train_rows": size} | with_intervals(each.metrics)
            for size, each in zip(self.sizes, self.evaluations, strict=True)
        ]

    def _contents(self) -> dict[str, Any]:
        return {
            "title": self._title,
            "verdict": self._verdict(),
            "sizes": self.sizes,
            "gain": self.gain,
            "bayes_error": self.bayes_error,
            "bayes_metric": self._bayes_metric,
            "failures": self.failures,
            "evaluations": self.evaluations,
        }

    def _with_predictions(self) -> dict[str, Any]:
        kept = [each.to_dict(predictions=True) for each in self.evaluations]
        return self._contents() | {"evaluations": kept}


def _half(sizes: IntArray) -> int:
    """Find the size that is nearest to half of the largest."""
    return int(np.abs(np.log(2 * sizes[:-1] / sizes[-1])).argmin())
