"""A two-class model's predictions, made again at another threshold."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from ..._data import brief
from ..._metrics import LABELS, named_scorer
from .measuring import Measured

_OF_LABELS = ("accuracy", "precision", "recall", "f1", "specificity", "npv")


def measure_at(threshold: Any, whole: Measured) -> Measured:
    """Measure the rule "positive if the probability is at least ``threshold``".

    The report's metrics of labels come first, then the usual ones that it lacks. Those
    of scores do not depend on the threshold, and are carried over.
    """
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise ValueError(
            f"threshold must be a probability, from 0 to 1; got {brief(threshold)}."
        )
    outputs, target = whole.outputs, whole.outputs.target
    is_positive = outputs.positive_probabilities("at_threshold") >= threshold
    labels = np.where(is_positive, target.positive, 1 - target.positive)
    outputs = replace(
        outputs, responses={**outputs.responses, "predict": labels}, fold_scores={}
    )
    scorers = {k: each for k, each in whole.scorers.items() if each.methods == LABELS}
    named = {each.name for each in scorers.values()}
    for name in ("cost",) * (target.costs is not None) + _OF_LABELS:
        if name not in named:
            scorers.setdefault(name, named_scorer(name, target))
    found = Measured.of(outputs, scorers)
    kept = {
        name: each
        for name, each in whole.scorers.items()
        if each.methods not in ((), LABELS) and name in whole.measurements
    }
    measurements = {**found.measurements, **{k: whole.measurements[k] for k in kept}}
    return Measured(outputs, scorers | kept, measurements, found.left_out)
