"""The one way from held-out outputs to a score, for reports and drop-in functions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from sklearn.metrics import get_scorer

from .._data import FloatArray, IntArray, take_rows
from .._data.target import Target
from .._inference import Design, Measurement
from .._inference.measurement import defined_mean
from .._splitters.splits import Splits
from .baseline import constant_outputs
from .catalogue import find_metrics
from .half_samples import ResampledMetric
from .metric import LABELS, Metric
from .outputs import Outputs
from .replay import Replay
from .row_mean import MEAN
from .sklearn_scorers import for_scikit_learn

RowScores: TypeAlias = Callable[[IntArray, np.ndarray], FloatArray]


@runtime_checkable
class RowScorer(Protocol):
    """A scorer whose score is a weighted mean over rows, greater being better."""

    def prepare_row_scores(self, X: Any, y: Any) -> RowScores | None:
        """Check the whole data set once, and return how to score predictions on it.

        The function returned maps row positions, which may repeat, and the labels
        predicted for them to one score each. None means that the scorer needs a
        fitted estimator after all. An error raised here always reaches the user.
        """


@dataclass(frozen=True)
class Scorer:
    """One entry of ``scoring``.

    Attributes
    ----------
    metric : Metric or None
        What to compute from held-out outputs; None if only the fitted model will do.
    function : callable or None
        The scorer of (estimator, X, y) that the user gave, if any.
    row_scores : callable or None
        What a ``RowScorer`` prepared. The metric is then the mean of its scores.
    """

    metric: Metric | None
    function: Any = None
    row_scores: RowScores | None = None

    @classmethod
    def of(cls, given: Any, X: Any = None, y: Any = None) -> "Scorer":
        """Read a name or a callable, which may check the data now."""
        if isinstance(given, str):
            return cls(next(iter(find_metrics(given)), None))
        if isinstance(given, RowScorer) and (scores := given.prepare_row_scores(X, y)):
            return cls(MEAN, given, scores)
        return cls(None, given)

    @property
    def name(self) -> str | None:
        """The metric's name, if it was asked for by name."""
        return self.metric.name if self.metric and self.function is None else None

    @property
    def needs_model(self) -> bool:
        """Whether ``function`` must be called on each fitted model."""
        return self.metric is None

    @property
    def methods(self) -> tuple[str, ...]:
        """The model's methods that can give the output, the preferred first."""
        return self.metric.methods if self.metric else ()

    @property
    def greater_is_better(self) -> bool:
        return self.metric is None or self.metric.greater_is_better

    @property
    def is_ranking(self) -> bool:
        return self.metric is not None and self.metric.is_ranking

    @property
    def is_row_mean(self) -> bool:
        return self.metric is not None and self.metric.is_row_mean

    @property
    def surely_takes_weights(self) -> bool:
        """Whether every supported scikit-learn passes weights to this named metric."""
        if self.metric is None or isinstance(self.metric, ResampledMetric):
            return False
        return self.metric.takes_weights

    def measure(self, output: Any, target: Target, design: Design) -> Measurement:
        """Measure a model's held-out output, which follows ``design.rows``.

        If the scorer needs the model, the output is its score on each split. A
        ``ValueError`` says why the metric is not defined for these values.
        """
        if self.metric is None:
            return Measurement.of_fold_scores(design, output)
        if self.is_ranking and design.for_ranking is not design:
            pooled = self.measure(output, target, design.for_ranking)
            return replace(pooled, fold_scores=np.full(design.n_splits, np.nan))
        outputs = self.outputs(output, target, design)
        if self.is_against_forecast(design):
            if (forecast := self.baseline(target, design)) is None:
                raise ValueError("it is undefined on these rows")
            outputs = replace(
                outputs, forecast=self.outputs(forecast, target, design).output
            )
        return self.metric.measure(outputs, design)

    def is_against_forecast(self, design: Design) -> bool:
        """Tell whether the value is the share of the baseline forecast's loss saved."""
        return (
            bool(self.metric and self.metric.is_skill) and design.forecasts is not None
        )

    def baseline(self, target: Target, design: Design) -> np.ndarray | None:
        """Return the best constant for the held-out rows, as a model's output would be.

        There is none for a scorer that needs a model, or that no constant suits.
        """
        if (metric := self.metric) is None:
            return None
        best, found = -np.inf, None
        for output in constant_outputs(metric, target, design):
            if metric.is_ranking and self.name:
                return output  # All rows tie, whatever the constant.
            # A constant may lie outside the metric's domain, as 0 does for a deviance.
            with suppress(ValueError):
                outputs = self.outputs(output, target, design).by_repeat(design)
                value = metric.sign * defined_mean(metric.by_segment(outputs))
                if value > best:
                    best, found = value, output
        return found

    def outputs(self, output: np.ndarray, target: Target, design: Design) -> Outputs:
        """Set held-out outputs beside the truth, as the metric takes them."""
        rows, weights = design.rows, design.weights
        if target.kind == "regression" and weights is not None and not weights.all():
            # A row of weight 0 may hold a placeholder, which would swamp the sums.
            sources = np.where(weights > 0, np.arange(len(rows)), weights.argmax())
            rows, output = rows[sources], output[sources]
        cuts = design.segments, len(design.repeat_of_segment), weights
        return self._align(output, target, rows, *cuts)

    def score_splits(
        self,
        output: np.ndarray,
        target: Target,
        splits: Splits,
        weights: FloatArray | None,
        *,
        pooled: bool = False,
    ) -> FloatArray:
        """Return scikit-learn's score for each split, or for all of them ``pooled``.

        ``output`` follows ``splits.test_rows``, and ``weights`` the data's rows. Where
        scikit-learn might warn, fail or round otherwise, the score is not finite: ask
        ``score_responses``.
        """
        metric, rows = self.metric, splits.test_rows
        if (
            metric is None
            or not (self.row_scores or target.kind in metric.targets)
            or not (weights is None or metric.takes_weights)
        ):
            return np.full(1 if pooled else splits.n_splits, np.nan)
        weights = None if weights is None else weights[rows]
        cuts = splits.split_of_test_row, splits.n_splits, weights
        outputs = self._align(output, target, rows, *cuts)
        outputs = outputs.pooled() if pooled else outputs
        with np.errstate(all="ignore"):
            values = metric.as_in_scikit_learn(outputs)
        if metric.methods != LABELS and not splits.has_one_row_tests:
            # Scores for each class are refused on a split that lacks one.
            values[~outputs.class_totals().all(axis=1)] = np.nan
        return metric.sign * values

    def score_responses(
        self, model: Replay, y: Any, rows: IntArray, **params: Any
    ) -> Any:
        """Score one fit's responses on some rows, just as scikit-learn would."""
        if self.row_scores:
            scores = self.row_scores(rows, model.responses["predict"])
            return np.average(scores, weights=params.get("sample_weight"))
        return self._in_scikit_learn(model, None, take_rows(y, rows), **params)

    @cached_property
    def _in_scikit_learn(self) -> Any:
        name = self.name if self.greater_is_better else f"neg_{self.name}"
        return get_scorer(for_scikit_learn(name))

    def _align(
        self,
        output: np.ndarray,
        target: Target,
        rows: IntArray,
        segments: IntArray,
        n_segments: int,
        weights: FloatArray | None,
    ) -> Outputs:
        truth, classes = target.truth[rows], target.classes
        if self.row_scores:
            labels = output if classes is None else classes[output]
            output = self.row_scores(rows, labels)
        coding = classes, target.positive, target.costs
        outputs = Outputs(truth, output, segments, n_segments, weights, *coding)
        return self.metric.adapt(outputs) if self.metric else outputs
