import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import config_context
from sklearn.datasets import load_digits

from sklearn_holdout import BayesProblem, estimate_bayes_error, problems

from ..datasets import load_table


def shifted_normals(n_rows, n_columns=2, seed=0):
    """Two classes whose Bayes error is ``SHIFTED_ERROR``."""
    rng = np.random.RandomState(seed)
    y = np.arange(n_rows) % 2
    X = rng.normal(size=(n_rows, n_columns))
    X[:, 0] += 2 * y
    return X, y


SHIFTED_ERROR = stats.norm.cdf(-1)


def assert_ordered(bound):
    assert 0 <= bound.low <= bound.value <= bound.high <= 1
    assert bound.low < bound.high
    assert bound.method.startswith("estimated")


def test_finds_the_error_among_noise_heavy_tails_and_extreme_scales():
    X, y = shifted_normals(1000, 8)
    X[:, 0] = np.exp(3 * X[:, 0])
    bound = estimate_bayes_error(X * np.logspace(-200, 300, 8), y)
    assert_ordered(bound)
    assert bound.value == pytest.approx(SHIFTED_ERROR, abs=0.02)
    assert SHIFTED_ERROR < bound.high < SHIFTED_ERROR + 0.05


def test_value_sees_detail_that_no_model_resolves_and_high_stays_safe():
    rng = np.random.RandomState(0)
    X = rng.uniform(size=(1500, 2))
    y = (X * 7).astype(int).sum(axis=1) % 2 ^ (rng.uniform(size=1500) < 0.1)
    bound = estimate_bayes_error(X, y)
    assert bound.value == pytest.approx(0.1, abs=0.04)
    assert bound.high > 0.17


def test_a_rugged_boundary_without_noise_is_not_taken_for_noise():
    X = np.random.RandomState(0).uniform(size=(1500, 2))
    assert estimate_bayes_error(X, (X * 6).astype(int).sum(axis=1) % 2).value < 0.025


def test_moved_labels_in_many_dimensions_are_not_explained_away():
    X, y = load_digits(return_X_y=True)
    rng = np.random.RandomState(0)
    moved = rng.permutation(len(y))[:180]
    y[moved] = (y[moved] + rng.randint(1, 10, size=180)) % 10
    assert 0.09 < estimate_bayes_error(X, y).value < 0.13


def test_noise_in_many_tight_clusters_is_not_explained_away():
    rng = np.random.RandomState(0)
    cluster = rng.randint(400, size=1500)
    X = rng.normal(size=(400, 12))[cluster] + rng.normal(scale=0.2, size=(1500, 12))
    y = cluster % 2 ^ (rng.uniform(size=1500) < 0.1)
    assert estimate_bayes_error(X, y).value == pytest.approx(0.1, abs=0.06)


def test_a_pattern_that_only_neighbours_see_is_not_taken_for_noise():
    rng = np.random.RandomState(0)
    X = rng.normal(size=(2000, 8))
    risk = 1 / (1 + np.exp(-4 * np.sin(3 * np.linalg.norm(X[:, :3], axis=1))))
    X = X @ stats.ortho_group.rvs(8, random_state=0)
    bound = estimate_bayes_error(X, rng.uniform(size=2000) < risk)
    assert bound.value == pytest.approx(np.minimum(risk, 1 - risk).mean(), abs=0.06)


def test_identical_rows_reveal_the_parity_of_many_bits():
    rng = np.random.RandomState(0)
    X = rng.randint(2, size=(2000, 8))
    y = X.sum(axis=1) % 2 ^ (rng.uniform(size=2000) < 0.1)
    assert estimate_bayes_error(X, y).value == pytest.approx(0.1, abs=0.03)


def test_tied_rows_sorted_by_class_are_neither_copies_nor_ordered():
    y = np.repeat([0, 1, 2], 300)
    rng = np.random.RandomState(0)
    X = np.where(rng.uniform(size=900) < 0.3, rng.randint(3, size=900), y)
    bound = estimate_bayes_error(X, y)
    assert bound.value == pytest.approx(np.mean(y != X), abs=0.01)
    assert "copies" not in bound.method


def test_choosing_among_many_noise_columns_leaks_nothing():
    X = np.random.RandomState(0).normal(size=(80, 2000))
    bound = estimate_bayes_error(X, np.arange(80) % 2)
    assert bound.value > 0.35
    assert bound.high == 0.5


