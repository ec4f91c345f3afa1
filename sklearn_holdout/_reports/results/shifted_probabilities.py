"""Finding probabilities that the class shift of the splits decides.

Holding out rows makes their class rarer in train, which lowers its probability for
them. A model that hardly uses ``X`` can then have sound labels, and yet get every row
wrong at a threshold near that class's share.
"""

import math

import numpy as np
from scipy.special import logit

from .outputs import ModelOutputs

_MOST_EXTREME = 1e-6


def why_shift_decides(outputs: ModelOutputs) -> str | None:
    """Return a clause if the shift can bias two classes' probabilities materially.

    The shift adds the change in the log-odds of train's classes to those of each
    prediction. It is material if that moves their correlation with the outcome by a
    standard error.
    """
    design, target = outputs.design, outputs.target
    probabilities = outputs.responses.get("predict_proba")
    is_steady = design.n_splits == 1 or design.is_rebalanced or design.times is not None
    if is_steady or probabilities is None or target.kind != "binary":
        return None
    truth, counts = outputs.truth, np.bincount(target.truth, minlength=2)
    tested = np.bincount(2 * design.splits + truth, minlength=2 * design.n_splits)
    trained = np.maximum(counts - tested.reshape(-1, 2), 0.5)
    shifts = np.log(trained[:, 1] / trained[:, 0])[design.splits]
    bias = abs(np.mean((shifts - shifts.mean()) * (truth - truth.mean())))
    log_odds = logit(probabilities[:, 1].clip(_MOST_EXTREME, 1 - _MOST_EXTREME))
    n_units = min((c.n_distinct for c in design.clusterings), default=math.inf)
    error = 1 / math.sqrt(min(n_units, design.n_distinct_rows))
    if bias <= 1e-12 + error * log_odds.std() * truth.std():
        return None
    return (
        "holding out rows shifts the classes in train enough to decide the model's "
        "probabilities, which hardly vary. Use stratified folds, or rebalance=True"
    )
