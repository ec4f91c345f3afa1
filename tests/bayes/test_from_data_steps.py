from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from scipy.special import expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from sklearn_holdout._bayes.from_data.ensemble import fit_ensemble
from sklearn_holdout._bayes.from_data.features import read_features
from sklearn_holdout._bayes.from_data.gaussians import gaussian_scores
from sklearn_holdout._bayes.from_data.interval import estimate_from_probabilities
from sklearn_holdout._bayes.from_data.learners import linear_scores
from sklearn_holdout._bayes.from_data.neighbours import Neighbours, learn_scales
from sklearn_holdout._bayes.from_data.scaling import scale_features
from sklearn_holdout._bayes.from_data.screening import find_relevant
from sklearn_holdout._bayes.from_data.splits import make_splits


def read(X):
    return read_features(X, X.shape[0] if hasattr(X, "shape") else len(X))


def assert_same_table(first, second):
    first, second = read(first), read(second)
    assert_array_equal(first.numbers, second.numbers)
    assert_array_equal(first.counts.toarray(), second.counts.toarray())


MIXED = {
    "count": [1, None, 3],
    "flag": [True, False, None],
    "colour": ["red", None, "blue"],
    "day": [date(2020, 1, 1), None, date(2021, 5, 6)],
    "time": [datetime(2020, 1, 1, 5, tzinfo=UTC), None, None],
    "wait": [timedelta(hours=1), timedelta(days=2), None],
    "price": [Decimal("1.5"), None, Decimal("2.0")],
}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(MIXED, index=[7, 7, 2]),
        pd.DataFrame(MIXED).convert_dtypes(),
        pd.DataFrame(MIXED).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame(MIXED).astype({"colour": "category", "day": "datetime64[s]"}),
        pd.DataFrame(MIXED).to_numpy(),
        pl.DataFrame(MIXED),
        pl.DataFrame(MIXED).cast({"colour": pl.Categorical}),
    ],
)
def test_every_container_gives_the_same_table(frame):
    assert_same_table(frame, list(zip(*MIXED.values(), strict=True)))


@pytest.mark.parametrize("n_columns", [5, 400])
@pytest.mark.parametrize("odd_value", [1.0, np.nan, np.inf])
def test_sparse_and_dense_give_the_same_table(n_columns, odd_value):
    X = sparse.random_array((30, n_columns), density=0.05, rng=0).toarray()
    X[3, 2] = odd_value
    assert_same_table(sparse.coo_matrix(X), X)


def test_numbers_and_dates_spelled_as_text_keep_their_order():
    table = read([["10", "2020-01-03"], ["9.5", "2020-01-01"]])
    assert_array_equal((table.numbers[0] - table.numbers[1])[:2], [0.5, 2])


@given(arrays(float, (12, 3)), arrays(float, (4, 3)))
def test_scaling_is_finite_and_ignores_held_out_rows(train, held_out):
    y = np.arange(12) % 2
    scaled = scale_features(read(np.vstack([train, held_out])), y)
    assert np.isfinite(scaled).all()
    assert_allclose(scaled[:12], scale_features(read(train), y), atol=1e-12)


def test_a_held_out_row_is_judged_without_the_other_held_out_rows():
    rng = np.random.RandomState(0)
    X = pd.DataFrame(rng.lognormal(size=(120, 70))).assign(c=list("abc") * 40)
    y = (X[0] > 1).to_numpy(dtype=int)[:100]
    other = X.copy()
    other.iloc[101:, :35], other.iloc[101:, 35:70] = 1e6, np.nan
    other.iloc[101:, 70] = "z"
    first, second = (
        fit_ensemble(read(table), y, np.arange(100), 2, 0).log_probabilities[..., 0]
        for table in (X, other)
    )
    assert_allclose(first, second, atol=1e-5)


@given(st.integers(0, 1000))
def test_no_group_or_copy_is_on_both_sides(seed):
    rng = np.random.RandomState(seed)
    y, groups, originals = rng.randint([3, 8, 40], size=(60, 3)).T
    splits = make_splits(y, groups, originals, None, rng)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(60))
    for train, test in splits:
        assert not set(groups[train]) & set(groups[test])
        assert not set(originals[train]) & set(originals[test])


def test_screening_finds_means_spreads_and_pairs():
    rng = np.random.RandomState(0)
    X = rng.normal(size=(1000, 12))
    y = (X[:, 2] * X[:, 3] > 0).astype(int)
    X[:, 0] += y / 2
    X[:, 1] *= 1 + y
    assert_array_equal(np.flatnonzero(find_relevant(X, y)), [0, 1, 2, 3])


def test_learned_distance_finds_columns_that_only_matter_together():
    rng = np.random.RandomState(0)
    X = rng.normal(size=(1500, 7))
    y = (X[:, :3] > 0).sum(axis=1) % 2
    scales = learn_scales(X, y, np.arange(1500), np.zeros(7, dtype=bool), rng)
    assert scales[:3].min() > 5 * scales[3:].max()


def test_one_shared_normal_is_linear_discriminant_analysis():
    X, y = np.random.RandomState(0).normal(size=(3000, 3)), np.arange(3000) % 4 // 3
    X = X @ np.triu(np.ones((3, 3))) + y[:, None]
    scores = gaussian_scores(X, y, X, n_parts=1, shape="shared")
    expected = LinearDiscriminantAnalysis().fit(X, y).predict_proba(X)
    assert_allclose(softmax(scores, axis=1), expected, atol=0.01)


