from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from sklearn_holdout._data import encode_labels

CONVERSIONS = {
    "small": lambda x: x,
    "negative": lambda x: (x % 256 - 128).astype(np.int8),
    "wide": lambda x: (x - 50) * 10**15,
    "sorted wide": lambda x: np.sort(x) * 10**9,
    "unsigned": lambda x: x.astype(np.uint64) + np.uint64(2**63),
    "bool": lambda x: x % 2 == 0,
    "whole floats": lambda x: x.astype(np.float32),
    "half floats": lambda x: x.astype(np.float16),
    "fractions": lambda x: x / 7,
    "infinite": lambda x: np.where(x == 1, np.inf, x),
    "text": lambda x: x.astype(str),
    "strided text": lambda x: np.c_[x, x].astype(str)[:, 0],
    "bytes": lambda x: x.astype("S"),
    "objects": lambda x: x.astype(str).astype(object),
    "dates": lambda x: (x - 31).astype("M8[D]"),
}


@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
@pytest.mark.parametrize(("n_rows", "n_values"), [(40, 9), (4000, 9), (4000, 9000)])
def test_encoding_equals_sorting(convert, n_rows, n_values):
    column = convert(np.random.RandomState(0).randint(n_values, size=n_rows))
    codes, values = encode_labels(column, "y")
    expected_values, expected_codes = np.unique(column, return_inverse=True)
    np.testing.assert_array_equal(values, expected_values, strict=True)
    np.testing.assert_array_equal(codes, expected_codes, strict=True)
    assert not np.shares_memory(codes, column)


@pytest.mark.parametrize(
    "labels",
    [
        ["b", "a", "b"],
        np.array(["b", "a", "b"], dtype=np.dtypes.StringDType()),
        pd.Series(["b", "a", "b"], dtype="string"),
        pd.Index(["b", "a", "b"]),
        pd.Categorical(["b", "a", "b"], ["z", "b", "a"]),
        pl.Series(["b", "a", "b"]),
        pl.Series(["b", "a", "b"], dtype=pl.Categorical),
        pl.Series(["b", "a", "b"], dtype=pl.Enum(["z", "b", "a"])),
    ],
)
def test_text_is_sorted_and_unused_categories_are_dropped(labels):
    codes, values = encode_labels(labels, "y", 3)
    assert (codes.tolist(), values.tolist()) == ([1, 0, 1], ["a", "b"])


@pytest.mark.parametrize(
    ("items", "kind"),
    [
        ([10, 2, np.int8(10)], "i"),
        ([10.0, Decimal(2), 10], "i"),
        ([True, False, True], "b"),
        ([2.5, 1, 2.5], "f"),
        ([2**70 + 1, 2**70, 2**70 + 1], "O"),
        ([date(2024, 1, 2), date(2024, 1, 1), date(2024, 1, 2)], "O"),
    ],
)
def test_numbers_in_an_object_array_become_numbers(items, kind):
    codes, values = encode_labels(np.array(items, dtype=object), "y")
    assert (codes.tolist(), values.dtype.kind) == ([1, 0, 1], kind)
    assert values[codes].tolist() == items


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", "i"), ("boolean", "b")])
def test_nullable_columns_become_plain(dtype, kind):
    assert encode_labels(pd.Series([1, 0], dtype=dtype), "y").values.dtype.kind == kind


@pytest.mark.parametrize(
    "labels",
    [
        [1.0, np.nan, np.nan],
        ["a", np.nan, None],
        [1, pd.NA, pd.NaT],
        np.array(["2024", "NaT", "NaT"], dtype="M8[D]"),
        pd.Series([1, None, None], dtype="Int64"),
        pd.Series(["a", None, None], dtype="category"),
        pl.Series([1, None, None]),
        pl.Series([True, None, None]),
        pl.Series(["a", None, None]),
    ],
)
def test_every_missing_value_gets_one_error(labels):
    with pytest.raises(
        ValueError, match=r"y must have no missing .* 2, the first in row 1"
    ):
        encode_labels(labels, "y")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, "1"], r"one type .* got 1 \(int\) and '1' \(str\)"),
        (pd.Series([[1], [1, 2]]), "MultiLabelBinarizer"),
        ([[1], [1, 2]], "MultiLabelBinarizer"),
        (np.zeros((2, 2)), "one value per row"),
        ([1, 2, 3], "has 3 entries, but there are 2 rows"),
    ],
)
def test_unusable_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        encode_labels(labels, "y", 2)


@pytest.mark.parametrize(
    "keys",
    [
        [2**63 + 1, -1, 2**63],
        [2**63 + 1, 5, 2**63],
        [2**53 + 1, 0.5, 2**53],
        [Decimal(10**22 + 1), Decimal(5), Decimal(10**22)],
    ],
)
def test_long_keys_are_not_merged_by_rounding(keys):
    codes, values = encode_labels(keys, "groups")
    assert codes.tolist() == [2, 0, 1]
    assert values[codes].tolist() == keys
