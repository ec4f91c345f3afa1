import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import load_iris

from sklearn_holdout import problems
from sklearn_holdout._data.copies import find_copies
from sklearn_holdout._data.spellings import find_spellings

from ..datasets import load_table

TWICE = np.tile(np.arange(200), 2)


def noise(n_columns=5, seed=0):
    return np.random.RandomState(seed).randn(200, n_columns)


def messages():
    words = np.random.RandomState(0).randint(1000, size=(200, 6))
    return np.array([" ".join(f"w{word}" for word in row) for row in words], object)


def mixed():
    frame = pd.DataFrame(noise(2), columns=["a", "b"])
    frame.loc[::7, "a"] = np.nan
    return frame.assign(
        town=np.array(["x", "y", None, "z"])[np.arange(200) % 4],
        day=np.datetime64("2024-01-01", "ms") + np.arange(200) % 9,
        count=pd.array([None, 1, 2, 3] * 50, dtype="Int64"),
    ).iloc[TWICE]


@pytest.mark.parametrize(
    "X",
    [
        noise()[TWICE],
        noise(2)[TWICE].astype(np.float32),
        noise(100)[TWICE],
        noise(6)[TWICE].reshape(400, 2, 3),
        noise()[TWICE].tolist(),
        np.c_[noise(), np.zeros(200)][TWICE] * np.r_[[[1] * 6], [[1] * 5 + [-1]] * 399],
        noise(30)[TWICE] > 0,
        sparse.coo_matrix(noise()[TWICE]),
        sparse.csc_array(np.maximum(noise(1000), 2.3)[TWICE] - 2.3),
        pd.DataFrame(noise(90)[TWICE] > 1).astype(pd.SparseDtype(float, 0)),
        mixed(),
        pl.from_pandas(mixed()),
        pa.Table.from_pandas(mixed(), preserve_index=False),
        mixed().to_numpy(),
        messages()[TWICE].tolist(),
        pd.Series(messages()[TWICE]),
    ],
)
def test_copies_are_found_in_any_container(X):
    assert_array_equal(find_copies(X), TWICE)


@pytest.mark.parametrize(
    "column",
    [
        np.arange(400),
        [f"row {row}" for row in range(400)],
        np.datetime64("2024-01-01", "ns") + np.arange(400),
        np.arange(400) // 200,
        np.random.RandomState(1).rand(400),
    ],
)
def test_a_column_that_tells_copies_apart_does_not_hide_them(column):
    frame = pd.DataFrame(noise()[TWICE]).assign(extra=column)
    assert_array_equal(find_copies(frame), TWICE)


def test_a_row_number_does_not_hide_sparse_copies():
    words = sparse.csr_array(noise(1000)[TWICE] > 2.3)
    assert_array_equal(
        find_copies(sparse.hstack([words, np.arange(400)[:, None]])), TWICE
    )


@pytest.mark.parametrize("seed", range(10))
def test_resampled_continuous_rows_are_found_whatever_their_targets(seed):
    rng = np.random.RandomState(seed)
    source = rng.randint(200, size=rng.randint(60, 600))
    X = noise(rng.randint(2, 90), seed)[source]
    _, firsts, inverse = np.unique(source, return_index=True, return_inverse=True)
    assert_array_equal(find_copies(X, rng.randn(len(X))), firsts[inverse])


def test_targets_decide_where_discrete_columns_leave_a_doubt():
    X, y = noise(16)[TWICE] > 0, np.random.RandomState(1).randint(2, size=400)
    assert find_copies(X, y) is None
    assert np.mean(find_copies(X, y[TWICE]) == TWICE) > 0.95


@pytest.mark.parametrize("n_rows", [50, 200, 2000])
def test_the_digits_of_a_display_only_coincide(n_rows):
    assert find_copies(*problems.led().sample(n_rows, random_state=0)) is None


@pytest.mark.parametrize("seed", range(20))
def test_discrete_rows_only_coincide_even_if_they_decide_the_target(seed):
    rng = np.random.RandomState(seed)
    shape = rng.choice([100, 2000]), rng.randint(1, 6)
    levels = rng.randint(rng.randint(2, 40), size=shape)
    one_hot = pd.get_dummies(pd.DataFrame(levels).astype(str), dtype=float)
    scaled = (levels - levels.mean(axis=0)) / 7
    for X in (levels, scaled, one_hot, sparse.csr_array(one_hot.to_numpy())):
        assert find_copies(X, levels.sum(axis=1) % 2) is None


def test_a_scale_and_its_powers_are_one_column():
    age = np.random.RandomState(0).randint(18, 70, size=200) / 10
    assert find_copies(np.c_[age, age**2, -np.log(age)], age) is None


@pytest.mark.parametrize(
    ("name", "target"),
    [("carData/TitanicSurvival", "survived"), ("AER/CPS1985", "wage")],
)
def test_real_rows_that_coincide_are_no_copies(name, target):
    table = load_table(name)
    assert find_copies(table.drop(columns=target), table[target].factorize()[0]) is None
    assert find_copies(*load_iris(return_X_y=True)) is None


@pytest.mark.parametrize(
    "X",
    [
        noise(),
        noise().round(2),
        range(6),
        [[1.5]],
        np.empty((5, 0)),
        [[1], [1, 2], [3]],
        [np.zeros((2, 3)), np.zeros((2, 4))],
        [{"a": 1}, {"a": 2}],
        pl.DataFrame({"a": [[1], [1, 2]], "b": [{"c": 1}, {"c": 2}]}),
    ],
)
def test_other_data_have_no_copies(X):
    assert find_copies(X) is None


def test_spellings_differ_only_in_case_or_outer_spaces():
    found = find_spellings(np.array([" b", "P 7", "P7 ", "a", "b", "p7"], dtype=object))
    assert found.firsts.tolist() == [0, 1, 2, 3, 0, 2]
    assert found.example == "' b' and 'b', and 1 more"
    assert find_spellings(np.array(["P 7", "p7"])) is None
    assert find_spellings(np.arange(3)) is None
