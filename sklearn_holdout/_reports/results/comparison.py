"""The result of ``compare_estimators``."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any

from ..._data import brief, brief_list
from ..._inference import Estimate, confidence_set
from ..._inference.winner import estimate_winner
from ..._render import Document, Page
from .comparison_page import comparison_page, comparison_records, verdict
from .evaluation import Evaluation
from .plots import CURVE_KINDS, evaluation_kinds, plot_comparison
from .provenance import run_as_text
from .result import StorableResult, as_json
from .wording import first_lines, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_IN_DOCUMENT = 10
_MOST_FOR_ALL_PAIRS = 20


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(StorableResult):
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
    selected : Estimate or None
        The metric of ``best``, allowing for its having been picked on these rows. None
        for models on a known problem, without data.
    params : mapping of name to mapping
        If the models were a search's candidates, each one's parameters.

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
    failures: Mapping[Any, str]
    _title: str
    _run: Mapping[str, Any] | None
    bayes_error: Estimate | None = None
    excess: Mapping[Any, Estimate] = field(default_factory=dict)
    # The metric that the Bayes error is the least value of, if that is known.
    _bayes_metric: str | None = None
    # By two names and a metric: those that do not come from held-out predictions.
    _known_differences: Mapping[tuple[Any, Any, str], Estimate] = field(
        default_factory=dict
    )
    _tied: tuple[Any, ...] = ()
    selected: Estimate | None = None
    params: Mapping[Any, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def _rank(
        cls,
        evaluations: Mapping[Any, Evaluation],
        failures: Mapping[Any, str],
        run: Mapping[str, Any],
        **fields: Any,
    ) -> "Comparison":
        """Sort the models by their first metric, and find who may be best."""
        if not evaluations:
            causes = [f"{brief(k)}: {first_lines(why)}" for k, why in failures.items()]
            more = [f"{len(causes) - 3} more failed."] * (len(causes) > 3)
            raise ValueError("\n".join(["Every model failed.", *causes[:3], *more]))
        first = next(iter(evaluations.values()))
        metric = first._metric_key(None)
        names = sorted(
            evaluations,
            key=lambda name: evaluations[name].metrics[metric].value,
            reverse=first._is_score(metric),
        )
        ranked = {name: evaluations[name] for name in names}
        title = f"Ranked by {metric} on {run['design']}"
        baseline = ranked[names[0]].baseline
        result = cls(metric, ranked, baseline, failures, title, run, **fields)

        def p_value(one: int, other: int) -> float | None:
            # Testing fewer of the pairs is on the safe side, and takes linear time.
            if one and len(names) > _MOST_FOR_ALL_PAIRS:
                return None
            return result.difference(names[one], names[other]).p_value

        tied = confidence_set(range(len(names)), p_value, first._confidence)
        return replace(
            result,
            excess={
                name: result.excess[name] for name in names if name in result.excess
            },
            _tied=tuple(names[rank] for rank in tied),
            selected=_winner_of(ranked.values(), metric) if first._held_out else None,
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

    @property
    def beats_baseline(self) -> bool:
        """Whether ``best`` beats ``baseline`` in a test that allows for its rivals."""
        return self.evaluations[self.best]._leads(len(self.evaluations))

    def difference(self, a: Any, b: Any, metric: str | None = None) -> Estimate:
        """Return one model's metric minus another's, paired on the same rows.

        Parameters
        ----------
        a, b : str
            The models' names. ``b`` may also be ``"baseline"``, the best constant
            prediction by that metric.
        metric : str, default=None
            By default, the one that ranks the models.

        Returns
        -------
        Estimate
            With a two-sided ``p_value``, which is NaN where no test holds.
        """
        if self._is_baseline(a) and not self._is_baseline(b):
            return _negated(self.difference(b, a, metric))
        first = self._evaluation(a)
        key = first._metric_key(metric)
        if self._is_baseline(b):
            return first._from_baseline(key)
        second, known = self._evaluation(b), self._known_differences
        second._metric_key(key)
        if (a, b, key) in known:
            return known[a, b, key]
        if (b, a, key) in known:
            return _negated(known[b, a, key])
        caller = "This difference"
        other = second._measurement(key, caller)
        gap = first._measured(caller).difference(key, other, first._confidence)
        return second._about.claimed(first._about.claimed(gap))

    def no_worse(
        self, a: Any, than: Any, margin: float = 0.01, metric: str | None = None
    ) -> bool:
        """Tell whether a model is shown to be at most ``margin`` behind another.

        This is a test of non-inferiority: the worse end of the interval for their
        difference must lie within the margin.

        Parameters
        ----------
        a, than : str
            The models' names, as in ``difference``.
        margin : float, default=0.01
            The largest loss that is acceptable, in the metric's units.
        metric : str, default=None
            By default, the one that ranks the models.

        Returns
        -------
        bool
            False also where the difference has no interval.
        """
        if not isinstance(margin, Real) or not 0 <= float(margin) < math.inf:
            raise ValueError(
                f"margin must be a number, at least 0; got {brief(margin)}. Give the "
                "largest loss that you would accept, such as 0.01."
            )
        gap = self.difference(a, than, metric)
        model = self._evaluation(than if self._is_baseline(a) else a)
        behind = -gap.low if model._is_score(model._metric_key(metric)) else gap.high
        return bool(behind <= margin)

    def plot(self, ax: "Axes | None" = None, *, kind: str = "ranking") -> "Axes":
        """Draw the ranking, the differences from the best, or the models' curves.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, in a new figure.
        kind : str, default="ranking"
            - ``"ranking"``: the intervals, with the Bayes bound and the baseline.
            - ``"differences"``: each model minus the best. Pairing the rows makes these
              narrower, so a model can be worse although its own interval overlaps.
            - ``"roc"``, ``"precision_recall"``, ``"calibration"``: for two classes, the
              best six models' curves, as in :meth:`Evaluation.plot`.

        Returns
        -------
        matplotlib Axes
        """
        return plot_comparison(self, kind, ax)

    def _document(self) -> Document:
        reports = list(self.evaluations.values())[:_MOST_IN_DOCUMENT]
        kinds = ["ranking", *["differences"] * (len(reports) > 1)]
        if self.evaluations[self.best].pos_label is not None:
            kinds += [
                kind for kind in evaluation_kinds(reports[0]) if kind in CURVE_KINDS
            ]
        pages = [self._page(), *(each._page() for each in reports)]
        plots = {kind: partial(plot_comparison, self, kind) for kind in kinds}
        return Document(pages, plots, run_as_text(self._run))

    def _heading(self) -> str:
        confidence = self.evaluations[self.best]._confidence
        return f"{self._title}, {percent(confidence)} intervals"

    def _is_baseline(self, name: Any) -> bool:
        is_model = name in self.evaluations or name in self.failures
        return name == "baseline" and not is_model

    def _evaluation(self, name: Any) -> Evaluation:
        if name in self.failures:
            cause = first_lines(self.failures[name])
            raise ValueError(f"{brief(name)} has no score, as it failed: {cause}")
        if name not in self.evaluations:
            raise ValueError(
                f"The model must be one of {brief_list(self.evaluations)}; got "
                f"{brief(name)}."
            )
        return self.evaluations[name]

    def _page(self) -> Page:
        return comparison_page(self)

    def _records(self) -> list[dict[str, Any]]:
        return comparison_records(self)

    def _contents(self) -> dict[str, Any]:
        # The best is listed too, and then dropped, so that all names are spelled alike.
        gaps = as_json(
            {
                name: self.difference(name, self.best) if rank else None
                for rank, name in enumerate(self.ranking)
            }
        )
        return {
            "title": self._title,
            "verdict": verdict(self),
            "metric": self.metric,
            "ranking": self.ranking,
            "best": self.best,
            "tied_with_best": self._tied,
            "differences_from_best": {key: gap for key, gap in gaps.items() if gap},
            "selected": self.selected,
            "params": self.params,
            "baseline": self.baseline,
            "bayes_error": self.bayes_error,
            "bayes_metric": self._bayes_metric,
            "excess": self.excess,
            "failures": self.failures,
            "evaluations": self.evaluations,
            "run": self._run,
        }

    def _with_predictions(self) -> dict[str, Any]:
        kept = {name: each.to_dict(True) for name, each in self.evaluations.items()}
        return self._contents() | {"evaluations": kept}


def _winner_of(ranked: Iterable[Evaluation], metric: str) -> Estimate:
    """Return a metric of the first of these reports, allowing for its being picked."""
    best, *_ = reports = list(ranked)
    found = estimate_winner(
        [each._measurement(metric, "selected") for each in reports],
        best._confidence,
        greater_is_better=best._is_score(metric),
    )
    return best._about.claimed(found)


def _negated(gap: Estimate) -> Estimate:
    return replace(gap, value=-gap.value, low=-gap.high, high=-gap.low)
