"""A scorer that measures the distance from the best possible classifier."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.metadata_routing import UNUSED

from .._data import (
    FloatArray,
    IntArray,
    Seed,
    as_random_state,
    brief,
    brief_list,
    check_choice,
    check_weights,
    count_rows,
    encode_labels,
)
from .._inference import Estimate
from .._metrics import RowScores
from .fitted_models import predict
from .goodness_of_fit import check_goodness_of_fit
from .population import Population, population_of
from .problem import BayesProblem
from .true_error import DEFAULT_POINTS, TrueErrors, check_n_samples

_PREDICTIONS = "The classifier's output"


class BayesBenchmarkScorer(BaseEstimator):
    """Score a classifier by minus its error in excess of the Bayes error.

    0 is optimal and greater is better. Pass it as ``scoring=``, and with
    scikit-learn's own functions also pass ``error_score="raise"``: rows that plainly do
    not come from the problem are an error, which they would turn into NaN.

    Parameters
    ----------
    bayes : BayesProblem or float
        The problem that the rows come from, whose costs are used. Or a known Bayes
        error, and then the score is that number minus the counted error.
    over : {"test", "population"}, default="test"
        ``"test"`` averages, over the rows given, the true expected loss of each
        prediction minus that of the best one. ``"population"`` integrates over the
        whole distribution, and only checks the rows.
    n_samples : int, default=65536
        About how many points ``over="population"`` uses, where no exact route exists.
    random_state : int, RandomState, Generator or None, default=0
        Seeds those points. An integer gives every candidate the same ones.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_holdout import BayesBenchmarkScorer, problems
    >>> problem = problems.waveform()
    >>> X, y = problem.sample(1000, random_state=0)
    >>> scorer = BayesBenchmarkScorer(problem)
    >>> cross_val_score(GaussianNB(), X, y, scoring=scorer, error_score="raise").mean()
    np.float64(-0.06...)
    """

    __metadata_request__score: ClassVar = {"sample_weight": True, "estimator": UNUSED}

    def __init__(
        self,
        bayes: BayesProblem | float,
        *,
        over: str = "test",
        n_samples: int = DEFAULT_POINTS,
        random_state: Seed = 0,
    ) -> None:
        self.bayes = bayes
        self.over = over
        self.n_samples = n_samples
        self.random_state = random_state
        # Inside a search, an error would only show as a score of NaN.
        self._check_parameters()

    def __call__(
        self, estimator: Any, X: Any, y: Any, sample_weight: Any = None
    ) -> float:
        """Return minus the excess error; see :meth:`score`."""
        return self.score(estimator, X, y, sample_weight)

    def score(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return minus the excess error of a fitted classifier.

        Parameters
        ----------
        estimator : classifier or callable
            A fitted classifier, or a function from rows to labels.
        X : array-like of shape (n_rows, n_features)
            Rows from the problem.
        y : array-like of shape (n_rows,)
            Their labels.
        sample_weight : array-like of shape (n_rows,), default=None
            The rows' weights, which ``over="population"`` has no use for.

        Returns
        -------
        float
            The score.
        """
        if isinstance(self.bayes, BayesProblem) and _echoes(estimator, X):
            raise ValueError(
                "This scorer needs the rows, but RidgeClassifierCV passes decision "
                "values in their place. Search over RidgeClassifier with GridSearchCV."
            )
        row_scores = self.prepare_row_scores(X, y)
        n_rows = count_rows(X)
        weights = check_weights(sample_weight, n_rows)
        if row_scores is None:
            errors = TrueErrors(
                self.bayes,
                [estimator],
                asymptotic=False,
                n_samples=self.n_samples,
                random_state=self.random_state,
            )
            return 0.0 - errors.excess(0).value
        scores = row_scores(np.arange(n_rows), predict(estimator, X))
        return float(np.average(scores, weights=weights))

    def prepare_row_scores(self, X: Any, y: Any) -> RowScores | None:
        """Check the data, and return a function from predictions to rows' scores.

        The function takes row positions and the labels predicted for them. With
        ``over="population"`` there is none, as a fitted classifier is needed.
        """
        self._check_parameters()
        if not isinstance(self.bayes, BayesProblem):
            return _CountedScores(float(self.bayes), y, count_rows(X))
        population = population_of(self.bayes)
        rows = population.check_rows(X)
        codes = population.encode(y, "y", len(rows))
        logs = population.log_likelihoods(rows)
        check_goodness_of_fit(population, rows, codes, logs)
        return _RegretScores(population, logs) if self.over == "test" else None

    def _accept_sample_weight(self) -> bool:
        return True

    def _check_parameters(self) -> None:
        check_choice(self.over, "over", ["test", "population"])
        check_n_samples(self.n_samples)
        as_random_state(self.random_state)
        if isinstance(self.bayes, BayesProblem):
            return
        is_number = isinstance(self.bayes, Real | Estimate)
        if isinstance(self.bayes, bool) or not (
            is_number and 0 <= float(self.bayes) < 1
        ):
            raise ValueError(
                "bayes must be a BayesProblem, such as problems.waveform(), or an "
                f"error rate from 0 to below 1; got {brief(self.bayes)}."
            )
        if self.over == "population":
            raise ValueError(
                f"over='population' needs a BayesProblem; got {brief(self.bayes)}. "
                "Use over='test'."
            )


def _echoes(estimator: Any, X: Any) -> bool:
    """Recognise a stand-in whose decision values are its input."""
    if hasattr(estimator, "fit") or not hasattr(estimator, "decision_function"):
        return False
    return estimator.decision_function(X) is X


class _RegretScores:
    """Minus what each prediction is expected to cost above the best one."""

    def __init__(self, population: Population, log_likelihoods: FloatArray) -> None:
        self._population = population
        risks = population.costs.T @ population.posteriors(log_likelihoods)
        self._scores = risks.min(axis=0) - risks

    def __call__(self, rows: IntArray, labels: np.ndarray) -> FloatArray:
        codes = self._population.encode(labels, _PREDICTIONS, len(rows))
        return self._scores[codes, rows]


class _CountedScores:
    """The Bayes error, less 1 for each wrong prediction."""

    def __init__(self, bayes_error: float, y: Any, n_rows: int) -> None:
        self._bayes_error = bayes_error
        self._codes, self._classes = encode_labels(y, "y", n_rows)

    def __call__(self, rows: IntArray, labels: np.ndarray) -> FloatArray:
        codes, values = encode_labels(labels, _PREDICTIONS, len(rows))
        is_text = {isinstance(each[0], str) for each in (values, self._classes)}
        if len(is_text) > 1 or (values.dtype.kind == "f" and (values % 1).any()):
            raise ValueError(
                f"{_PREDICTIONS} must be labels like those of y, "
                f"{brief_list(self._classes)}; got {brief_list(values)}."
            )
        return self._bayes_error - (values[codes] != self._classes[self._codes[rows]])
