"""Named metrics that have no tally here, and are left to scikit-learn."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from sklearn import metrics

from .._data import FloatArray
from .names import LABELS, is_ranking, response_methods
from .replay import Replay


@dataclass(frozen=True)
class OtherMetric:
    """Truth and output are as in ``Outputs``, or have a column for each label."""

    name: str
    n_classes: int = 0
    positive: int = 1

    @property
    def greater_is_better(self) -> bool:
        return f"neg_{self.name}" not in metrics.get_scorer_names()

    def __call__(
        self, truth: np.ndarray, output: np.ndarray, weights: FloatArray | None
    ) -> float:
        """Return the value in its natural sign, or NaN where these rows have none."""
        if not len(truth) or (is_ranking(self.name) and (truth == truth[0]).all()):
            return math.nan
        if weights is not None and not weights.any():
            return math.nan
        keywords = {} if weights is None else {"sample_weight": weights}
        if self.n_classes == 2:
            truth, output = self._toward_positive(truth, output)
        # Parts of the rows often lack a class, which NaN already says.
        with warnings.catch_warnings(action="ignore"):
            return float(self._score(truth, output, keywords))

    def _toward_positive(
        self, truth: np.ndarray, output: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        if output.ndim == 2:
            output = output[:, self.positive]
        elif self.positive == 0:
            output = 1 - output
        return (truth == self.positive).astype(np.intp), output

    def _score(
        self, truth: np.ndarray, output: np.ndarray, keywords: dict[str, FloatArray]
    ) -> float:
        name, labels = self.name, np.arange(self.n_classes)
        if response_methods(name) == LABELS:
            if name.endswith("_ratio"):
                # Their scorers take no weights.
                ratios = metrics.class_likelihood_ratios
                both = ratios(truth, output, labels=labels, **keywords)
                return both[name.startswith("negative")] if np.ptp(truth) else math.nan
            sign, prefix = (1, "") if self.greater_is_better else (-1, "neg_")
            replay = Replay({"predict": output}, None)
            scorer = metrics.get_scorer(prefix + name)
            return sign * scorer(replay, None, truth, **keywords)
        if name == "average_precision":
            if self.n_classes > 2:
                truth = truth[:, None] == labels
            if truth.ndim == 2:
                is_present = truth.any(axis=0)
                truth, output = truth[:, is_present], output[:, is_present]
            return metrics.average_precision_score(truth, output, **keywords)
        if not is_ranking(name):
            return getattr(metrics, name)(truth, output, labels=labels, **keywords)
        contest, _, average = name.removeprefix("roc_auc_").partition("_")
        return metrics.roc_auc_score(
            truth,
            output,
            multi_class=contest,
            average=average or "macro",
            labels=labels,
            **keywords,
        )
