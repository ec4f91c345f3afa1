import os
from concurrent.futures import BrokenExecutor
from contextlib import suppress

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from sklearn_holdout import GridSearchCV, LeaveOneOut, cross_val_score, evaluate

from ..shortcuts.parity import make_data, scaled


class KillsItsWorker(DummyClassifier):
    def fit(self, X, y):
        os._exit(1)


class KillsOneWorker(SVC):
    """Dies in the one fit that manages to remove the file at ``fuse``."""

    def fit(self, X, y, fuse):
        with suppress(FileNotFoundError):
            os.remove(fuse)
            os._exit(1)
        return super().fit(X, y)


def results(n_jobs):
    X, y = make_data(n_rows=50)
    searches = [
        (scaled(SVC()), {"svc__C": [-1, 0.1, 1, 10]}),
        (RandomForestClassifier(random_state=0), {"n_estimators": [2, 5]}),
    ]
    with pytest.warns(Warning, match="fits failed|non-finite"):
        tables = [
            GridSearchCV(*search, scoring="roc_auc", refit=False, n_jobs=n_jobs).fit(
                X, y
            )
            for search in searches
        ]
    return [
        *(table.cv_results_["mean_test_score"] for table in tables),
        cross_val_score(SVC(), X, y, cv=LeaveOneOut(), n_jobs=n_jobs),
    ]


def test_two_processes_give_the_serial_results():
    np.testing.assert_equal(results(2), results(None))


def test_a_lost_process_raises_instead_of_scoring():
    with pytest.raises(BrokenExecutor):
        cross_val_score(KillsItsWorker(), *make_data(), n_jobs=2, error_score=0)


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_a_cluster_gives_the_serial_results_in_few_tasks(client):
    with joblib.parallel_config(backend="dask"):
        spread = results(-1)
    np.testing.assert_equal(spread, results(None))
    counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(counts) == 2
    assert min(counts.values()) > 0
    assert sum(counts.values()) <= 3 * 16


def test_a_lost_cluster_workers_fits_are_made_again(client, tmp_path):
    X, y = make_data()
    (fuse := tmp_path / "fuse").touch()
    with joblib.parallel_config(backend="dask"):
        scores = cross_val_score(KillsOneWorker(), X, y, params={"fuse": fuse})
    assert not fuse.exists()
    np.testing.assert_equal(scores, cross_val_score(SVC(), X, y))


def test_a_progress_bar_works_under_a_backend_that_cannot_stream(capsys):
    X, y = make_data()
    options = {"cv": 3, "scoring": "accuracy", "random_state": 0}
    with joblib.parallel_config(backend="multiprocessing"):
        report = evaluate(SVC(), X, y, n_jobs=2, progress=True, **options)
    assert "fit" in capsys.readouterr().err
    assert report.metrics == evaluate(SVC(), X, y, **options).metrics
