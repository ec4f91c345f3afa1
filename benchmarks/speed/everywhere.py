"""Inputs that nothing was tuned for: no call may be slower than scikit-learn's."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import linear_model, model_selection, naive_bayes, neighbors
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import (
    LinearDiscriminantAnalysis,
    QuadraticDiscriminantAnalysis,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import sklearn_holdout

from ..harness import NEVER_SLOWER, Case, Race
from .selection import assert_close, same_call, scaled, search


def dense(n_rows, n_columns, n_classes=3, dtype=float):
    rng = np.random.default_rng(1)
    y = rng.permutation(n_rows) % n_classes
    X = rng.gamma(4, size=(n_rows, n_columns)) + rng.random((n_classes, n_columns))[y]
    return X.astype(dtype), y


def words():
    X = sparse.random_array((10_000, 20_000), density=0.002, format="csr", rng=1)
    return (5 * X).ceil(), np.arange(10_000) % 4


def frame(n_rows):
    X, y = dense(n_rows, 8)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y).map("kind {}".format)


DATA = {
    "50 x 3": partial(dense, 50, 3),
    "1,000,000 x 5": partial(dense, 10**6, 5),
    "wide, 150 x 5,000": partial(dense, 150, 5_000),
    "square, 1,000 x 700": partial(dense, 1_000, 700),
    "float32, 20,000 x 40": partial(dense, 20_000, 40, dtype=np.float32),
    "200 classes, 10,000 x 15": partial(dense, 10_000, 15, 200),
    "text labels, 50,000 x 8": partial(frame, 50_000),
    "sparse, 10,000 x 20,000": words,
}
# Each model, and the data that it cannot fit or that would take minutes.
MODELS = {
    "ridge": (linear_model.RidgeClassifier(), ()),
    "LDA": (LinearDiscriminantAnalysis(), ("sparse",)),
    "QDA": (QuadraticDiscriminantAnalysis(), ("sparse", "wide", "square")),
    "GaussianNB": (naive_bayes.GaussianNB(), ("sparse",)),
    "MultinomialNB": (naive_bayes.MultinomialNB(), ()),
    "centroids": (neighbors.NearestCentroid(), ("sparse",)),
    "neighbours": (neighbors.KNeighborsClassifier(), ("1,000,000", "text")),
    "scaled logistic": (scaled(linear_model.LogisticRegression()), ("sparse",)),
}


def encoded_search():
    X, y = frame(3_000)
    X["town"] = [f"town {code}" for code in np.arange(len(y)) % 300]
    columns = make_column_transformer((OneHotEncoder(), ["town"]), remainder="drop")
    model = make_pipeline(columns, naive_bayes.BernoulliNB())
    return search(model, {"bernoullinb__alpha": [0.1, 1]}, lambda: (X, y))


def report(data, groups_of=None):
    """``evaluate`` against ``cross_validate``, on the same folds and metrics."""
    X, y = data()
    model, names = naive_bayes.MultinomialNB(), ["accuracy", "f1_macro", "roc_auc_ovr"]
    groups = np.arange(len(y)) // groups_of if groups_of else None
    kind = "StratifiedGroupKFold" if groups_of else "StratifiedKFold"
    folds = list(getattr(sklearn_holdout, kind)().split(X, y, groups))
    options = {"cv": folds, "scoring": names, "groups": groups}
    return Race(
        lambda: sklearn_holdout.evaluate(model, X, y, **options).fold_scores[
            "accuracy"
        ],
        lambda: model_selection.cross_validate(model, X, y, **options)["test_accuracy"],
        assert_close,
    )


def cases():
    for shape, data in DATA.items():
        for name, (model, unfit) in MODELS.items():
            if not shape.startswith(unfit):
                build = partial(same_call, "cross_val_score", model, data)
                yield Case(f"cross_val_score, {shape}: {name}", NEVER_SLOWER, build)
        model = naive_bayes.MultinomialNB()
        build = partial(
            same_call, "cross_val_predict", model, data, method="predict_proba"
        )
        if not shape.startswith("float32"):
            yield Case(f"cross_val_predict, {shape}", NEVER_SLOWER, build)
        yield Case(f"evaluate, {shape}", NEVER_SLOWER, partial(report, data))
    build = partial(report, partial(dense, 200_000, 5), groups_of=4)
    yield Case("evaluate, 50,000 groups", NEVER_SLOWER, build)
    yield Case("search, frame with text, 2 candidates", NEVER_SLOWER, encoded_search)
