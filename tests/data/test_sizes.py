import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_holdout._data import count_part_rows


def count(n_rows, train, test, **val):
    return count_part_rows({"train_size": train, **val, "test_size": test}, n_rows)


@settings(max_examples=200)
@given(st.integers(1, 99), st.integers(100, 10**9) | st.sampled_from([100, 200, 10**7]))
def test_shares_round_as_exact_fractions_would(percent, n_rows):
    exact = Fraction(percent, 100) * n_rows
    for share in (percent / 100, 1 - (100 - percent) / 100, np.float32(percent / 100)):
        assert count(n_rows, None, share)[1] == math.ceil(exact)
        assert count(n_rows, share, None)[0] == math.floor(exact)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(20, 999))
def test_shares_that_sum_to_one_lose_no_row(val, test, n_rows):
    sizes = count(n_rows, (100 - val - test) / 100, test / 100, val_size=val / 100)
    assert sum(sizes) == n_rows


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (0.02, None, "leaves no train row out of 20 rows. Use at least 0.05"),
        (None, 20, "Ask for at most 19"),
        (None, 0.99, "Ask for at most 19"),
        (0.6, 0.6, "24 of 20 rows are taken"),
        (15, 0.5, "Ask for at most 20"),
        *((None, bad, "must be a share") for bad in (0, -1, 1.0, 5.0, np.nan, True)),
    ],
)
def test_impossible_sizes_say_what_is_possible(train, test, message):
    with pytest.raises(ValueError, match=message):
        count(20, train, test)


def test_shares_above_one_are_refused_even_if_rounding_makes_them_fit():
    with pytest.raises(ValueError, match="sum to at most 1"):
        count_part_rows({"train_size": 0.6, "test_size": 0.6}, 3)
