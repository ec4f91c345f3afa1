"""The result of ``evaluate``."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._data import FloatArray, brief, brief_list
from ..._inference import Estimate, Measurement
from ..._metrics import Scorer, natural_name
from ..._render import Document, Page
from .calibration import Calibration
from .evaluation_page import evaluation_page, evaluation_records, verdict
from .measuring import Measured
from .outputs import Predictions
from .per_class import ClassReport
from .plots import evaluation_kinds, plot_evaluation
from .provenance import Provenance, run_as_text
from .result import StorableResult
from .shifted_probabilities import why_shift_decides
from .storage import store_outputs
from .subgroups import Subgroups, cut_by
from .threshold import measure_at
from .wording import first_lines, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES_STORED = 1000


class MetricEntry(NamedTuple):
    """What stands behind a report's name for a metric.

    Attributes
    ----------
    metric : str or None
        The name that ``scoring`` takes for it. None for a scorer of the user's own.
    greater_is_better : bool or None
        None if a stored report does not tell.
    """

    metric: str | None
    greater_is_better: bool | None

    @classmethod
    def guess(cls, name: str) -> "MetricEntry":
        known = Scorer.of(name)
        return cls(known.name, known.greater_is_better if known.name else None)


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(StorableResult):
    """How good one model is, and how sure that is.

    Attributes
    ----------
    metrics : mapping of str to Estimate
        Each metric, in its natural sign, with its interval.
    fold_scores : mapping of str to ndarray of shape (n_splits,)
        Each metric on each split; NaN where one split cannot give it.
    left_out : mapping of str to str
        Each default metric that could not be computed, with the reason.
    classes : ndarray of shape (n_classes,) or None
        The sorted classes. None for regression and multilabel targets.
    pos_label : object or None
        The positive one of two classes.
    baseline : Estimate or None
        The first metric of the best constant prediction; forward in time, of the best
        constant forecast. None for a scorer that needs a fitted model.
    estimators : tuple or None
        With ``return_estimator=True``, each split's fitted model.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_holdout import evaluate
    >>> result = evaluate(GaussianNB(), *load_iris(return_X_y=True))
    >>> result.meets(accuracy=0.85), result.meets(accuracy=0.95)
    (True, False)
    """

    metrics: Mapping[str, Estimate]
    fold_scores: Mapping[str, FloatArray]
    left_out: Mapping[str, str]
    classes: np.ndarray | None
    pos_label: Any
    baseline: Estimate | None
    _baseline_rule: str | None
    # The first metric minus the baseline's.
    _lead: Estimate | None
    _about: Provenance
    _scoring: Mapping[str, MetricEntry]
    # None for a model on a known problem, and for a report stored without predictions.
    _held_out: Measured | None = None
    _confusion_matrix: np.ndarray | None = None
    estimators: tuple[Any, ...] | None = None

    @classmethod
    def _of(cls, found: Measured, about: Provenance, confidence: float) -> "Evaluation":
        """Give each measurement its interval. A scorer that has none gets NaN."""
        metrics, fold_scores = {}, {}
        for name in found.scorers:
            if each := found.measurements.get(name):
                metrics[name] = about.claimed(each.estimate(confidence))
                fold_scores[name] = each.fold_scores
            else:
                nan = math.nan
                metrics[name] = Estimate(
                    nan, nan, nan, confidence, found.left_out[name]
                )
                fold_scores[name] = np.full(found.outputs.design.n_splits, nan)
        first = next(iter(metrics))
        baseline = rule = lead = None
        if constant := found.baseline(first):
            baseline, rule = (
                about.claimed(constant[0].estimate(confidence)),
                constant[1],
            )
            gap = found.difference(first, constant[0], confidence)
            lead = about.claimed(gap)
        return cls(
            metrics,
            fold_scores,
            {k: reason for k, reason in found.left_out.items() if k not in metrics},
            found.outputs.target.classes,
            found.outputs.target.pos_label,
            baseline,
            rule,
            lead,
            about,
            {
                name: MetricEntry(scorer.name, scorer.greater_is_better)
                for name, scorer in found.scorers.items()
            },
            found,
        )

    @property
    def engine(self) -> str:
        """How the predictions were made: by which shortcut, or why by refitting."""
        return self._about.engine

    @property
    def beats_baseline(self) -> bool:
        """Whether a paired test shows the first metric to beat ``baseline``."""
        return self._leads(1)

    @property
    def predictions(self) -> Predictions | None:
        """The arrays ``row``, ``split``, ``y_true``, ``y_pred`` and ``y_score``.

        Their ``to_frame()`` gives a data frame.
        """
        if self._held_out is None and self.engine.startswith("known problem"):
            return None
        return self._measured("predictions").outputs.predictions()

    @property
    def confusion_matrix(self) -> np.ndarray | None:
        """Rows or weights as ``[true][predicted]``, averaged over repeats."""
        if self._held_out is None:
            return self._confusion_matrix
        return self._held_out.outputs.confusion_matrix()

    def by(self, column: Any) -> Subgroups:
        """Report on each subgroup of the rows, with no new fit.

        Parameters
        ----------
        column : array-like of shape (n_samples,)
            A value for each row of ``X``. Missing values form the subgroup ``None``.

        Returns
        -------
        mapping
            From each value to its :class:`Evaluation`. It prints as a table, and has
            ``difference(a, b, metric=None)``, ``to_frame``, ``to_dict`` and
            ``to_html``. Under 20 tested rows, or 5 groups, there is no interval; nor
            for a period that is short beside how long the errors persist.
        """
        parts = cut_by(column, self._measured("by"), self._about)
        return Subgroups(
            {key: self._derive(part, about) for key, part, about in parts},
            self._about,
        )

    def at_threshold(self, threshold: float) -> "Evaluation":
        """Report on "positive if the probability is at least this", with no new fit.

        The intervals are for a threshold that was chosen without these rows.

        Parameters
        ----------
        threshold : float
            From 0 to 1.

        Returns
        -------
        Evaluation
            With this report's metrics, and the usual ones of labels.
        """
        found = measure_at(threshold, self._measured("at_threshold"))
        return self._derive(found, self._about_probabilities.at_threshold(threshold))

    def calibration(self) -> Calibration:
        """Tell how well the positive class's probabilities match what happened.

        Returns
        -------
        mapping
            From these names to estimates. It prints as a table, and has ``to_frame``.

            - ``"slope"``: of a logistic regression of the outcome on the log-odds.
              It is ideally 1, and less if the probabilities are too extreme.
            - ``"intercept"``: of that regression with a slope of 1. It is ideally 0,
              and less if the probabilities are too high.
            - ``"observed_over_expected"``: the positive rows over the sum of the
              probabilities. It is ideally 1.
        """
        outputs = self._measured("calibration").outputs
        return Calibration.of(outputs, self._about_probabilities, self._confidence)

    def per_class(self) -> ClassReport:
        """Return each class's figures against the rest.

        Returns
        -------
        mapping
            From each class to its ``"precision"``, ``"recall"`` and ``"f1"``, as
            estimates, and its ``"support"``, the rows tested. It prints as a table,
            and has ``to_frame`` and ``to_dict``.
        """
        outputs = self._measured("per_class").outputs
        if outputs.target.kind == "regression":
            raise ValueError("per_class needs a classifier's predictions on data.")
        return ClassReport.of(outputs, self._about, self._confidence)

    def meets(self, **thresholds: float) -> bool:
        """Tell whether the worse end of each interval clears its threshold.

        Parameters
        ----------
        **thresholds : float
            By metric: the least acceptable score, or the greatest acceptable loss.

        Returns
        -------
        bool
            False also where a metric has no interval.
        """
        if not thresholds:
            first = next(iter(self.metrics))
            raise TypeError(f"meets needs a threshold, as in meets({first}=0.9).")
        verdicts: list[bool] = []
        for name, threshold in thresholds.items():
            estimate = self.metrics[key := self._metric_key(name)]
            if name != key:
                raise ValueError(f"meets takes {key}, in its natural sign; got {name}.")
            if not isinstance(threshold, Real) or math.isnan(threshold):
                raise ValueError(f"{name} must be a number; got {brief(threshold)}.")
            if self._is_score(key):
                verdicts.append(estimate.low >= threshold)
            else:
                verdicts.append(estimate.high <= threshold)
        return all(verdicts)

    def plot(self, ax: "Axes | None" = None, *, kind: str = "metrics") -> "Axes":
        """Draw the metrics, or one view of the predictions.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, in a new figure.
        kind : str, default="metrics"
            - ``"metrics"``: each value, its interval and its fold scores.
            - ``"confusion_matrix"``, ``"roc"``, ``"precision_recall"``.
            - ``"calibration"``: the observed share in bins of the probability.
            - ``"thresholds"``: precision, recall and specificity at each threshold.
            - ``"net_benefit"``: the decision curve, beside acting on all and on none.
            - ``"predictions"``: a regressor's predictions against the truth.

            A band is an interval for each point, not for the whole curve at once.

        Returns
        -------
        matplotlib Axes
        """
        return plot_evaluation(self, kind, ax)

    @property
    def _confidence(self) -> float:
        return next(iter(self.metrics.values())).confidence

    @property
    def _about_probabilities(self) -> Provenance:
        """What may be claimed of figures that pool the splits' probabilities."""
        outputs = self._measured("Pooling probabilities").outputs
        return self._about.refusing(why_shift_decides(outputs))

    @property
    def _n_rows(self) -> int:
        return self._measured("Counting rows").outputs.design.n_distinct_rows

    def _derive(self, found: Measured, about: Provenance) -> "Evaluation":
        """Report on these predictions measured anew, with their own metrics' notes."""
        outdated = self._measured("Deriving a report").notes
        kept = (note for note in about.notes if note not in outdated)
        about = replace(about, notes=(*kept, *found.notes))
        return self._of(found, about, self._confidence)

    def _measured(self, caller: str) -> Measured:
        if self._held_out is None:
            raise ValueError(
                f"{caller} needs held-out predictions, and this report has none. A "
                "stored report keeps them with to_dict(predictions=True)."
            )
        return self._held_out

    def _measurement(self, key: str, caller: str) -> Measurement:
        if (found := self._measured(caller).measurements.get(key)) is None:
            raise ValueError(
                f"{caller} needs the scorer of {key!r}, which a stored report does not "
                "keep. Use a named metric."
            )
        return found

    def _from_baseline(self, key: str) -> Estimate:
        """Return a metric minus that of the best constant prediction for it."""
        if key == self._metric_key(None) and self._lead is not None:
            return self._lead
        caller = "A difference from the baseline"
        if (constant := self._measured(caller).baseline(key)) is None:
            raise ValueError(
                f"{caller} needs a metric of predictions; got {key!r}, whose scorer "
                "needs a fitted model. Add a dummy estimator to the models instead."
            )
        gap = self._measured(caller).difference(key, constant[0], self._confidence)
        return self._about.claimed(gap)

    def _metric_key(self, name: str | None) -> str:
        """Find a metric by its name here or in scikit-learn; by default the first."""
        if name is None:
            return next(iter(self.metrics))
        for key in (name, natural_name(str(name))):
            if key in self.metrics:
                return key
            if key in self.left_out:
                raise ValueError(
                    f"{key} was left out: {first_lines(self.left_out[key])}"
                )
        raise ValueError(
            f"The metric must be one of {brief_list(self.metrics, 8)}; got "
            f"{brief(name)}. Ask for others with scoring=."
        )

    def _is_score(self, key: str) -> bool:
        """Tell whether more of a metric is better."""
        if (greater_is_better := self._scoring[key].greater_is_better) is None:
            raise ValueError(
                f"This report was stored without saying whether more {key} is better. "
                f"Read the ends of metrics[{key!r}] instead."
            )
        return greater_is_better

    def _leads(self, n_tried: int) -> bool:
        """Tell whether the baseline is beaten, allowing for so many models tried."""
        if (lead := self._lead) is None:
            return False
        is_better = (
            lead.low > 0 if self._is_score(self._metric_key(None)) else lead.high < 0
        )
        # An exact lead has no p-value.
        return is_better and not (lead.p_value or 0.0) * n_tried >= 1 - lead.confidence

    def _heading(self) -> str:
        return f"{self._about.title}, {percent(self._confidence)} intervals"

    def _page(self) -> Page:
        return evaluation_page(self)

    def _document(self) -> Document:
        pages, kinds = [self._page()], evaluation_kinds(self)
        if self._held_out and "confusion_matrix" in kinds:
            pages.append(self.per_class()._page())
        if "thresholds" in kinds:
            pages.append(self.calibration()._page())
        plots = {kind: partial(plot_evaluation, self, kind) for kind in kinds}
        facts = run_as_text(self._about.run) | {"Engine": self.engine}
        return Document(pages, plots, facts)

    def _records(self) -> list[dict[str, Any]]:
        return evaluation_records(self)

    def _contents(self) -> dict[str, Any]:
        about = self._about
        is_small = (
            self.classes is not None and len(self.classes) <= _MOST_CLASSES_STORED
        )
        return {
            "title": about.title,
            "verdict": verdict(self),
            "interval_for": about.claim.model,
            "new_data": about.claim.new_data,
            "no_claim": about.claim.refusal,
            "metrics": self.metrics,
            "scoring": [{"name": k} | v._asdict() for k, v in self._scoring.items()],
            "baseline": self.baseline,
            "baseline_rule": self._baseline_rule,
            "difference_from_baseline": self._lead,
            "fold_scores": self.fold_scores,
            "left_out": self.left_out,
            "classes": self.classes,
            "pos_label": self.pos_label,
            "confusion_matrix": self.confusion_matrix if is_small else None,
            "engine": self.engine,
            "notes": about.notes,
            "run": about.run,
        }

    def _with_predictions(self) -> dict[str, Any]:
        outputs = self._measured("to_dict(predictions=True)").outputs
        return self._contents() | {"predictions": store_outputs(outputs)}
