"""By what factor a predicted label changes the odds of the positive class."""

from functools import partial

import numpy as np

from ..._inference.scales import Logarithmic
from ..class_counts import confusion_counts
from ..half_samples import ResampledMetric
from ..metric import BINARY
from ..outputs import Outputs, ratio


def _likelihood_ratio(of_positive: bool, outputs: Outputs) -> float:
    hits, true, _ = confusion_counts(outputs).sum(axis=1)
    is_predicted = (np.arange(2) == outputs.positive) == of_positive
    chances = ratio(np.where(is_predicted, hits, true - hits), true, np.nan)
    return float(
        ratio(chances[outputs.positive], chances[1 - outputs.positive], np.nan)
    )


METRICS = tuple(
    ResampledMetric(
        f"{side}_likelihood_ratio",
        partial(_likelihood_ratio, side == "positive"),
        Logarithmic(),
        targets=BINARY,
        greater_is_better=side == "positive",
    )
    for side in ("positive", "negative")
)