def test_copied_rows_do_not_make_noise_look_learnable():
    X = np.random.RandomState(0).normal(size=(80, 3))
    bound = estimate_bayes_error(np.tile(X, (4, 1)), np.tile(np.arange(80) % 2, 4))
    assert bound.value > 0.35
    assert bound.method.endswith("copies held out with their originals: 240")


def test_copies_with_row_numbers_and_some_changed_labels_are_still_copies():
    rng = np.random.RandomState(0)
    X = np.column_stack(
        [np.tile(rng.normal(size=(200, 5)), (2, 1)), rng.permutation(400)]
    )
    y = np.tile(np.arange(200) % 2, 2) ^ (np.arange(400) >= 384)
    bound = estimate_bayes_error(X, y)
    assert bound.value > 0.4
    assert bound.method.endswith("originals: 200")


def test_rows_that_only_coincide_are_not_copies():
    bound = estimate_bayes_error(*problems.led().sample(300, random_state=0))
    assert "copies" not in bound.method


def test_later_rows_cannot_be_recalled_from_their_neighbours_in_time():
    rng = np.random.RandomState(0)
    X, y = rng.normal(size=(400, 4)).cumsum(axis=0), rng.randint(2, size=20).repeat(20)
    days = pd.date_range("2020-01-01", periods=400)
    assert estimate_bayes_error(X, y).high < 0.2
    order = rng.permutation(400)
    bound = estimate_bayes_error(X[order], y[order], times=days[order])
    assert bound.high == 0.5
    assert bound.value - bound.low > 0.12
    assert bound.method.endswith("at later times")
    assert estimate_bayes_error(pd.DataFrame(X, days).iloc[order], y[order]) == bound


def test_times_with_groups_mean_new_groups_and_alone_the_same_ones():
    rng = np.random.RandomState(0)
    groups, visits = np.divmod(np.arange(240), 4)
    X = rng.normal(size=(60, 4))[groups]
    assert estimate_bayes_error(X, groups % 2, times=visits).value < 0.2
    X += rng.normal(size=X.shape) / 100
    assert estimate_bayes_error(X, groups % 2, times=visits, groups=groups).value > 0.3


def test_one_date_in_the_index_is_no_order():
    X = pd.DataFrame(np.ones(20), pd.to_datetime(["2020-01-01"] * 20))
    assert "later" not in estimate_bayes_error(X, np.arange(20) % 2).method


def test_costs_give_the_least_expected_cost():
    costs = {("bad", "good"): 5, ("good", "good"): -1}
    problem = BayesProblem(
        {"good": stats.norm(), "bad": stats.norm(2)}, priors=[0.2, 0.8], costs=costs
    )
    bound = estimate_bayes_error(*problem.sample(1500, random_state=0), costs=costs)
    truth = problem.bayes_error().value
    assert bound.value == pytest.approx(truth, abs=0.05)
    assert bound.low < truth < bound.high < truth + 0.12


def test_equal_costs_only_rescale_the_error():
    X, y = shifted_normals(60)
    plain, costly = (
        estimate_bayes_error(X, y, costs=c) for c in (None, 5 - 3 * np.eye(2))
    )
    ends = np.array([[each.low, each.value, each.high] for each in (plain, costly)])
    assert ends[1] == pytest.approx(2 + 3 * ends[0])


def test_classes_of_two_rows_give_no_warning():
    y = np.arange(60) // 2
    X = y[:, None] + np.random.RandomState(0).normal(size=(60, 2)) / 100
    assert estimate_bayes_error(X, y).value < 0.3


def test_groups_keep_a_label_from_being_memorised():
    rng = np.random.RandomState(0)
    groups = np.repeat(np.arange(40), 8)
    X = rng.normal(size=(40, 4))[groups] + rng.normal(size=(320, 4)) / 100
    assert estimate_bayes_error(X, groups % 2).high < 0.05
    names = [
        f"P{group} " if row % 2 else f"p{group}" for row, group in enumerate(groups)
    ]
    bound = estimate_bayes_error(X, groups % 2, groups=names)
    assert bound.high == 0.5
    assert bound.value > 0.3
    assert bound.value - bound.low > 0.1


def test_result_is_the_same_for_any_n_jobs_and_configuration():
    X, y = shifted_normals(100)
    expected = estimate_bayes_error(X, y)
    with config_context(transform_output="pandas", enable_metadata_routing=True):
        assert estimate_bayes_error(X, y, n_jobs=2) == expected
    assert estimate_bayes_error(X, y, random_state=1) != expected
    narrow = estimate_bayes_error(X, y, confidence=0.5)
    assert expected.low < narrow.low < narrow.high < expected.high


