"""The stand-in that carries groups, times and weights into one fit.

scikit-learn's metadata routing cannot do this alone: it is off by default, needs a
request on every part, and changes how some models are fitted. So each part that needs
metadata is replaced, for the length of one fit, by a ``BoundEstimator`` that holds the
metadata of all its holder's rows. Only the rows' positions travel through ``fit``,
where the holder cuts them as it cuts ``X``.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

from sklearn import clone, config_context
from sklearn.metrics import check_scoring
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import (
    MetadataRequest,
    MetadataRouter,
    MethodMapping,
)
from sklearn.utils.validation import has_fit_parameter

from .._data import IntArray
from .inner_folds import (
    InnerSplits,
    can_follow_design,
    draw_inner_splits,
    followed_design,
)
from .kinds import FROZEN, STACK, Folds, PartRows, kind_of
from .metadata import RowMetadata
from .parts import Part, alternatives_of, parts_of, replace_part
from .weights import (
    SCORE_WEIGHTS,
    is_routing,
    is_weighted,
    requests_score_weights,
    routing_of,
    takes_weights,
    uses_weights,
    weight_keyword,
    weighted_scoring,
)

POSITIONS = "row_positions"


class BoundEstimator:
    """Stands in for an unfitted estimator, and turns into it when it is fitted.

    So whatever sees a fitted model, be it a scorer, a meta-estimator's attribute or the
    user, sees the user's own class with nothing left of the rows. Until then, every
    attribute is read from and written to the estimator.
    """

    _estimator: Any
    _metadata: RowMetadata
    # Whether the user has metadata routing on, whatever a holder has switched it to.
    _routing: bool
    # Whether it is fitted on all the rows of the metadata, so needs no positions.
    _has_all_rows: bool

    def __init__(
        self, estimator: Any, metadata: RowMetadata, routing: bool, has_all_rows: bool
    ) -> None:
        vars(self).update(
            _estimator=estimator,
            _metadata=metadata,
            _routing=routing,
            _has_all_rows=has_all_rows,
        )

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        self._fit_with("fit", X, y, **params)
        return self

    def _fit_with(self, method: str, X: Any, y: Any = None, **params: Any) -> Any:
        estimator, metadata = self._estimator, self._metadata
        rows: IntArray | None = params.pop(POSITIONS, None)
        if rows is not None:
            metadata = metadata.take(rows)
        elif not self._has_all_rows:
            metadata = RowMetadata()
        if self._metadata.weights is not None and "sample_weight" in params:
            metadata = replace(metadata, weights=params.pop("sample_weight"))
        with config_context(enable_metadata_routing=self._routing):
            result = _fit(estimator, method, X, y, metadata, params)
        object.__setattr__(self, "__dict__", vars(estimator))
        object.__setattr__(self, "__class__", type(estimator))
        return result

    def set_params(self, **params: Any) -> Self:
        self._estimator.set_params(**params)
        return self

    def get_metadata_routing(self) -> Any:
        """Request the rows' positions, beside what the user has requested."""
        own = MetadataRequest(owner=type(self).__name__)
        routing = routing_of(self._estimator) if self._routing else own
        if not isinstance(routing, MetadataRouter):
            own = routing
        own.fit.add_request(param=POSITIONS, alias=True)
        if routing is own:
            return own
        mapping = MethodMapping().add(caller="fit", callee="fit")
        return routing.add(method_mapping=mapping, **{POSITIONS: own})

    def __sklearn_clone__(self) -> Self:
        return type(self)(
            clone(self._estimator), self._metadata, self._routing, self._has_all_rows
        )

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self._estimator)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not vars(self):  # It is empty while unpickled.
            raise AttributeError(name)
        found = getattr(self._estimator, name)
        fits = name in ("fit_transform", "fit_predict")
        return partial(self._fit_with, name) if fits else found

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._estimator, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self._estimator, name)

    @property
    def __name__(self) -> str:
        return type(self._estimator).__name__

    def __repr__(self) -> str:
        return repr(self._estimator)


class _WeightedBoundEstimator(BoundEstimator):
    """Names ``sample_weight`` in ``fit``, where some holders look for it."""

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any
    ) -> Self:
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        return super().fit(X, y, **params)


def bind_estimator(
    estimator: Any, metadata: RowMetadata, *, has_all_rows: bool = False
) -> BoundEstimator:
    """Return a stand-in that fits this very estimator, in place."""
    weighted = metadata.weights is not None or has_fit_parameter(
        estimator, "sample_weight"
    )
    stand_in = _WeightedBoundEstimator if weighted else BoundEstimator
    return stand_in(estimator, metadata, is_routing(), has_all_rows)


def metadata_of(part: Part, metadata: RowMetadata) -> RowMetadata:
    """Return what a part is due of its holder's metadata."""
    if part.hidden_by or part.is_default:
        metadata = replace(metadata, groups=None, times=None, label_end=None)
    return metadata if is_weighted(part) else replace(metadata, weights=None)


