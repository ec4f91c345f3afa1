import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier

from ..shortcuts.parity import SPLITTERS, make_data, scaled
from .oracle import both


def assert_same_predictions(*args, **options):
    ours, theirs = both(lambda library: library.cross_val_predict(*args, **options))
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    if theirs.dtype.kind == "f":
        np.testing.assert_allclose(ours, theirs, atol=1e-8)
    else:
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("cv", ["leave-one-out", "k-fold"])
@pytest.mark.parametrize("method", ["predict", "decision_function"])
@pytest.mark.parametrize(
    "relabel",
    [
        lambda y: y.astype(np.int8),
        lambda y: y.astype(float),
        lambda y: y > 0,
        lambda y: [f"class {label}" for label in y],
        lambda y: pd.Series(y).map("class {}".format).astype("category"),
    ],
)
def test_predictions_keep_scikit_learns_values_and_type(cv, method, relabel):
    X, y = make_data(n_classes=3)
    assert_same_predictions(
        scaled(RidgeClassifier()), X, relabel(y), cv=SPLITTERS[cv], method=method
    )


@pytest.mark.parametrize(
    "method", ["predict_proba", "predict_log_proba", "decision_function"]
)
def test_a_class_that_a_fold_never_sees_gets_its_column(method):
    X, y = make_data(n_classes=3)
    y[0] = -1
    cv = model_selection.KFold(3)
    assert_same_predictions(LogisticRegression(), X, y, cv=cv, method=method)


@pytest.mark.parametrize("n_outputs", [1, 2])
def test_several_outputs_keep_their_shape(n_outputs):
    X, _ = make_data()
    assert_same_predictions(Ridge(), X, X[:, :n_outputs] ** 2)
