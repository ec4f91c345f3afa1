"""Early stopping on rows that are held out inside each fit."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import clone
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags, check_array, column_or_1d, get_tags, indexable
from sklearn.utils.metadata_routing import (
    MetadataRouter,
    MethodMapping,
    process_routing,
)
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from .._data import (
    IntArray,
    Seed,
    check_indices,
    check_length,
    check_size,
    encode_labels,
    take_rows,
)
from .._engine import take_params
from .._splitters.traits import split_keywords
from .inner_folds import holdout_splitter
from .metadata import RowMetadata
from .weights import is_routing

# What the libraries call the validation part of a keyword with an entry per row.
_VALIDATION_KEYWORDS = {
    "sample_weight": (
        "sample_weight_val",
        "eval_sample_weight",
        "sample_weight_eval_set",
    ),
    "init_score": ("eval_init_score",),
    "base_margin": ("base_margin_eval_set",),
}


def _model_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class WithValidation(MetaEstimatorMixin, BaseEstimator):
    """Hold out some of the rows of each fit, for a model to stop early on.

    The validation rows come from the rows given to ``fit``, so under cross-validation
    they are never test rows. As a pipeline's last step, it gets them transformed.

    They are stratified for a classifier. Given groups they are whole groups, and given
    times they are the latest rows. The reports, functions and searches of this package
    pass their own groups and times on.

    Parameters
    ----------
    estimator : estimator
        A model whose ``fit`` takes a validation set: LightGBM's, XGBoost's or histogram
        boosting. Its own parameters say when to stop, such as ``early_stopping_rounds``
        or ``n_iter_no_change``. ``early_stopping="auto"`` is read as True.
    validation_size : float or int, default=0.1
        The share of the rows to hold out, or a number, as the splitters read it.
    random_state : int, RandomState, Generator or None, default=0
        Decides which rows are held out.

    Attributes
    ----------
    estimator_ : estimator
        The model, fitted on the other rows. A classifier is fitted on the positions of
        the labels in ``classes_``.
    classes_ : ndarray of shape (n_classes,)
        A classifier's labels.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if the model keeps them.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> from sklearn_holdout import WithValidation
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> boosting = HistGradientBoostingClassifier(max_iter=1000, learning_rate=0.5)
    >>> WithValidation(boosting).fit(X, y).estimator_.n_iter_ < 100
    True
    """

    __metadata_request__fit: ClassVar = dict.fromkeys(
        ("groups", "times", "label_end"), True
    )

    def __init__(
        self, estimator: Any, *, validation_size: float = 0.1, random_state: Seed = 0
    ) -> None:
        self.estimator = estimator
        self.validation_size = validation_size
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        times: Any = None,
        label_end: Any = None,
        **params: Any,
    ) -> Self:
        """Split the rows, and fit the model on one part with the other to validate on.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The data.
        y : array-like of shape (n_samples,) or (n_samples, n_outputs)
            The target. A classifier takes one column.
        groups : array-like of shape (n_samples,), default=None
            No group is put in both parts.
        times : array-like of shape (n_samples,), default=None
            The model is fitted on rows that precede the validation rows.
        label_end : array-like of shape (n_samples,), default=None
            With ``times``, when each row's label becomes known. The model is fitted
            only on labels that are known before the validation rows' first time.
        **params : dict
            Keywords for the model's ``fit``. ``sample_weight`` weighs both parts.

        Returns
        -------
        self
            The fitted estimator.
        """
        model = clone(self.estimator)
        _check_takes_validation(model)
        check_size(self.validation_size, "validation_size")
        if is_routing():
            params = process_routing(self, "fit", **params).estimator.fit
        check_indices(
            {"X": X, "groups": groups, "times": times, "label_end": label_end}
        )
        if times is None and label_end is not None:
            raise ValueError(
                "label_end needs times to compare it with; got times=None. Pass both."
            )
        X, y = indexable(X, self._check_target(y))
        if params.get("sample_weight") is not None:
            check_length(params["sample_weight"], "sample_weight", len(y))
        design = RowMetadata(groups, times, label_end=label_end)
        train, validation = self._split(X, y, design)
        if is_classifier(model):
            codes, labels = encode_labels(y, "y")
            is_known = np.bincount(codes[train], minlength=len(labels)) > 0
            # A model cannot be scored on a class that it has not met.
            validation = validation[is_known[codes[validation]]]
            if not len(validation):
                raise ValueError(
                    "The validation rows must hold a class of the other rows; got "
                    "only new classes. Raise validation_size."
                )
            self.classes_ = labels[is_known].astype(y.dtype)
            # LightGBM does not number the classes of eval_y.
            y = (is_known.cumsum() - 1)[codes]
            _number_class_weights(model, self.classes_)
        if getattr(model, "early_stopping", None) == "auto":
            model.set_params(early_stopping=True)
        keywords = _validation_keywords(model, X, y, params, validation)
        keywords |= take_params(params, train, len(y))
        model.fit(take_rows(X, train), y[train], **keywords)
        self.estimator_ = model
        return self

    def predict(self, X: Any) -> Any:
        """Return the model's predictions for the rows of ``X``."""
        check_is_fitted(self, "estimator_")
        predicted = self.estimator_.predict(X)
        return self.classes_[predicted] if is_classifier(self) else predicted

    @available_if(_model_has("predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        """Return the model's probabilities, in the order of ``classes_``."""
        check_is_fitted(self, "estimator_")
        return self.estimator_.predict_proba(X)

    @available_if(_model_has("decision_function"))
    def decision_function(self, X: Any) -> Any:
        """Return the model's scores, in the order of ``classes_``."""
        check_is_fitted(self, "estimator_")
        return self.estimator_.decision_function(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return a classifier's accuracy, or a regressor's R²."""
        metric = accuracy_score if is_classifier(self) else r2_score
        return metric(y, self.predict(X), sample_weight=sample_weight)

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        return self.estimator_.feature_names_in_

    def get_metadata_routing(self) -> MetadataRouter:
        """Return a router that takes groups and times, and what the model requests."""
        mapping = MethodMapping().add(caller="fit", callee="fit")
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self.estimator))
        tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
        tags.classifier_tags = inner.classifier_tags
        tags.regressor_tags = inner.regressor_tags
        tags.target_tags.required = True
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        else:
            tags.target_tags.multi_output = inner.target_tags.multi_output
        return tags

    def _check_target(self, y: Any) -> np.ndarray:
        if y is None:
            raise ValueError(
                "WithValidation requires y to be passed, but the target y is None."
            )
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        if not get_tags(self).target_tags.multi_output:
            y = column_or_1d(y, warn=True)
        if is_classifier(self):
            # One label tells text from other objects, and spares a slow sort.
            check_classification_targets(y[:1] if y.dtype == object else y)
        return y

    def _split(
        self, X: Any, y: np.ndarray, design: RowMetadata
    ) -> tuple[IntArray, IntArray]:
        size = self.validation_size
        if len(y) <= max(size, 1):
            raise ValueError(
                f"validation_size={size} leaves no row to fit on, out of n_samples="
                f"{len(y)}. Hold out fewer rows, or pass more."
            )
        splitter = holdout_splitter(
            size,
            design,
            stratify=is_classifier(self),
            random_state=self.random_state,
        )
        keywords = split_keywords(
            splitter, design.groups, design.times, label_end=design.label_end
        )
        return next(splitter.split(X, y, **keywords))


def _check_takes_validation(model: Any) -> None:
    if not any(has_fit_parameter(model, name) for name in ("X_val", "eval_set")):
        raise TypeError(
            "estimator must take a validation set in fit, as X_val or eval_set; got "
            f"{type(model).__name__}. Wrap LightGBM, XGBoost or histogram boosting "
            "itself, as the last step of any pipeline."
        )


def _number_class_weights(model: Any, classes: np.ndarray) -> None:
    if isinstance(weights := getattr(model, "class_weight", None), Mapping):
        codes = {label: code for code, label in enumerate(classes.tolist())}
        model.set_params(
            class_weight={codes[k]: v for k, v in weights.items() if k in codes}
        )


def _validation_keywords(
    model: Any, X: Any, y: np.ndarray, params: Mapping[str, Any], rows: IntArray
) -> dict[str, Any]:
    """Spell the validation rows in the way that this model's ``fit`` takes them."""
    X_val, y_val = take_rows(X, rows), y[rows]
    keywords: dict[str, Any]
    if has_fit_parameter(model, "X_val"):
        keywords = {"X_val": X_val, "y_val": y_val}
    elif has_fit_parameter(model, "eval_X"):
        keywords = {"eval_X": X_val, "eval_y": y_val}
    else:
        keywords = {"eval_set": [(X_val, y_val)]}
    for name, values in take_params(params, rows, len(y)).items():
        for keyword in _VALIDATION_KEYWORDS.get(name, ()):
            if values is not None and has_fit_parameter(model, keyword):
                keywords[keyword] = values if "X_val" in keywords else [values]
    if has_fit_parameter(model, "verbose"):
        keywords["verbose"] = False  # XGBoost would print every round of every fit.
    return keywords
