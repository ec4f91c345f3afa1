"""Scores from held-out predictions.

All splits are scored at once. Where scikit-learn might warn, fail or round otherwise,
its own scorer gets that split's predictions, so it does whatever it would have done.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer

from .._data import BoolArray, FloatArray, IntArray, check_weights, take_rows
from .._engine import (
    CrossValidation,
    Failure,
    HeldOutPredictions,
    SplitResult,
    take_params,
)
from .._metrics import (
    LABELS,
    Metric,
    Outputs,
    Replay,
    RowScores,
    find_metric,
    is_ranking,
    is_row_mean,
)
from .fitted_scores import attempt
from .scorers import methods_for

_NEED_LABEL_ONE = ("precision", "recall", "f1", "jaccard")
# scikit-learn refuses or warns of some labels for these, so it has the last word.
_ONLY_ON_ONE_ROW = ("brier_score", "top_k_accuracy")


@dataclass(frozen=True)
class PredictionScorer:
    """Scores any candidate on one job's folds, by one name or function of rows."""

    job: CrossValidation
    source: str | RowScores
    classifier: bool
    params: Mapping[str, Any]

    def by_split(
        self, held_out: HeldOutPredictions, *, vectorise: bool = True
    ) -> tuple[FloatArray, dict[int, Any]]:
        """Return the scores, and by split the scores or failures that overrule them."""
        folds = self.job.folds
        found = self._vectorised(held_out, self._blank) if vectorise else None
        scores, regular = found or (
            np.empty(folds.n_splits),
            np.zeros(folds.n_splits, bool),
        )
        if found and not folds.has_one_row_tests and self.classifier:
            regular &= self._tests_every_class
            for split, outcome in held_out.outcomes.items():
                regular[split] &= np.size(outcome.classes) == len(
                    self.job.labels.values
                )
        others = {
            split: self._replay(held_out.outcome(split), folds.test(split))
            for split in np.flatnonzero(~regular).tolist()
        }
        return scores, others

    def replay_settles_ties(self, held_out: HeldOutPredictions) -> bool:
        """Tell whether only scikit-learn's scorer would give a refit's last digits."""
        if not isinstance(self.source, str) or self.job.folds.has_one_row_tests:
            return False
        counts_labels = self.classifier and methods_for(self.source) == LABELS
        # A shortcut's real values are rounded otherwise, but their order is a refit's.
        return is_ranking(self.source) or not (counts_labels or held_out.shortcut)

    def pooled(self, held_out: HeldOutPredictions) -> Any:
        """Return the score of all the test rows together, or a failure."""
        if held_out.failure:
            return held_out.failure
        if blank := self._blank:
            whole = replace(blank, segments=np.zeros_like(blank.segments), n_segments=1)
            if (found := self._vectorised(held_out, whole)) and found[1][0]:
                return found[0][0]
        classes = self._classes
        for method in methods_for(self.source):
            if (stack := held_out.stack((method,), classes)) is not None:
                if method == "predict" and classes is not None:
                    stack = classes[stack]
                outcome = SplitResult({method: stack}, classes)
                return self._replay(outcome, self.job.folds.test_rows)
        return Failure.of(ValueError("The folds' predictions cannot be pooled."))

    @property
    def _classes(self) -> np.ndarray | None:
        return (
            self.job.labels.values if self.classifier and self.job.has_labels else None
        )

    @cached_property
    def _metric(self) -> Metric | None:
        if not isinstance(self.source, str):
            return None
        metric = find_metric(self.source, classifier=self.classifier)
        classes = self._classes
        if metric is None or classes is None:
            return metric
        if metric.name in _NEED_LABEL_ONE:
            return metric if len(classes) == 2 and 1 in classes.tolist() else None
        if metric.name.startswith("roc_auc"):
            return metric if (len(classes) == 2) == (metric.name == "roc_auc") else None
        if metric.name in _ONLY_ON_ONE_ROW and not self.job.folds.has_one_row_tests:
            return None
        return metric

    @cached_property
    def _blank(self) -> Outputs | None:
        """The test rows' truth and weights, or None if those are not plain columns."""
        job, classes = self.job, self._classes
        if self.classifier and classes is None:
            return None
        truth = job.labels.codes if self.classifier else job.target
        if truth is None:
            return None
        try:
            weights = check_weights(self.params.get("sample_weight"), job.folds.n_rows)
        except (TypeError, ValueError):
            return None
        rows, labels = job.folds.test_rows, [] if classes is None else classes.tolist()
        return Outputs(
            truth[rows],
            np.empty(0),
            job.folds.split_of_test_row,
            job.folds.n_splits,
            None if weights is None else weights[rows],
            len(labels),
            labels.index(1) if 1 in labels else 0,
        )

    @cached_property
    def _tests_every_class(self) -> BoolArray | bool:
        """Scores for each class are refused on a split that lacks one."""
        if methods_for(self.source) == LABELS or (blank := self._blank) is None:
            return True
        cells = blank.segments * blank.n_classes + blank.truth
        counts = np.bincount(cells, minlength=blank.n_segments * blank.n_classes)
        return counts.reshape(blank.n_segments, -1).min(axis=1) > 0

    def _vectorised(
        self, held_out: HeldOutPredictions, blank: Outputs | None
    ) -> tuple[FloatArray, BoolArray] | None:
        source, metric, classes = self.source, self._metric, self._classes
        if blank is None or (isinstance(source, str) and metric is None):
            return None
        stack = held_out.stack(methods_for(source), classes)
        if stack is None or not self._is_plain(stack):
            return None
        with np.errstate(all="ignore"):
            if metric is not None and isinstance(source, str):
                tally = metric.tally(replace(blank, output=stack))
                scores = metric.value(tally)
                signed = scores if metric.greater_is_better else -scores
                return signed, metric.is_regular(tally)
            assert callable(source)
            labels = stack if classes is None else classes[stack]
            terms = attempt(False, source, self.job.folds.test_rows, labels)
            if isinstance(terms, Failure):
                return None
            scores = blank.total(terms) / blank.total()
        return scores, np.isfinite(scores)

    def _is_plain(self, stack: np.ndarray) -> bool:
        if self.classifier and methods_for(self.source) == LABELS:
            return True
        # scikit-learn sums in the predictions' own precision.
        is_exact = stack.dtype == np.float64 or (
            self.classifier and self.job.folds.has_one_row_tests
        )
        return (
            is_exact
            and stack.dtype.kind in "fiu"
            and (self.classifier or stack.ndim == 1)
            and bool(np.isfinite(stack.sum()))
        )

    def _replay(self, outcome: SplitResult, rows: IntArray) -> Any:
        methods = methods_for(self.source)
        failures = (outcome.response_failures.get(method) for method in methods)
        if failure := outcome.fit_failure or next(filter(None, failures), None):
            return failure
        return attempt(self.job.raise_errors, self._call, outcome, rows)

    def _call(self, outcome: SplitResult, rows: IntArray) -> Any:
        params = take_params(self.params, rows, self.job.folds.n_rows)
        if isinstance(self.source, str):
            replay = Replay(
                outcome.responses, outcome.classes if self.classifier else None
            )
            return self._scorer(replay, None, take_rows(self.job.y, rows), **params)
        terms = self.source(rows, outcome.responses["predict"])
        return np.average(terms, weights=params.get("sample_weight"))

    @cached_property
    def _scorer(self) -> Any:
        return get_scorer(self.source)


def needs_pooling(source: str | RowScores, job: CrossValidation) -> bool:
    """Tell whether a mean of this score over the splits would be meaningless."""
    return (
        job.folds.has_one_row_tests
        and isinstance(source, str)
        and not is_row_mean(source)
    )
