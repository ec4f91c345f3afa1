"""What was stored, by any release, opens whole."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import sklearn_holdout
from sklearn_holdout import (
    LeaveOneOut,
    compare_estimators,
    evaluate,
    evaluate_predictions,
    from_dict,
    problems,
)

from .examples import Raising, blobs, line, logistic

X, y = blobs(70, 50)
SAMPLES = sorted((Path(__file__).parent / "stored").glob("*/*.json"))
REPORTS = {
    "plain": lambda: evaluate(logistic(), X, np.array(["no", "yes"])[y]),
    "groups": lambda: evaluate(GaussianNB(), X, y, groups=np.arange(120) // 4, cv=3),
    "times": lambda: evaluate(Ridge(), *line(120), times=np.arange(120) // 2),
    "weights and costs": lambda: evaluate(
        GaussianNB(), X, y, sample_weight=np.arange(120) % 7, costs={(1, 0): 4}, cv=3
    ),
    "classes": lambda: evaluate(GaussianNB(), *blobs(40, 40, 40), cv=3),
    "one row": lambda: evaluate(GaussianNB(), X, y, cv=LeaveOneOut(rebalance=True)),
    "own names": lambda: evaluate(
        GaussianNB(), X, y, scoring={"z": "neg_log_loss", "a": "f1"}, pos_label=0, cv=3
    ),
    "infinite scores": lambda: evaluate_predictions(
        y, y_score=np.where(X[:, 1] > 2, np.inf, X[:, 1]).astype(np.float32)
    ),
    "labels": lambda: evaluate_predictions((X > 0) * 1, (X > 0.3) * 1),
}


def reopened(result, **keywords):
    text = json.dumps(result.to_dict(**keywords), allow_nan=False, sort_keys=True)
    return from_dict(json.loads(text))


def assert_holds(whole, part):
    if isinstance(part, dict):
        for key, value in part.items():
            assert_holds(whole[key], value)
    else:
        assert whole == part


@pytest.mark.parametrize("path", SAMPLES, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_every_sample_opens_whole(path):
    stored = json.loads(path.read_text())
    result = from_dict(stored)
    assert_holds(result.to_dict(predictions="predictions" in stored), stored)
    assert str(reopened(result)) == str(result)
    assert len(result.to_frame())
    assert result.to_html().startswith("<!DOCTYPE html>")


def _sample(name):
    return json.loads((SAMPLES[0].parents[1] / f"format-1/{name}.json").read_text())


def test_the_first_format_answers_what_it_can():
    report = from_dict(_sample("evaluation"))
    assert report.meets(accuracy=0.6, error_rate=0.4)
    assert not report.meets(error_rate=0.2)
    assert from_dict(_sample("regression")).meets(root_mean_squared_error=0.39)
    result = from_dict(_sample("comparison"))
    assert result.difference("near", "naive").value == pytest.approx(1 / 30)
    assert result.no_worse("near", than="naive", margin=0.12)


def test_the_first_format_does_not_guess_which_way_an_own_name_points():
    stored = _sample("regression")
    for key in ("metrics", "fold_scores"):
        stored[key] = {"loss": stored[key]["mean_squared_error"]}
    with pytest.raises(ValueError, match="whether more loss is better"):
        from_dict(stored).meets(loss=0.01)


@pytest.mark.parametrize("name", REPORTS)
def test_a_report_opens_and_can_still_be_cut(name):
    report, column = REPORTS[name](), np.arange(120) % 2
    assert reopened(report).to_dict() == report.to_dict()
    kept = reopened(report, predictions=True)
    assert kept.to_dict(predictions=True) == report.to_dict(predictions=True)
    assert str(kept) == str(report)
    assert kept.by(column).to_frame().equals(report.by(column).to_frame())
    part = report.by(column)[1]
    assert reopened(part, predictions=True).predictions.split.tolist() == (
        part.predictions.split.tolist()
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda report: report.by(y),
        lambda report: report.at_threshold(0.2),
        lambda report: report.per_class(),
        lambda report: report.predictions,
        lambda report: report.plot(kind="roc"),
        lambda report: report.to_dict(predictions=True),
    ],
)
def test_what_needs_predictions_says_so(call):
    with pytest.raises(ValueError, match=r"to_dict\(predictions=True\)"):
        call(from_dict(_sample("evaluation")))


def test_a_comparison_keeps_every_name():
    models = {1: GaussianNB(), "1": logistic(), ("a", 2): LinearSVC(), 3: Raising()}
    result = compare_estimators(models, X, y, cv=3, bayes=0.1)
    assert len(result.to_dict()["evaluations"]) == 3
    opened = reopened(result)
    assert opened.ranking == result.ranking
    assert str(opened) == str(result)
    for name in result.ranking:
        assert opened.evaluations[name].metrics == result.evaluations[name].metrics
    with pytest.raises(ValueError, match="needs held-out predictions"):
        opened.difference(1, "1", "f1")
    kept = reopened(result, predictions=True)
    assert kept.difference(1, "1", "f1") == result.difference(1, "1", "f1")


def test_a_comparison_on_a_known_problem_opens():
    problem = problems.twonorm()
    fitted = GaussianNB().fit(*problem.sample(50, random_state=0))
    result = compare_estimators({"a": fitted}, bayes=problem)
    assert str(reopened(result)) == str(result)


def test_the_run_is_recorded():
    keywords = {"costs": {(1, 0): 4}, "sample_weight": y + 1, "random_state": 7}
    stored = evaluate(DummyClassifier(strategy="prior"), X, y, **keywords).to_dict()
    run = stored["run"]
    assert stored["format"] == 2
    assert run["versions"]["sklearn_holdout"] == sklearn_holdout.__version__
    assert run["estimators"] == {"DummyClassifier": "DummyClassifier()"}
    assert (run["seed"], run["costs"], run["weighted"]) == (7, [[0, 1], [4, 0]], True)
    assert "repeated 5 times" in run["design"]


def test_a_report_with_a_local_scorer_pickles():
    scoring = {"f1": "f1", "own": lambda model, X, y: model.score(X, y)}
    report = evaluate(GaussianNB(), X, y, cv=3, scoring=scoring)
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ("report.json", "json.load"),
        ({"format": 99}, "Upgrade"),
        ({}, "it lacks 'metrics'"),
        ({**_sample("evaluation"), "metrics": 3}, "as to_dict gave it"),
    ],
)
def test_anything_else_is_refused(stored, message):
    with pytest.raises((TypeError, ValueError), match=message):
        from_dict(stored)
