"""Groups, times and weights are bound to the parts of a model that need them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sklearn import clone

from .bound_estimator import POSITIONS, bind_estimator, metadata_of
from .inner_folds import can_follow_design, check_inner_folds
from .kinds import PIPELINE, kind_of
from .metadata import RowMetadata
from .parts import parts_of, replace_part
from .weights import is_routing, note_unweighted, uses_weights, weight_keyword


class Binding(NamedTuple):
    """A model that is ready to be fitted on any subset of the rows.

    Attributes
    ----------
    estimator : estimator
        What to clone and fit. Once fitted, it and its parts are of the user's classes.
    fit_params : dict
        The keywords of its ``fit``. Those with an entry per row are cut like ``X``.
    notes : list of str
        Clauses that say where the groups, times or weights do not reach.
    """

    estimator: Any
    fit_params: dict[str, Any]
    notes: list[str]


def bind_metadata(
    estimator: Any, y: Any, metadata: RowMetadata, fit_params: Mapping[str, Any]
) -> Binding:
    """Make a model's inner folds follow the design, and its final fits the weights.

    The estimator is never changed, and is returned itself if keywords are enough.
    An inner splitter that contradicts the groups or times raises ``ValueError``.
    """
    notes = check_inner_folds(estimator, y, metadata) if metadata.has_design else []
    if metadata.weights is not None:
        notes += note_unweighted(estimator)
    bound, keywords = _bind(estimator, metadata)
    return Binding(bound, {**keywords, **fit_params}, notes)


def bind_whole(estimator: Any, metadata: RowMetadata) -> tuple[Any, dict[str, Any]]:
    """Return a stand-in that holds whichever parameters are set, and its keywords."""
    return bind_estimator(clone(estimator), metadata), {POSITIONS: metadata.positions}


def _bind(estimator: Any, metadata: RowMetadata) -> tuple[Any, dict[str, Any]]:
    """Return a stand-in for the estimator, and the keywords of its ``fit``."""
    if not can_follow_design(estimator, metadata):
        if metadata.weights is None or not uses_weights(estimator):
            return estimator, {}
        if keyword := weight_keyword(estimator):
            return estimator, {keyword: metadata.weights}
    if kind_of(estimator) is not PIPELINE or is_routing():
        return bind_whole(estimator, metadata)
    estimator = clone(estimator)
    # It stays a pipeline, so that candidates can share the fits of their first steps.
    keywords: dict[str, Any] = {}
    for part in parts_of(estimator):
        step, step_keywords = _bind(part.estimator, metadata_of(part, metadata))
        replace_part(estimator, part, step)
        name = estimator.steps[part.index][0]
        keywords |= {f"{name}__{key}": value for key, value in step_keywords.items()}
    # Equal steps are recognised by the identity of their keywords' values.
    shared = {key: metadata.positions for key in keywords if key.endswith(POSITIONS)}
    return estimator, keywords | shared
