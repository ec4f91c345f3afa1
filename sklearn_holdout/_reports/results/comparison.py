"""The result of ``compare_estimators``."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from ..._data import brief, brief_list
from ..._inference import Estimate, confidence_set, difference
from ..._render import Page, Table
from .evaluation import Evaluation
from .pictures import plot_comparison
from .result import Result
from .wording import (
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
    from matplotlib.axes import Axes

_WIDEST_HEADER = 8
_OWN_COLUMNS = ("model", "rank", "low", "high", "excess", "tied_with_best")


Differences: TypeAlias = Mapping[tuple[Any, Any, str], Estimate]


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Models ranked on the same rows, and which of them can be told apart.

    Attributes
    ----------
    metric : str
        The metric that ranks the models.
    evaluations : mapping of name to Evaluation
        Each model's own report, best first.
    baseline : Estimate or None
        The metric of the best constant prediction. None for a scorer that needs a
        fitted model.
    bayes_error : Estimate or None
        The least possible error rate, or cost, if ``bayes`` was given.
    excess : mapping of name to Estimate
        Each model's error rate, or cost, minus ``bayes_error``; empty without one.
    failures : mapping of name to str
        The cause for each model that could not be evaluated, and is not ranked.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_holdout import compare_estimators
    >>> models = {"guess": DummyClassifier(), "bayes": GaussianNB()}
    >>> result = compare_estimators(models, *load_iris(return_X_y=True))
    >>> result.ranking, result.tied_with_best
    (['bayes', 'guess'], ['bayes'])
    >>> result.difference("bayes", "guess").p_value < 0.001
    True
    """

    metric: str
    evaluations: Mapping[Any, Evaluation]
    baseline: Estimate | None
    bayes_error: Estimate | None
    excess: Mapping[Any, Estimate]
    failures: Mapping[Any, str]
    _title: str
    _tied: tuple[Any, ...]
    # By two names and a metric: those that do not come from held-out predictions.
    _known_differences: Differences
    # The ranking metric of the Bayes rule, if that follows from the Bayes error.
    _limit: Estimate | None

    @classmethod
    def _rank(
        cls,
        metric: str,
        evaluations: Mapping[Any, Evaluation],
        differences: Differences,
        *,
        title: str,
        baseline: Estimate | None,
        bayes_error: Estimate | None,
        excess: Mapping[Any, Estimate],
        failures: Mapping[Any, str],
        limit: Estimate | None,
    ) -> "Comparison":
        first = next(iter(evaluations.values()))
        names = sorted(
            evaluations,
            key=lambda name: evaluations[name].metrics[metric].value,
            reverse=first._greater_is_better[metric],
        )
        tied = confidence_set(
            range(len(names)),
            lambda one, other: (
                _difference(
                    evaluations, differences, names[one], names[other], metric
                ).p_value
            ),
            first._confidence,
        )
        return cls(
            metric,
            {name: evaluations[name] for name in names},
            baseline,
            bayes_error,
            {name: excess[name] for name in names if name in excess},
            failures,
            title,
            tuple(names[rank] for rank in tied),
            differences,
            limit,
        )

    @property
    def ranking(self) -> list[Any]:
        """The names, best first."""
        return list(self.evaluations)

    @property
    def best(self) -> Any:
        """The name that ranks first."""
        return next(iter(self.evaluations))

    @property
    def tied_with_best(self) -> list[Any]:
        """``best``, and every other model that the data do not show to be worse.

        The set holds the truly best model at the stated confidence. It allows for the
        number of comparisons, which the p-value of one ``difference`` does not.
        """
        return list(self._tied)

    def difference(self, a: Any, b: Any, metric: str | None = None) -> Estimate:
        """Return one model's metric minus another's, paired on the same rows.

        Parameters
        ----------
        a, b : str
            The models' names.
        metric : str, default=None
            By default, the one that ranks the models.

        Returns
        -------
        Estimate
            With a two-sided ``p_value``, which is NaN where no test holds.
        """
        metric = self.metric if metric is None else metric
        for name in (a, b):
            if name in self.failures:
                cause = first_lines(self.failures[name])
                raise ValueError(f"{brief(name)} has no score, as it failed: {cause}")
            if name not in self.evaluations:
                raise ValueError(
                    f"The model must be one of {brief_list(self.evaluations)}; got "
                    f"{brief(name)}."
                )
            self.evaluations[name]._estimate(metric)
        return _difference(self.evaluations, self._known_differences, a, b, metric)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the ranked intervals, with the Bayes error and the baseline.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        matplotlib Axes
        """
        return plot_comparison(
            ax,
            self._heading(),
            self.metric,
            self._estimates(),
            self._tied,
            self.baseline,
            self._limit,
        )

    def _estimates(self) -> dict[Any, Estimate]:
        return {name: e.metrics[self.metric] for name, e in self.evaluations.items()}

    def _heading(self) -> str:
        confidence = self.evaluations[self.best]._confidence
        return f"{self._title}, {percent(confidence)} intervals"

    def _standing(self, name: Any) -> str:
        if name == self.best:
            return "best"
        return "cannot be told apart" if name in self._tied else "worse"

    def _page(self) -> Page:
        estimates = self._estimates()
        specs = dict(zip(estimates, number_formats([*estimates.values()]), strict=True))
        excess_spec = number_format(
            [*self.excess.values(), self.bayes_error] if self.bayes_error else []
        )
        rows = [
            [
                str(rank),
                short_name(name),
                *value_and_interval(estimate, specs[name]),
                *([f"{self.excess[name].value:{excess_spec}}"] if self.excess else []),
                self._standing(name),
            ]
            for rank, (name, estimate) in enumerate(estimates.items(), 1)
        ]
        excess = ["above Bayes"] * bool(self.excess)
        value = self.metric if len(self.metric) <= _WIDEST_HEADER else "value"
        headers = ["rank", "model", value, "interval", *excess, "versus best"]
        if self.baseline is not None:
            spec = number_formats([*estimates.values(), self.baseline])[-1]
            cells = ["", "baseline", format(self.baseline.value, spec)]
            rows.append(cells + [""] * (len(headers) - len(cells)))
        table = Table(headers, rows, f"rlrr{'r' * len(excess)}l")
        notes = [*self._notes(), *self._bound_note(excess_spec), self._verdict()]
        return Page(self._heading(), [table], notes)

    def _notes(self) -> list[str]:
        best = self.evaluations[self.best]
        notes = []
        if self.metric not in ("accuracy", "error_rate", "cost"):
            notes += positive_class_note(best.pos_label)
        if best._outputs is not None:
            notes.append(f"Each interval is for {best._about.claim.model}.")
        for name, evaluation in self.evaluations.items():
            notes += [
                f"{short_name(name)}: {note}." for note in evaluation._about.notes
            ]
        for name, cause in self.failures.items():
            notes.append(f"{short_name(name)} failed: {first_lines(cause)}")
        return notes

    def _bound_note(self, spec: str) -> list[str]:
        if (bound := self.bayes_error) is None:
            return []
        value = format(bound.value, spec)
        if bound.method.startswith("estimated"):
            return [f"Estimated Bayes error: {value}, at most {bound.high:{spec}}."]
        if bound.method == "given":
            return [f"Bayes error, as given: {value}."]
        if bound.low == bound.high:
            return [f"Exact Bayes error: {value}."]
        reach = (bound.high - bound.low) / 2
        return [f"Bayes error of the known problem: {value}, to within {reach:.0e}."]

    def _verdict(self) -> str:
        best, rivals = short_name(self.best), self._tied[1:]
        if len(self.evaluations) == 1:
            return f"{best} is the only model ranked."
        if not rivals:
            others = self.ranking[1:]
            whom = short_name(others[0]) if len(others) == 1 else "every other model"
            return f"{best} is better than {whom}."
        gap = self.difference(self.best, rivals[0])
        if gap.p_value is None or math.isnan(gap.p_value):
            return f"{best} ranks first, but no test of a difference holds here."
        judge = "these data" if self.evaluations[self.best]._outputs else "the problem"
        return (
            f"{best} ranks first, but {judge} cannot tell it from "
            f"{join_names(rivals, 'or')}."
        )

    def _records(self) -> list[dict[str, Any]]:
        records = []
        for rank, (name, estimate) in enumerate(self._estimates().items(), 1):
            metrics = self.evaluations[name].metrics
            values = {
                f"{key}_metric" if key in _OWN_COLUMNS else key: each.value
                for key, each in metrics.items()
            }
            record = {"model": name, "rank": rank, next(iter(values)): estimate.value}
            record |= {"low": estimate.low, "high": estimate.high}
            if self.excess:
                record["excess"] = self.excess[name].value
            record["tied_with_best"] = name in self._tied
            records.append(record | values)
        return records

    def _contents(self) -> dict[str, Any]:
        return {
            "title": self._title,
            "metric": self.metric,
            "ranking": self.ranking,
            "best": self.best,
            "tied_with_best": self._tied,
            "differences_from_best": {
                name: self.difference(name, self.best) for name in self.ranking[1:]
            },
            "baseline": self.baseline,
            "bayes_error": self.bayes_error,
            "excess": self.excess,
            "failures": self.failures,
            "evaluations": self.evaluations,
        }


def _difference(
    evaluations: Mapping[Any, Evaluation],
    known: Differences,
    a: Any,
    b: Any,
    metric: str,
) -> Estimate:
    if (a, b, metric) in known:
        return known[a, b, metric]
    if gap := known.get((b, a, metric)):
        return replace(gap, value=-gap.value, low=-gap.high, high=-gap.low)
    first, second = (evaluations[name]._measurements[metric] for name in (a, b))
    return difference(first, second, evaluations[a]._confidence)


def all_failed(failures: Mapping[Any, str]) -> ValueError:
    """Return the error for a comparison that has no model left."""
    causes = [
        f"{brief(name)}: {first_lines(cause)}" for name, cause in failures.items()
    ]
    more = [f"{len(causes) - 3} more failed."] * (len(causes) > 3)
    return ValueError("\n".join(["Every model failed.", *causes[:3], *more]))


def complement(estimate: Estimate) -> Estimate:
    """Turn an error rate into an accuracy."""
    return replace(
        estimate, value=1 - estimate.value, low=1 - estimate.high, high=1 - estimate.low
    )
