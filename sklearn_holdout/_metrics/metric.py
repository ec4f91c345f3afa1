"""What every metric declares."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from .._data import FloatArray
from .._data.target import Target
from .._inference import Design, Measurement
from .outputs import Outputs

# The estimator's methods that can serve a metric, the preferred first.
LABELS = ("predict",)
PROBABILITIES = ("predict_proba",)
SCORES = ("decision_function", "predict_proba")

# The kinds of target that a metric may suit.
BINARY = ("binary",)
CLASSES = ("binary", "multiclass")
MULTILABEL = ("multilabel",)
NUMBER = ("regression",)
MULTIOUTPUT = ("multioutput",)


def weighted_mean(truth: np.ndarray, weights: FloatArray) -> np.ndarray:
    return weights @ truth / weights.sum()


def weighted_median(truth: FloatArray, weights: FloatArray) -> np.ndarray:
    if not np.ptp(weights):
        return np.median(truth, axis=0)  # Needs no sort.
    return np.quantile(truth, 0.5, axis=0, weights=weights, method="inverted_cdf")


@dataclass(frozen=True)
class Metric(ABC):
    """A named metric in its natural sign, so that a loss is positive.

    Attributes
    ----------
    name : str
        What ``scoring`` calls it, without "neg_".
    targets : tuple of str
        The kinds of target that it suits. Metrics for others may share its name.
    methods : tuple of str
        ``LABELS``, ``PROBABILITIES`` or ``SCORES``.
    greater_is_better : bool
        False for a loss.
    best_constant : callable
        Maps the truth and weights to the best single prediction. Classes need none:
        theirs is found by trial.
    is_ranking : bool
        Whether it compares the scores of different rows. It then does so only within
        a split, since different fits' scores are not on one scale.
    is_row_mean : bool
        Whether its mean over single rows is its value on them all.
    is_skill : bool
        Whether it is the share of a baseline's loss that a model saves, as R² is.
    averages_classes : bool
        Whether each class weighs the same in it, however few its rows.
    needs_costs : bool
        Whether it reads ``Outputs.costs``.
    takes_weights : bool
        Whether it is defined for rows of unequal weight.
    """

    name: str
    _: KW_ONLY
    targets: tuple[str, ...]
    methods: tuple[str, ...] = LABELS
    greater_is_better: bool = True
    best_constant: Callable[[np.ndarray, FloatArray], np.ndarray] = weighted_mean
    is_ranking: bool = False
    is_row_mean: bool = False
    is_skill: bool = False
    averages_classes: bool = False
    needs_costs: bool = False
    takes_weights: bool = True

    @property
    def sign(self) -> int:
        return 1 if self.greater_is_better else -1

    @property
    def is_of_numbers(self) -> bool:
        return bool({*self.targets} & {*NUMBER, *MULTIOUTPUT})

    def suits(self, target: Target) -> bool:
        if target.kind == "regression" and target.truth.ndim > 1:
            return "multioutput" in self.targets
        if target.classes is not None and "regression" in self.targets:
            # Classes that are numbers may be ordered, as ratings are.
            return target.classes.dtype.kind in "biuf"
        return target.kind in self.targets

    def adapt(self, outputs: Outputs) -> Outputs:
        """Put outputs in the form that the other methods take.

        A metric of numbers takes the classes' labels, and not their positions.
        """
        if outputs.classes is None or not self.is_of_numbers:
            return outputs
        numbers = outputs.classes.astype(np.float64)
        truth, output = numbers[outputs.truth], numbers[outputs.output]
        return replace(outputs, truth=truth, output=output, classes=None)

    @abstractmethod
    def by_segment(self, outputs: Outputs) -> FloatArray:
        """Return the value on each segment; NaN where it is undefined."""

    @abstractmethod
    def measure(self, outputs: Outputs, design: Design) -> Measurement:
        """Measure outputs that are cut into the design's segments."""

    def as_in_scikit_learn(self, outputs: Outputs) -> FloatArray:
        """Return ``by_segment``, but NaN where scikit-learn would warn or differ.

        The drop-in functions leave those segments to scikit-learn's own scorer.
        """
        return self.by_segment(outputs)
