import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from sklearn_holdout._data import Indicators, Labels, Ranks, encode_strata


@pytest.mark.parametrize(
    ("strata", "kind"),
    [
        ([0.0, 1.0, 2.0], Labels),
        ([0.5, 0.5, 1.0], Ranks),
        (np.arange(20), Labels),
        (np.arange(21), Ranks),
        (np.r_[:30, [99] * 270], Labels),
        (np.r_[:31, [99] * 269], Ranks),
        (np.arange(50).astype(str), Labels),
        (pd.Series(np.arange(50) / 3, dtype="category"), Labels),
        (pd.DataFrame({"a": pd.Categorical(np.arange(50))}), Labels),
        (np.eye(3), Indicators),
        (sparse.eye_array(3), Indicators),
        (pd.DataFrame({"a": [True, False], "b": pd.array([0, 1])}), Indicators),
        (sparse.csr_array([[0], [1]]), Labels),
        (sparse.csr_array([[0, 2], [1, 0]]), Labels),
        (pl.DataFrame({"a": ["x", "y"], "b": [0, 1]}), Labels),
        (pl.DataFrame({"a": ["x", "y"], "b": [0.5, 1.0]}), Ranks),
    ],
)
def test_the_kind_follows_the_rule(strata, kind):
    assert type(encode_strata(strata, "y", np.shape(strata)[0])) is kind


def test_combinations_are_named_by_their_values():
    codes, values = encode_strata([("b", 1), ("a", 2), ("b", 1), ("a", 1)], "y", 4)
    assert codes.tolist() == [2, 1, 2, 0]
    assert values.tolist() == [("a", 1), ("a", 2), ("b", 1)]


def test_stored_zeros_are_no_labels_and_stay_in_the_callers_matrix():
    matrix = sparse.csr_array(([1, 0], ([0, 1], [0, 1])))
    assert encode_strata(matrix, "y", 2).matrix.nnz == 1
    assert matrix.nnz == 2


@pytest.mark.parametrize(
    ("strata", "message"),
    [
        (np.zeros((2, 2, 2)), "a column or a table"),
        (2 * sparse.eye_array(2, 10**6), "pass y != 0"),
        (np.ma.masked_equal([4, 5], 5), "the first in row 1"),
        (np.ma.masked_equal([[0, 0], [0, 1]], 1), "the first in row 1"),
        ([[0, 1], [np.nan, 0]], "the first in row 1"),
        (pd.DataFrame([[0, 1], [None, 0]], dtype="Int64"), "the first in row 1"),
    ],
)
def test_unusable_strata_are_refused(strata, message):
    with pytest.raises(ValueError, match=message):
        encode_strata(strata, "y", 2)


def test_polars_integers_too_wide_for_numpy_are_labels():
    if not hasattr(pl, "Int128"):
        pytest.skip("This polars has no 128-bit integers.")
    numbers = [2**100 + 1, 2**100, 3, 2**100]
    column = pl.Series("a", numbers, dtype=pl.Int128)
    for strata in (column, column.to_frame(), column.to_frame().with_columns(b=2)):
        assert encode_strata(strata, "y", 4).codes.tolist() == [2, 1, 0, 1]
    with pytest.raises(ValueError, match="no missing values"):
        encode_strata(column.shift(), "y", 4)
