"""Numbering the text before an encoder changes none of a model's input."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context, model_selection
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler

import sklearn_holdout as ours
from sklearn_holdout._engine import text_codes

N_ROWS = 48
WORDS = ["b", "a", "Z", "10", "9", "é", "", "missing_value", "n"]
IMPUTERS = [
    [],
    [SimpleImputer(strategy="most_frequent")],
    [SimpleImputer(strategy="constant")],
    [SimpleImputer(strategy="constant", fill_value="c")],
]
ENCODERS = [
    OneHotEncoder(handle_unknown="ignore"),
    OneHotEncoder(handle_unknown="infrequent_if_exist", max_categories=3),
    OneHotEncoder(handle_unknown="ignore", min_frequency=4, sparse_output=False),
    OneHotEncoder(drop="first"),
    OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
    OrdinalEncoder(encoded_missing_value=-2),
]
INPUTS = []


class Spy(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.predict(X)
        self.is_fitted_ = True
        return self

    def predict(self, X):
        values = X.toarray() if sparse.issparse(X) else np.asarray(X)
        names = list(getattr(X, "columns", ()))
        INPUTS.append((type(X), names, values.shape, values.tobytes()))
        return np.zeros(X.shape[0])


@pytest.fixture(autouse=True)
def coded(monkeypatch):
    """Count the tables that were numbered, however small."""
    calls, rank = [], text_codes.TextCodes._rank
    monkeypatch.setattr(text_codes, "_LEAST_ROWS", 0)
    monkeypatch.setattr(
        text_codes.TextCodes, "_rank", lambda *args: calls.append(1) or rank(*args)
    )
    return calls


def make_table(rng, dtype=object, gap=np.nan):
    table = pd.DataFrame({"size": rng.normal(size=N_ROWS)})
    for name in ("kind", "town"):
        words = np.array([*rng.choice(WORDS, 5, replace=False).tolist(), gap], object)
        cells = rng.choice(words, N_ROWS, p=rng.dirichlet(np.full(6, 2)))
        table[name] = pd.Series(cells, dtype=object).astype(dtype)
    return table


def behind(*branch, columns=("kind", "town")):
    steps = make_column_transformer(
        (StandardScaler(), ["size"]),
        (make_pipeline(*branch), columns if callable(columns) else list(columns)),
    )
    return make_pipeline(steps, Spy())


def outcome(library, model, table):
    INPUTS.clear()
    try:
        library.cross_val_predict(model, table, np.arange(N_ROWS), cv=3)
    except (TypeError, ValueError) as error:
        return str(error)
    return list(INPUTS)


def assert_same_inputs(model, table):
    assert outcome(ours, model, table) == outcome(model_selection, model, table)


@pytest.mark.parametrize("dtype", [object, "category", "str"])
@pytest.mark.parametrize("encoder", ENCODERS)
@pytest.mark.parametrize("imputers", IMPUTERS)
def test_inputs_and_errors_are_those_of_scikit_learn(imputers, encoder, dtype, coded):
    seed = IMPUTERS.index(imputers), ENCODERS.index(encoder), len(str(dtype))
    table = make_table(np.random.default_rng(seed), dtype)
    assert_same_inputs(behind(*imputers, encoder), table)
    assert coded


@pytest.mark.parametrize("odd", [None, pd.NA, 7])
@pytest.mark.parametrize("row", [0, slice(None, None, 4)])
def test_anything_but_text_and_nan_is_left_to_scikit_learn(odd, row):
    table = make_table(np.random.default_rng(0), gap="gap")
    table.loc[row, "kind"] = odd
    assert_same_inputs(behind(ENCODERS[0]), table)


def test_a_selector_picks_the_text(coded):
    text = make_column_selector(dtype_exclude="number")
    table = make_table(np.random.default_rng(0))
    assert_same_inputs(behind(ENCODERS[0], columns=text), table)
    assert coded


def test_named_columns_and_returned_models_are_made_of_the_text(coded):
    table, model = make_table(np.random.default_rng(0)), behind(ENCODERS[2])
    found = ours.cross_validate(model, table, table["size"], return_estimator=True)
    assert isinstance(found["estimator"][0][0].transformers_[1][1][0], OneHotEncoder)
    with config_context(transform_output="pandas"):
        assert_same_inputs(model, table)
    assert_same_inputs(model.set_output(transform="pandas"), table)
    assert not coded