def _fit(
    holder: Any,
    method: str,
    X: Any,
    y: Any,
    metadata: RowMetadata,
    params: dict[str, Any],
) -> Any:
    """Fit an estimator in place, with its own folds and its direct parts bound."""
    kind = kind_of(holder)
    if kind is STACK and not is_routing() and "sample_weight" in params:
        # Routing is about to be switched on, and nobody has requested these.
        metadata = replace(metadata, weights=params.pop("sample_weight"))
    parts = _parts_to_bind(holder, metadata)
    routing = _needs_routing(holder, metadata, params, bool(parts))
    settings, keywords = _own_arguments(holder, X, y, metadata, params, routing)
    if "label_end" in keywords:
        # The user's own may be routed here too, in terms that do not mix with ours.
        params = {k: v for k, v in params.items() if k not in ("times", "label_end")}
    has_all_rows = kind.part_rows is PartRows.ALL
    if parts and not has_all_rows:
        keywords[POSITIONS] = metadata.positions
    changed = [*settings, *(part.parameter for part in parts)]
    given = {name: getattr(holder, name) for name in changed}
    vars(holder).update(settings)
    for part in parts:
        share = metadata_of(part, metadata)
        stand_in = bind_estimator(part.estimator, share, has_all_rows=has_all_rows)
        replace_part(holder, part, stand_in)
    try:
        with config_context(enable_metadata_routing=routing):
            return getattr(holder, method)(X, y, **(keywords | params))
    finally:
        _restore(holder, given)


def _restore(holder: Any, given: Mapping[str, Any]) -> None:
    """Give a holder the user's parameters again, and drop what is bound to rows."""
    for name, value in list(vars(holder).items()):
        if isinstance(value, InnerSplits):
            delattr(holder, name)
        elif isinstance(value, tuple) and any(_unbound(e) is not e for e in value):
            setattr(holder, name, tuple(map(_unbound, value)))
    # Pipelines and unions keep their fitted steps in these parameters.
    for name in given.keys() - {"steps", "transformer_list"}:
        setattr(holder, name, given[name])
    if "scorer_" in vars(holder) and holder.scoring is None:
        holder.scorer_ = check_scoring(holder.estimator)


def _unbound(value: Any) -> Any:
    return value._estimator if isinstance(value, BoundEstimator) else value


def _parts_to_bind(holder: Any, metadata: RowMetadata) -> list[Part]:
    """List the direct parts that need a stand-in. Others keep their shortcuts."""

    def needs_metadata(part: Part) -> bool:
        share = metadata_of(part, metadata)
        return can_follow_design(part.estimator, share) or (
            share.weights is not None and uses_weights(part.estimator)
        )

    parts = [p for p in parts_of(holder) if kind_of(p.estimator) is not FROZEN]
    rows = kind_of(holder).part_rows
    if rows in (PartRows.ALL, PartRows.UNKNOWN):
        return list(filter(needs_metadata, parts))
    alternatives = [part.estimator for part in alternatives_of(holder)]
    if any(can_follow_design(each, metadata) for each in alternatives):
        return parts
    passes_weights = (
        rows is PartRows.SUBSETS
        and (kind_of(holder).scores or takes_weights(holder))
        and not is_routing()
        and all(weight_keyword(each) == "sample_weight" for each in alternatives)
    )
    return [] if metadata.weights is None or passes_weights else parts


def _needs_routing(
    holder: Any, metadata: RowMetadata, params: Mapping[str, Any], binds_parts: bool
) -> bool:
    """Tell whether the holder is to be fitted with metadata routing on."""
    weighted = metadata.weights is not None
    kind = kind_of(holder)
    if kind.part_rows is PartRows.ROUTED_SUBSETS and (binds_parts or weighted):
        return True
    if params:  # The user's own keywords may rely on the setting.
        return is_routing()
    # While it is off, weights need no requests, and TargetEncoder needs no groups.
    has_folds = kind.folds is not Folds.NONE
    is_weighed = weighted and (has_folds or has_fit_parameter(holder, "sample_weight"))
    return is_routing() and not (is_weighed or (has_folds and not parts_of(holder)))


def _own_arguments(
    holder: Any,
    X: Any,
    y: Any,
    metadata: RowMetadata,
    params: Mapping[str, Any],
    routing: bool,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the parameters and the keywords of ``fit`` for the holder itself."""
    kind = kind_of(holder)
    settings: dict[str, Any] = {}
    keywords: dict[str, Any] = {}
    if kind.folds is Folds.FROM_KEYWORDS:
        keywords |= {"groups": metadata.groups, "times": metadata.times}
        if metadata.label_end is not None:
            keywords["label_end"] = metadata.label_end
    elif (design := followed_design(holder, metadata)).has_design:
        settings["cv"] = draw_inner_splits(holder, X, y, design, params)
    if metadata.weights is None:
        return settings, keywords
    if kind.scores:
        with config_context(enable_metadata_routing=routing):
            settings["scoring"] = weighted_scoring(holder, routed=routing)
        if not routing:
            keywords["sample_weight"] = metadata.weights
        elif requests_score_weights(settings["scoring"]):
            keywords[SCORE_WEIGHTS] = metadata.weights
    elif takes_weights(holder):
        keywords["sample_weight"] = metadata.weights
    return settings, keywords