@pytest.mark.parametrize("kind", ["words", "category", "weekday", "missing", "inf"])
def test_signal_is_found_in_any_kind_of_column(kind):
    rng = np.random.RandomState(0)
    y = rng.randint(2, size=200)
    days = 7 * rng.randint(500, size=200) + 5 * y
    signal = {
        "words": [f"order {i} was {['good', 'bad'][c]}" for i, c in enumerate(y)],
        "category": [f"c{2 * rng.randint(12) + c}" for c in y],
        "weekday": pd.Timestamp("2001-01-01") + pd.to_timedelta(days, unit="D"),
        "missing": np.where(y, np.nan, rng.normal(size=200)),
        "inf": np.where(y, np.inf, 1.0),
    }[kind]
    X = pd.DataFrame({"signal": signal, "constant": 1, "empty": np.nan})
    X["id"] = [f"id{i}" for i in range(200)]
    before = X.copy()
    assert estimate_bayes_error(X, y).value < 0.03
    pd.testing.assert_frame_equal(X, before)


def test_signal_spread_over_a_wide_sparse_matrix_is_found():
    rng = np.random.RandomState(0)
    y = np.arange(300) % 2
    rates = np.where(np.arange(1000) % 2 == y[:, None], 0.06, 0.01)
    X = sparse.csr_matrix(rng.uniform(size=rates.shape) < rates)
    assert estimate_bayes_error(X, y).value < 0.03


@pytest.mark.parametrize("X", [np.ones((50, 2)), [f"id{i}" for i in range(50)]])
def test_useless_columns_leave_the_error_of_the_commonest_class(X):
    bound = estimate_bayes_error(X, np.arange(50) < 10)
    assert bound.value == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize(
    ("y", "groups"),
    [
        ("aab", None),
        ("aabb", None),
        ("aabb", "xxyy"),
        ("aaaaaaaaab", None),
        ("aabbccde", "xyxyzzzx"),
    ],
)
def test_tiny_tables_get_a_wide_interval(y, groups):
    X = np.random.RandomState(0).normal(size=(len(y), 3))
    bound = estimate_bayes_error(X, list(y), groups=groups and list(groups))
    assert_ordered(bound)
    assert bound.high > 0.4


def test_real_table_with_mixed_types_beats_the_commonest_class():
    table = load_table("modeldata/credit_data").iloc[:1200]
    y = table.pop("Status")
    bound = estimate_bayes_error(table, y)
    assert 0.1 < bound.value < bound.high < (y == "bad").mean()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [0] * 6}, "at least 2 classes"),
        ({"y": [0.5, 0.5, 1.2, 3.1, 0.7, 0.9]}, "continuous"),
        ({"y": list("abcdef")}, "labels that recur"),
        ({"y": [0, 1, None, 0, 1, 1]}, "y must have no missing"),
        ({"y": [0, 1]}, "y has 2 entries"),
        ({"y": np.eye(6)}, "one value per row"),
        ({"groups": [1] * 6}, "at least 2 groups"),
        ({"groups": [1, 2]}, "groups has 2 entries"),
        ({"times": [1, 2] * 3}, "at least 3 distinct times"),
        ({"costs": {(0, 2): 1}}, "costs must be keyed"),
        (
            {"X": pd.DataFrame(np.eye(6)), "groups": pd.Series(range(6))[::-1]},
            "groups.loc",
        ),
        (
            {"X": pd.DataFrame(np.eye(6)), "times": pd.Series(range(6))[::-1]},
            "times.loc",
        ),
        ({"confidence": 95}, "confidence must lie"),
        ({"random_state": -1}, "random_state must be"),
        ({"X": np.empty((6, 0))}, "at least one column"),
        ({"X": np.ones((6, 2, 2))}, "rows and columns only"),
        ({"X": np.ones((6, 2), dtype=complex)}, "one real number"),
        ({"X": pd.DataFrame({"v": [[1, 2]] * 6})}, r"column 'v' holds \[1, 2\]"),
        ({"X": np.ones(2002), "y": np.arange(2002) // 2}, "at most 1,000 classes"),
        ({"X": np.ones(30_000), "y": np.arange(30_000) // 30}, "at most 20,000 rows"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        estimate_bayes_error(**{"X": np.eye(6), "y": [0, 1] * 3, **change})
