"""No drop-in function or search lets groups or the future leak."""

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context, model_selection
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline

import sklearn_holdout as ours
from sklearn_holdout import cross_val_predict, cross_val_score

from .oracle import same_scores
from .spy import CALLS, GROUPS, N_ROWS, YEARS, Spy, X, each_call, y

SHUFFLED = ours.KFold(3, random_state=0)


def patients():
    """Forty groups of ten near-copies, whose labels are coin flips."""
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    X = rng.normal(size=(40, 5))[groups] + rng.normal(0, 0.05, (400, 5))
    order = rng.permutation(400)
    return X[order], rng.integers(2, size=40)[groups][order], groups[order]


@each_call
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("names", ["groups", "times", "groups times"])
def test_default_folds_keep_apart_what_is_given(call, routing, names, seen):
    given = {name: {"groups": GROUPS, "times": YEARS}[name] for name in names.split()}
    with config_context(enable_metadata_routing=routing):
        call(Spy(), X, y, cv=3, **({"params": given} if routing else given))
    shares_group, saw_future = np.any(seen, axis=0)
    assert (shares_group, saw_future) == ("groups" not in given, "times" not in given)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("cv", [3, ours.TimeSeriesSplit(3)])
@pytest.mark.parametrize(
    "times",
    [
        YEARS.tolist(),
        YEARS / 7,
        [f"{year}-01-31" for year in YEARS],
        pd.Series(pd.to_datetime(YEARS.astype(str))),
    ],
)
def test_numbers_and_dates_are_times(times, cv, routing):
    expected = list(ours.TimeSeriesSplit(3).split(X, times=YEARS))
    with config_context(enable_metadata_routing=routing):
        scores = cross_val_score(Ridge(), X, y, cv=cv, times=times)
    np.testing.assert_allclose(
        scores, model_selection.cross_val_score(Ridge(), X, y, cv=expected)
    )


@each_call
def test_a_splitter_that_trains_on_the_future_is_refused(call):
    with pytest.raises(ValueError, match=r"train on the past.*TimeSeriesSplit"):
        call(Ridge(), X, y, cv=model_selection.TimeSeriesSplit(3), times=YEARS)


@pytest.mark.parametrize("call", [*CALLS.values(), cross_val_predict])
@pytest.mark.parametrize(
    "cv",
    [
        SHUFFLED,
        model_selection.KFold(5, shuffle=True),
        model_selection.LeaveOneOut(),
        list(SHUFFLED.split(X)),
    ],
    ids=["ours", "theirs", "leave-one-out", "list"],
)
def test_a_splitter_that_ignores_groups_and_cuts_one_is_refused(call, cv):
    with pytest.raises(ValueError, match=r"group \d+ on both sides.*leave groups out"):
        call(Ridge(), X, y, cv=cv, groups=GROUPS)


@each_call
def test_a_users_splitter_that_takes_groups_only_to_ignore_them_is_refused(call):
    class Halves(model_selection.KFold):
        def split(self, X, y=None, groups=None):
            return super().split(X)

    with pytest.raises(ValueError, match="on both sides"):
        call(Spy(), X, y, cv=Halves(2, shuffle=True), groups=GROUPS)


def test_a_splitter_that_reads_groups_is_taken_and_its_state_left_alone():
    class WithinGroups(model_selection.StratifiedKFold):
        def split(self, X, y=None, groups=None):
            return super().split(X, GROUPS if groups is None else groups)

    found = []
    for library in (ours, model_selection):
        cv = WithinGroups(2, shuffle=True, random_state=np.random.RandomState(0))
        for _ in range(2):
            found.append(library.cross_val_score(Ridge(), X, y, cv=cv, groups=GROUPS))
    np.testing.assert_allclose(found[:2], found[2:])


def test_a_splitter_that_ignores_groups_but_keeps_them_whole_is_taken():
    scores = cross_val_score(Ridge(), X, y, cv=ours.KFold(3), groups=np.sort(GROUPS))
    np.testing.assert_array_equal(scores, cross_val_score(Ridge(), X, y, cv=3))


