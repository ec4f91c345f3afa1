"""Reports from predictions, and their questions. Most peers give no interval."""

import io
import json
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import CalibrationDisplay

from sklearn_holdout import compare_predictions, evaluate_predictions, from_dict

from ...harness import Race
from ..selection import assert_close


def scored(data, noise=0):
    """Return whether each flight was late, and a probability of it."""
    lead = data.numbers[:, 0] + noise * data.numbers[:, 5]
    return (data.late == "yes").astype(int), expit(lead / 10).clip(0.01, 0.99)


def five_metrics(y, risk, threshold=0.5, **weights):
    labels = (risk >= threshold).astype(int)
    names = "accuracy", "precision", "recall", "f1"
    found = {k: getattr(metrics, f"{k}_score")(y, labels, **weights) for k in names}
    return found | {"roc_auc": metrics.roc_auc_score(y, risk, **weights)}


def same_values(report, values):
    assert_close([report.metrics[name].value for name in values], [*values.values()])


def classes(data, design=None):
    y, risk = scored(data)
    columns = {"groups": data.plane, "times": data.time}
    weights = {"sample_weight": data.X["distance"]} if design == "weights" else {}
    options = {design: columns[design]} if design in columns else weights
    return Race(
        lambda: evaluate_predictions(y, y_score=risk, **options),
        lambda: five_metrics(y, risk, **weights),
        same_values,
    )


def numbers(data):
    pair = data.delay, data.X["dep_delay"]
    functions = {
        "root_mean_squared_error": metrics.root_mean_squared_error,
        "mean_absolute_error": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }
    return Race(
        lambda: evaluate_predictions(*pair),
        lambda: {name: function(*pair) for name, function in functions.items()},
        same_values,
    )


def ranking(data):
    y, risk = scored(data)

    def theirs():
        return {
            "ks": stats.ks_2samp(risk[y == 1], risk[y == 0], method="asymp").statistic,
            "gini": 2 * metrics.roc_auc_score(y, risk) - 1,
            "average_precision": metrics.average_precision_score(y, risk),
        }

    scoring = ["ks", "gini", "average_precision"]
    return Race(
        lambda: evaluate_predictions(y, y_score=risk, scoring=scoring),
        theirs,
        same_values,
    )


def own_metric(data):
    """The peer is a bootstrap of 1,000 calls, of which 5 are made."""
    y, risk = scored(data)
    y, labels = y.to_numpy(), (risk > 0.5).astype(int)
    scoring = {"f2": metrics.make_scorer(metrics.fbeta_score, beta=2)}

    def bootstrap():
        draws = np.random.default_rng(0).integers(len(y), size=(5, len(y)))
        return np.mean([metrics.fbeta_score(y[at], labels[at], beta=2) for at in draws])

    def check(ours, theirs):
        assert ours.low < theirs < ours.high

    call = partial(evaluate_predictions, y, labels, scoring=scoring)
    return Race(lambda: call().metrics["f2"], bootstrap, check, peer_scale=200)


def comparison(data):
    y = scored(data)[0]
    scores = {f"model {noise}": scored(data, noise)[1] for noise in range(4)}

    def ours():
        found = compare_predictions(y, y_score=scores)
        found.no_worse("model 1", than="model 0", margin=0.01)
        return found, str(found)

    return Race(
        ours,
        lambda: [five_metrics(y, risk) for risk in scores.values()],
        lambda a, b: same_values(a[0].evaluations["model 3"], b[3]),
    )


def subgroups(data):
    y, risk = scored(data)
    report, origin = evaluate_predictions(y, y_score=risk), data.X["origin"]
    table = pd.DataFrame({"y": y, "risk": risk})
    return Race(
        lambda: report.by(origin),
        lambda: {k: five_metrics(v.y, v.risk) for k, v in table.groupby(origin)},
        lambda ours, theirs: same_values(ours["JFK"], theirs["JFK"]),
    )


def threshold(data):
    y, risk = scored(data)
    report = evaluate_predictions(y, y_score=risk)
    return Race(
        lambda: report.at_threshold(0.3),
        lambda: five_metrics(y, risk, 0.3),
        lambda ours, theirs: same_values(ours, {"f1": theirs["f1"]}),
    )


def calibration(data):
    """The peer is statsmodels: one fit for the slope, and one for the intercept."""
    y, risk = scored(data)
    report = evaluate_predictions(y, y_score=risk)

    def theirs():
        sm.Logit(y, np.ones(len(y)), offset=logit(risk)).fit(disp=False).conf_int()
        return sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=False).params.iloc[1]

    return Race(
        report.calibration,
        theirs,
        lambda ours, slope: assert_close(ours["slope"].value, slope, rtol=1e-5),
    )


def picture(draw):
    draw(ax=plt.subplots()[1])
    plt.savefig(file := io.BytesIO(), format="png")
    plt.close("all")
    return file.tell()


def plot(data, kind, display):
    y, risk = scored(data)
    report = evaluate_predictions(y, y_score=risk)

    def check(our_bytes, their_bytes):
        assert our_bytes > their_bytes / 4

    return Race(
        partial(picture, partial(report.plot, kind=kind)),
        partial(picture, partial(display.from_predictions, y, risk)),
        check,
    )


def storage(data):
    """The peer stores the same six columns, and computes the metrics again."""
    y, risk = scored(data)
    report = evaluate_predictions(y, y_score=risk)
    rows = np.arange(len(y))
    columns = y, rows, 0 * rows, (risk > 0.5).astype(int), np.c_[1 - risk, risk]

    def theirs():
        stored = json.dumps([each.tolist() for each in columns])
        truth, _, _, _, probabilities = map(np.array, json.loads(stored))
        return five_metrics(truth, probabilities[:, 1])

    return Race(
        lambda: from_dict(json.loads(json.dumps(report.to_dict(predictions=True)))),
        theirs,
        same_values,
    )


RACES = {
    "evaluate_predictions": classes,
    **{
        f"evaluate_predictions, {design}": partial(classes, design=design)
        for design in ("groups", "times", "weights")
    },
    "evaluate_predictions, numbers": numbers,
    "evaluate_predictions, ranking metrics": ranking,
    "evaluate_predictions, own metric": own_metric,
    "compare_predictions, 4 models": comparison,
    "by": subgroups,
    "at_threshold": threshold,
    "calibration": calibration,
    **{
        f"plot, {kind}": partial(plot, kind=kind, display=display)
        for kind, display in {
            "roc": metrics.RocCurveDisplay,
            "precision_recall": metrics.PrecisionRecallDisplay,
            "calibration": CalibrationDisplay,
        }.items()
    },
    "to_dict and from_dict": storage,
}
