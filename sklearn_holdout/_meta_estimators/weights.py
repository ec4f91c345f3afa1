"""Which estimators and scorers take weights, and under what keyword."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

from sklearn import get_config
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from .._data import brief_list
from .._metrics import for_scikit_learn
from .kinds import PIPELINE, SKLEARN_VERSION, is_instance, kind_of
from .parts import Part, parts_of, walk

# Routed under a name of their own, a scorer's weights are not offered to the model.
SCORE_WEIGHTS = "inner_score_weight"

# These take weights only to hand them to their ``estimator``.
_FORWARDING = ("AdaBoostClassifier", "RANSACRegressor", "WithValidation")
if SKLEARN_VERSION < (1, 8):
    _FORWARDING += ("BaggingClassifier", "BaggingRegressor")  # type: ignore[assignment]


def is_routing() -> bool:
    return get_config()["enable_metadata_routing"]


def routing_of(estimator: Any) -> Any:
    """Return a copy of an estimator's requests. AdaBoost, for one, cannot state any."""
    try:
        return get_routing_for_object(estimator)
    except NotImplementedError:
        return MetadataRouter(owner=type(estimator).__name__)


def takes_weights(estimator: Any) -> bool:
    """Tell whether ``fit`` takes ``sample_weight`` for itself, not for a part."""
    if kind_of(estimator) is PIPELINE or _wraps_model(estimator):
        return is_instance(estimator, "CalibratedClassifierCV")
    if is_instance(estimator, *_FORWARDING) and estimator.estimator is not None:
        return takes_weights(estimator.estimator)
    if not has_fit_parameter(estimator, "sample_weight"):
        return _requests_weights(estimator)
    if not is_routing():
        return True
    request = getattr(routing_of(estimator), "fit", None)
    return request is None or request.requests.get("sample_weight") is not False


def is_weighted(part: Part) -> bool:
    """Tell whether a part is due weights: a model is, and preprocessing on request."""
    return part.is_model or (not part.hidden_by and _requests_weights(part.estimator))


def weight_keyword(estimator: Any) -> str | None:
    """Return the keyword of ``fit`` that alone does all the weighting, if one does."""
    if is_routing():
        is_router = not hasattr(routing_of(estimator), "fit")
        return None if is_router or not takes_weights(estimator) else "sample_weight"
    if not _wraps_model(estimator):
        return "sample_weight" if takes_weights(estimator) else None
    if kind_of(estimator) is not PIPELINE:
        return None
    name, last = estimator.steps[-1]
    keyword = weight_keyword(last)
    return keyword and f"{name}__{keyword}"


def uses_weights(estimator: Any) -> bool:
    """Tell whether weights would change any fit or inner score."""
    return (
        kind_of(estimator).scores
        or takes_weights(estimator)
        or any(uses_weights(p.estimator) for p in parts_of(estimator) if is_weighted(p))
    )


def note_unweighted(estimator: Any) -> Iterator[str]:
    """Say which of the final models cannot be fitted with weights."""
    models = [
        part.estimator
        for part in walk(estimator)
        if part.is_model
        and (takes_weights(part.estimator) or not _wraps_model(part.estimator))
    ]
    unweighted = [type(model).__name__ for model in models if not takes_weights(model)]
    if unweighted and len(unweighted) == len(models):
        yield "its fit takes no weights, so they only weigh the scores"
    elif unweighted:
        names = brief_list(list(dict.fromkeys(unweighted)))
        yield f"its part {names} takes no weights, and is fitted without them"


def weighted_scoring(holder: Any, *, routed: bool) -> Any:
    """Return the holder's ``scoring``, in a form that weights can reach."""
    scoring, model = holder.scoring, holder.estimator
    # Some wrappers' ``score`` only hands its keywords on, and is not given weights.
    if scoring is None and (routed or is_instance(model, "RFE", "BaseSearchCV")):
        default = "accuracy" if is_classifier(model) else "r2"
        scoring = getattr(model, "scoring", None) or default
    return _request_weights(scoring) if routed else scoring


def requests_score_weights(scoring: Any) -> bool:
    """Tell whether a routed result of ``weighted_scoring`` has a use for weights."""
    scorers = scoring.values() if isinstance(scoring, Mapping) else [scoring]
    return any(
        get_routing_for_object(scorer).consumes("score", [SCORE_WEIGHTS])
        for scorer in scorers
    )


def _request_weights(scoring: Any) -> Any:
    if isinstance(scoring, Mapping):
        return {name: _request_weights(each) for name, each in scoring.items()}
    if isinstance(scoring, list | tuple | set):
        return {name: _request_weights(name) for name in scoring}
    scoring = for_scikit_learn(scoring)
    scorer = get_scorer(scoring) if isinstance(scoring, str) else deepcopy(scoring)
    requests = get_routing_for_object(scorer).score.requests
    # Older scorers do not list their metric's keywords. Only max_error lacks this one.
    if SKLEARN_VERSION < (1, 9) and "max_error" not in repr(scorer):
        requests = {"sample_weight": None} | requests
    is_open = requests.get("sample_weight", False) is not False
    if is_open and hasattr(scorer, "set_score_request"):
        scorer.set_score_request(**requests | {"sample_weight": SCORE_WEIGHTS})
    return scorer


def _wraps_model(estimator: Any) -> bool:
    return bool(kind_of(estimator).models) and any(
        part.is_model for part in parts_of(estimator)
    )


def _requests_weights(estimator: Any) -> bool:
    return is_routing() and bool(
        routing_of(estimator).consumes("fit", ["sample_weight"])
    )
