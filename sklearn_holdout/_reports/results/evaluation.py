"""The result of ``evaluate``."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._data import FloatArray, brief, brief_list
from ..._inference import Estimate, Measurement
from ..._metrics.criteria import Criteria
from ..._render import Page, Table
from .measuring import measure_all
from .outputs import ModelOutputs, Predictions
from .per_class import ClassReport
from .pictures import plot_evaluation
from .provenance import Provenance
from .result import Result
from .wording import (
    first_lines,
    number_format,
    percent,
    positive_class_note,
    short_name,
    value_and_interval,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FOLD_FIGURES = ("mean", "min", "max")


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Result):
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
    engine : str
        How the predictions were made: by which shortcut, or why by refitting.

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
    engine: str
    _about: Provenance
    _greater_is_better: Mapping[str, bool]
    # None if the model was judged on a known problem, without data.
    _outputs: ModelOutputs | None
    _measurements: Mapping[str, Measurement]

    @classmethod
    def _of(
        cls,
        outputs: ModelOutputs,
        scorers: Criteria,
        confidence: float,
        engine: str,
        about: Provenance,
    ) -> "Evaluation":
        """Compute every figure from the held-out predictions."""
        measured, left_out = measure_all(outputs, scorers)
        return cls(
            {name: each.estimate(confidence) for name, each in measured.items()},
            {name: each.fold_scores for name, each in measured.items()},
            left_out,
            outputs.target.classes,
            outputs.target.pos_label,
            engine,
            about,
            {name: scorers.by_name[name].greater_is_better for name in measured},
            outputs,
            measured,
        )

    @property
    def predictions(self) -> Predictions | None:
        """The arrays ``row``, ``split``, ``y_true``, ``y_pred`` and ``y_score``."""
        return None if self._outputs is None else self._outputs.predictions()

    @property
    def confusion_matrix(self) -> np.ndarray | None:
        """Rows or weights as ``[true][predicted]``, averaged over repeats."""
        return None if self._outputs is None else self._outputs.confusion_matrix()

    def per_class(self) -> ClassReport:
        """Return each class's figures against the rest.

        Returns
        -------
        mapping
            From each class to its ``"precision"``, ``"recall"`` and ``"f1"``, as
            estimates, and its ``"support"``, the rows tested. It prints as a table,
            and has ``to_frame`` and ``to_dict``.
        """
        if self._outputs is None or self._outputs.target.kind == "regression":
            raise ValueError("per_class needs a classifier's predictions on data.")
        return ClassReport.of(self._outputs, self._confidence)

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
            estimate = self._estimate(name)
            if not isinstance(threshold, Real) or math.isnan(threshold):
                raise ValueError(f"{name} must be a number; got {brief(threshold)}.")
            if self._greater_is_better[name]:
                verdicts.append(estimate.low >= threshold)
            else:
                verdicts.append(estimate.high <= threshold)
        return all(verdicts)

    def plot(self, ax: "Axes | None" = None, *, kind: str = "metrics") -> "Axes":
        """Draw the metrics with their intervals and fold scores, or the predictions.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default, in a new figure.
        kind : {"metrics", "confusion_matrix", "roc", "predictions"}, default="metrics"
            ``"predictions"`` sets a regressor's predictions against the truth.

        Returns
        -------
        matplotlib Axes
        """
        return plot_evaluation(
            ax, kind, self._heading(), self.metrics, self.fold_scores, self._outputs
        )

    def _estimate(self, name: str) -> Estimate:
        if name in self.left_out:
            raise ValueError(f"{name} was left out: {first_lines(self.left_out[name])}")
        if name not in self.metrics:
            raise ValueError(
                f"The metric must be one of {brief_list(self.metrics, 8)}; got "
                f"{brief(name)}. Ask for others with scoring=."
            )
        return self.metrics[name]

    @property
    def _confidence(self) -> float:
        return next(iter(self.metrics.values())).confidence

    def _heading(self) -> str:
        return f"{self._about.title}, {percent(self._confidence)} intervals"

    def _fold_figures(self, name: str) -> dict[str, float]:
        scores = self.fold_scores[name]
        scores = scores[~np.isnan(scores)]
        return {
            f"fold_{figure}": float(getattr(scores, figure)())
            if len(scores)
            else math.nan
            for figure in _FOLD_FIGURES
        }

    def _page(self) -> Page:
        design = None if self._outputs is None else self._outputs.design
        has_folds = design and design.n_splits > 1 and not design.has_one_row_tests
        headers = [
            "metric",
            "value",
            "interval",
            *["fold mean", "min", "max"] * bool(has_folds),
        ]
        rows = []
        for name, estimate in self.metrics.items():
            spec = number_format([estimate])
            figures = self._fold_figures(name).values() if has_folds else ()
            folds = ["" if math.isnan(x) else format(x, spec) for x in figures]
            rows.append([short_name(name), *value_and_interval(estimate, spec), *folds])
        notes = [
            *positive_class_note(self.pos_label),
            *(f"{note[0].upper()}{note[1:]}." for note in self._about.notes),
            *(
                f"{name} is left out: {first_lines(reason)}"
                for name, reason in self.left_out.items()
            ),
            self._verdict(),
        ]
        table = Table(headers, rows, "lrrrrr"[: len(headers)])
        return Page(self._heading(), [table], notes)

    def _verdict(self) -> str:
        name, estimate = next(iter(self.metrics.items()))
        spec, name = number_format([estimate]), short_name(name)
        value, low, high = (
            format(x, spec) for x in (estimate.value, estimate.low, estimate.high)
        )
        if math.isnan(estimate.low):
            return f"The {name} is {value}, but these data give no interval for it."
        if estimate.low == estimate.high:
            return f"The {name} is exactly {value}."
        subject = "" if self._outputs is None else f" of {self._about.claim.model}"
        return (
            f"With {percent(estimate.confidence)} confidence, the {name}{subject} is "
            f"between {low} and {high}."
        )

    def _records(self) -> list[dict[str, Any]]:
        return [
            {
                "metric": name,
                "value": estimate.value,
                "low": estimate.low,
                "high": estimate.high,
                **self._fold_figures(name),
                "method": estimate.method,
            }
            for name, estimate in self.metrics.items()
        ]

    def _contents(self) -> dict[str, Any]:
        is_small = self.classes is not None and len(self.classes) <= 1000
        return {
            "title": self._about.title,
            "interval_for": self._about.claim.model,
            "metrics": self.metrics,
            "fold_scores": self.fold_scores,
            "left_out": self.left_out,
            "classes": self.classes,
            "pos_label": self.pos_label,
            "confusion_matrix": self.confusion_matrix if is_small else None,
            "engine": self.engine,
            "notes": self._about.notes,
        }
