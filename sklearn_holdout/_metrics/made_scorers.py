"""Scorers from ``make_scorer``, measured on predictions as named metrics are.

Their attributes are private. All that is known of one comes from calling it on a
stand-in for a model, with made-up outputs.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer

from .._data import brief
from .._data.target import Target
from .._inference import Design
from .._inference.scales import Linear
from .metric import LABELS, SCORES
from .outputs import Outputs
from .probes import typical_probes
from .replay import Replay
from .scorer import Scorer
from .twins import TwinScorer, find_twins
from .unknown_metric import UnknownMetric, guess_scale, score_or_nan, search_constant


def read_made_scorer(
    function: Any, target: Target, design: Design, *, weighted: bool
) -> Scorer | None:
    """Return a scorer of predictions, or None if ``function`` needs the model."""
    if type(function) is not type(get_scorer("accuracy")):
        return None
    methods = _methods_asked_by(function)
    if methods != LABELS and (target.kind == "regression" or {*methods} - {*SCORES}):
        return None
    score = partial(_call, function, methods)
    probes = list(typical_probes(target, methods, weighted=weighted))
    values = np.array([score_or_nan(score, probe) for probe in probes])
    twice = probes[0].take(np.arange(len(probes[0].truth)).repeat(2))
    is_size_free = bool(
        np.isclose(score_or_nan(score, twice), values[0], equal_nan=True)
    )
    own = UnknownMetric(
        "score",
        score,
        Linear(),
        is_size_free,
        targets=(),
        methods=methods,
        is_ranking=methods != LABELS,
        best_constant=partial(search_constant, score, target.kind, methods),
    )
    if twins := find_twins(target, methods, probes, values):
        return TwinScorer(
            replace(twins[0].metric, methods=methods), function, own=own, twins=twins
        )
    if not is_size_free:
        # A total may add up weights, of which a design keeps only the ratios.
        return None if weighted or design.has_one_row_tests else Scorer(own, function)
    return Scorer(
        replace(own, scale=guess_scale(score, target, methods, values)), function
    )


def _methods_asked_by(function: Any) -> tuple[str, ...]:
    """Return the methods that a scorer looks for, the preferred first."""
    asked = []

    class Listener(Replay):
        def __getattr__(self, name: str) -> Any:
            if name.startswith(("predict", "decision")):
                asked.append(name)
            raise AttributeError(name)

    with suppress(AttributeError):
        function(Listener({}, np.arange(2)), None, None)
    return tuple(dict.fromkeys(asked))


def _call(function: Any, methods: tuple[str, ...], outputs: Outputs) -> float:
    """Score outputs through a stand-in. Whatever goes wrong is a ``ValueError``."""
    truth = outputs.truth
    output = outputs.output
    classes = outputs.classes
    method = methods[0]
    if classes is not None:
        truth, output = classes[truth], classes[output] if methods == LABELS else output
    elif truth.ndim > 1 and truth.dtype.kind == "i":
        classes = np.tile([0, 1], (truth.shape[1], 1))
    if outputs.n_classes == 2 and methods != LABELS:
        if "predict_proba" not in methods and output.ndim == 2:
            output = output[:, 1] - output[:, 0]
        method = "decision_function" if output.ndim == 1 else "predict_proba"
    keywords = {} if outputs.weights is None else {"sample_weight": outputs.weights}
    try:
        score = function(
            Replay({method: output.copy()}, classes), None, truth.copy(), **keywords
        )
    except Exception as error:
        raise ValueError(f"{type(error).__name__}: {error}") from error
    if np.ndim(score) or np.asarray(score).dtype.kind not in "biuf":
        raise ValueError(f"it must return one number; got {brief(score)}")
    return float(score)