def test_forward_folds_that_cut_groups_offer_both_choices():
    with pytest.raises(ValueError, match=r"new_groups=True.*leave groups out"):
        cross_val_score(
            Ridge(), X, y, cv=ours.TimeSeriesSplit(3), groups=GROUPS, times=YEARS
        )


@pytest.mark.parametrize("library", [ours, model_selection])
def test_forward_folds_pass_over_groups_of_one_value(library):
    options = {"cv": library.TimeSeriesSplit(3)}
    np.testing.assert_array_equal(
        cross_val_score(Ridge(), X, y, groups=np.zeros(N_ROWS), **options),
        cross_val_score(Ridge(), X, y, **options),
    )


@pytest.mark.parametrize("groups", [GROUPS, np.column_stack([GROUPS, YEARS])])
def test_a_users_splitter_may_give_groups_its_own_meaning(groups):
    class WithinGroups(model_selection.KFold):
        def split(self, X, y, groups):
            return model_selection.StratifiedKFold(2).split(X, np.c_[groups][:, 0])

    same_scores(Ridge(), X, y, cv=WithinGroups(2), groups=groups)


@pytest.mark.parametrize("call", [*CALLS.values(), cross_val_predict])
@pytest.mark.parametrize("name", ["groups", "times"])
def test_an_index_in_another_order_is_refused(call, name):
    frame = pd.DataFrame(X).sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match=rf"{name}.loc\[X.index\].*to_numpy"):
        call(Ridge(), frame, y, **{name: pd.Series(GROUPS)})


def test_the_index_is_checked_for_anyones_splitter():
    cv, frame = model_selection.GroupKFold(), pd.DataFrame(X)[::-1]
    with pytest.raises(ValueError, match=r"groups.loc\[X.index\]"):
        cross_val_score(Ridge(), frame, y, cv=cv, groups=pd.Series(GROUPS))


def test_the_index_of_y_is_not_read():
    frame = pd.DataFrame(X, index=np.arange(N_ROWS) + 1)
    same_scores(Ridge(), frame, pd.Series(y, index=frame.index[::-1]))


@pytest.mark.parametrize("routing", [False, True])
def test_groups_for_a_nested_search_shape_the_outer_folds(routing):
    X, y, groups = patients()
    model = model_selection.GridSearchCV(
        KNeighborsClassifier(), {"n_neighbors": [1]}, cv=ours.GroupKFold(2)
    )
    with config_context(enable_metadata_routing=routing):
        assert cross_val_score(model, X, y, params={"groups": groups}).mean() < 0.7
        with pytest.raises(ValueError, match="keep groups whole"):
            cross_val_score(model, X, y, cv=SHUFFLED, params={"groups": groups})


def test_groups_for_a_pipelines_step_shape_the_outer_folds(seen):
    search = model_selection.GridSearchCV(Spy(), {"knob": [0]}, cv=ours.GroupKFold(2))
    model = Pipeline([("search", search)])
    cross_val_score(model, X, y, cv=2, params={"search__groups": GROUPS})
    assert [shares_group for shares_group, _ in seen] == [False] * 6


def test_a_model_may_mean_something_else_by_groups_and_times():
    class Mixed(Ridge):
        def fit(self, X, y, groups, times):
            return super().fit(X, y + groups - times)

    params = {"groups": GROUPS, "times": YEARS}
    same_scores(Mixed(), X, y, cv=SHUFFLED, params=params)
    same_scores(Mixed(), X, y, params={"groups": np.arange(1), "times": YEARS})


@pytest.mark.parametrize(
    "options",
    [
        {"times": YEARS},
        {"cv": ours.TimeSeriesSplit(3), "verbose": 1},
        {"cv": ours.KFold(3, n_repeats=2)},
        {"cv": ours.Holdout()},
    ],
)
def test_predictions_of_no_partition_point_to_a_report(options):
    with pytest.raises(ValueError, match=r"evaluate\(...\).predictions") as caught:
        cross_val_predict(Ridge(), X, y, **options)
    assert "k-fold" not in str(caught.value)
