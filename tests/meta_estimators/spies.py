"""Models that record the rows they meet, and every wrapper to put them in.

Each column of ``X`` holds the row's number, so it survives any selection of columns.
"""

import numpy as np
from sklearn import calibration, compose, ensemble, model_selection, multiclass
from sklearn import feature_selection as selection
from sklearn import multioutput as outputs
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer

import sklearn_holdout

N_ROWS = 96
_RNG = np.random.default_rng(0)
X = np.arange(N_ROWS, dtype=float)[:, None].repeat(2, axis=1)
GROUPS = _RNG.permutation(N_ROWS) % 24
TIMES = _RNG.permutation(N_ROWS) // 4
WEIGHTS = 1 + _RNG.random(N_ROWS)
# Every time has both classes, so that every forward fold has.
LABELS = np.argsort(np.argsort(TIMES, kind="stable")) % 2
NUMBERS = _RNG.normal(size=N_ROWS)

FITS = []  # (rows, weights or None)
PREDICTIONS = []  # (rows fitted on, rows predicted)


def rows_of(X):
    return np.asarray(X)[:, 0].astype(int)


class _Spy(BaseEstimator):
    def __init__(self, unused=0):
        self.unused = unused

    def fit(self, X, y, sample_weight=None):
        self.rows_, self.classes_ = rows_of(X), np.unique(y)
        self.coef_ = np.arange(np.shape(X)[1])
        FITS.append((self.rows_, sample_weight))
        return self

    def _respond(self, X):
        PREDICTIONS.append((self.rows_, rows_of(X)))
        return rows_of(X) * 0.618 % 1


class SpyClassifier(ClassifierMixin, _Spy):
    def predict_proba(self, X):
        positive = self._respond(X)
        return np.column_stack([1 - positive, positive])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1) % len(self.classes_)]


class SpyRegressor(RegressorMixin, _Spy):
    def predict(self, X):
        return self._respond(X)


def search(model, library=model_selection, **options):
    return library.GridSearchCV(
        model, {}, **{"cv": 2, "error_score": "raise"} | options
    )


def _importances(_):
    return np.arange(2)


def _as_step(step):
    return make_pipeline(step, SpyClassifier())


def _selector(model):
    return selection.SelectFromModel(model, importance_getter=_importances)


_TWO_LABELS = np.column_stack([LABELS, 1 - LABELS])
_TWO_NUMBERS = np.column_stack([NUMBERS, -NUMBERS])

# By name: a function that wraps a model, and the target that the wrapper takes.
WRAPPERS = {
    "search": (search, LABELS),
    "our search": (lambda m: search(m, sklearn_holdout), LABELS),
    "random search": (
        lambda m: model_selection.RandomizedSearchCV(m, {}, n_iter=1, cv=2),
        LABELS,
    ),
    "halving": (lambda m: model_selection.HalvingGridSearchCV(m, {}, cv=2), NUMBERS),
    "pipeline": (lambda m: make_pipeline(FunctionTransformer(), m), LABELS),
    "calibration": (lambda m: calibration.CalibratedClassifierCV(m, cv=2), LABELS),
    "fixed threshold": (model_selection.FixedThresholdClassifier, LABELS),
    "tuned threshold": (
        lambda m: model_selection.TunedThresholdClassifierCV(m, cv=2),
        LABELS,
    ),
    "threshold on a holdout": (
        lambda m: model_selection.TunedThresholdClassifierCV(m, cv=0.3, random_state=0),
        LABELS,
    ),
    "rfe": (lambda m: selection.RFE(m, importance_getter=_importances), LABELS),
    "rfecv": (
        lambda m: selection.RFECV(m, cv=2, importance_getter=_importances),
        LABELS,
    ),
    "voting": (lambda m: ensemble.VotingClassifier([("m", m)], voting="soft"), LABELS),
    "mean": (lambda m: ensemble.VotingRegressor([("m", m), ("n", "drop")]), NUMBERS),
    "one vs rest": (multiclass.OneVsRestClassifier, LABELS),
    "one vs one": (multiclass.OneVsOneClassifier, np.arange(N_ROWS) % 3),
    "output codes": (
        lambda m: multiclass.OutputCodeClassifier(m, random_state=0),
        LABELS,
    ),
    "transformed target": (compose.TransformedTargetRegressor, NUMBERS),
    "several labels": (outputs.MultiOutputClassifier, _TWO_LABELS),
    "several numbers": (outputs.MultiOutputRegressor, _TWO_NUMBERS),
    "chain of labels": (outputs.ClassifierChain, _TWO_LABELS),
    "chain of numbers": (outputs.RegressorChain, _TWO_NUMBERS),
}
PREPROCESSORS = {
    "selector": (lambda m: _as_step(_selector(m)), LABELS),
    "sequential": (
        lambda m: _as_step(selection.SequentialFeatureSelector(m, cv=2)),
        LABELS,
    ),
    "union": (lambda m: _as_step(make_union(_selector(m))), LABELS),
    "remainder": (
        lambda m: _as_step(compose.ColumnTransformer([], remainder=_selector(m))),
        LABELS,
    ),
    "columns": (
        lambda m: _as_step(compose.make_column_transformer((_selector(m), [0, 1]))),
        LABELS,
    ),
}
# These predict every row from inner folds, so cannot go forward in time.
CROSS_FITTERS = {
    "stack of labels": (
        lambda m: ensemble.StackingClassifier([("m", m)], cv=2),
        LABELS,
    ),
    "stack of numbers": (
        lambda m: ensemble.StackingRegressor([("m", m)], cv=2),
        NUMBERS,
    ),
    "one calibrator": (
        lambda m: calibration.CalibratedClassifierCV(m, cv=2, ensemble=False),
        LABELS,
    ),
}
CROSS_FITTED_CHAINS = {
    "folded labels": (lambda m: outputs.ClassifierChain(m, cv=2), _TWO_LABELS),
    "folded numbers": (lambda m: outputs.RegressorChain(m, cv=2), _TWO_NUMBERS),
}
ALL = WRAPPERS | PREPROCESSORS | CROSS_FITTERS | CROSS_FITTED_CHAINS


def spy_for(y):
    return SpyRegressor() if y.dtype.kind == "f" else SpyClassifier()