def high_of(probabilities, y, clusters, costs=None):
    costs = 1 - np.eye(2) if costs is None else costs
    return estimate_from_probabilities(probabilities, None, y, costs, [clusters], 0.95)[
        2
    ]


def test_high_is_wilsons_limit_on_rows_or_on_groups_that_fail_together():
    rows = np.arange(5000)
    y = rows % 2
    pooled = np.eye(2)[y ^ (rows < 500)]
    for clusters, size in [(rows, 5000), (rows // 10, 500)]:
        high = high_of(pooled, y, clusters)
        expected = stats.binomtest(size // 10, size).proportion_ci(method="wilson")
        assert high == pytest.approx(expected.high, abs=2e-4)


def test_no_errors_in_a_few_groups_is_weak_evidence():
    y = np.arange(1000) % 2
    assert high_of(np.eye(2)[y], y, np.arange(1000) // 100) > 0.25


@pytest.mark.parametrize("cost", [3, 100])
def test_high_allows_for_costly_mistakes_too_rare_to_be_seen(cost):
    rng = np.random.RandomState(0)
    # The rule calls class 0 at the first kind of row, and class 1 at the second.
    posteriors, costs = (
        np.array([[0.996, 0.004], [0.3, 0.7]]),
        np.array([[0, 1], [cost, 0]]),
    )
    truth, rows, highs = (0.004 * cost + 0.3) / 2, np.arange(1000), []
    for _ in range(300):
        kinds = rng.randint(2, size=1000)
        y = (rng.uniform(size=1000) < posteriors[kinds, 1]).astype(int)
        highs.append(high_of(np.eye(2)[kinds], y, rows, costs))
    assert np.mean(np.greater(highs, truth)) >= 0.96
    # Garwood's exact upper limit for the typical count of costly mistakes, which is 2.
    exact = 0.16 + stats.gamma.ppf(0.975, 3) * cost / 1000
    assert np.median(highs) == pytest.approx(exact, abs=0.015)


@pytest.mark.parametrize(
    ("n_dimensions", "first_rate", "is_followed"),
    [(2, 0.17, True), (2, 0.185, True), (8, 0.17, True), (8, 0.185, False)],
)
def test_a_trend_is_followed_in_few_dimensions_or_if_a_neighbour_beats_the_pool(
    n_dimensions, first_rate, is_followed
):
    rng = np.random.RandomState(0)
    distances = np.tile(np.arange(1, 9) ** (1 / n_dimensions), (50_000, 1))
    # The pool predicts that a neighbour differs at a rate of 0.18.
    rates = first_rate + 0.04 * (distances - 1)
    y = np.arange(50_000) % 2
    near = Neighbours(distances, y[:, None] ^ (rng.uniform(size=rates.shape) < rates))
    probabilities = 0.1 + 0.8 * np.eye(2)[y ^ (np.arange(50_000) < 5000)]
    value, uneven = (
        estimate_from_probabilities(
            probabilities, near, y, costs, [np.arange(50_000)], 0.95
        )[0]
        for costs in (1 - np.eye(2), np.array([[0, 1], [2, 0]]))
    )
    assert uneven == pytest.approx(0.15)
    rate = first_rate - 0.04 if is_followed else 0.18
    assert value == pytest.approx((1 - np.sqrt(1 - 2 * rate)) / 2, abs=0.003)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_the_linear_model_finds_the_slope_and_the_share_of_random_labels(container):
    rng = np.random.RandomState(0)
    X, queries = rng.normal(size=(20_000, 2)), np.array([[-9, 0], [0, 2], [0.25, 0.0]])

    def truth(rows):
        return 0.1 + 0.8 * expit(6 * rows[:, 0] - 0.5)

    y = (rng.uniform(size=len(X)) < truth(X)).astype(int)
    scores = linear_scores(container(X), y, container(queries), penalty=0.1)
    assert_allclose(np.exp(scores[:, 1]), truth(queries), atol=0.03)


@pytest.mark.parametrize(
    "column",
    [
        [9.5, "?", 10, 100],
        ["9.5", "", " 10", "1e2"],
        ["$999.50", "n/a", "$1,000", "$12,000.25"],
        ["9,5%", "-", "10%", "100%"],
        [b"9", b"?", b"10", b"100"],
        ["1999-12", "never", "2000-01", "2000-10"],
        [time(9), None, time(10, 30), time(23)],
        pd.Categorical(["low", None, "mid", "high"], ["low", "mid", "high"], True),
    ],
)
def test_ordered_values_keep_their_order_beside_a_missing_one(column):
    first, missing, *rest = read(pd.DataFrame({"a": column})).numbers[:, 0]
    assert np.isnan(missing)
    assert first < rest[0] < rest[1]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(pd.period_range("2020Q1", periods=6, freq="Q")),
        pd.Series(pd.cut(np.arange(6), 6)).astype(object),
    ],
)
def test_periods_and_intervals_keep_their_order(column):
    assert (np.diff(read_features(column.to_frame(), 6).numbers[:, 0]) > 0).all()


def test_repeated_column_names_and_long_arrow_integers_are_read():
    values = np.array([[1, 2**60], [3, 2**61 + 1]])
    frame = pd.DataFrame(values, columns=["a", "a"])
    assert_allclose(read_features(frame, 2).numbers, values)
    table = pa.table(list(values.T), names=["a", "b"])
    assert_allclose(read_features(table, 2).numbers, values)
