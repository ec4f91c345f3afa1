"""One candidate's scores on every split, and what stands in where one failed."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from numbers import Number
from typing import Any

import numpy as np
from sklearn.exceptions import FitFailedWarning

from .._data import FloatArray, brief
from .._engine import Failure, HeldOutPredictions
from .scorers import Scorers

ONE_NUMBER = (
    "scoring must return a number, got a dict. For several, use cross_validate."
)


class CandidateScores:
    """One candidate's results, without its predictions.

    Attributes
    ----------
    engine : str
        Names the shortcut, or says why there was none.
    n_splits : int
        How many of the first splits it ran: all, unless a race dropped it.
    fit_time, score_time : ndarray of shape (n_splits,)
        In seconds.
    estimators : dict
        By split, the fitted estimators that were kept.
    test, train : dict of ndarray of shape (n_splits,)
        By key. What was never entered, as after a failed fit, is ``error_score``.
    pooled : dict of float
        By key, scores of all test rows together. Such a key has NaN in ``test``.
    returned_dicts : bool
        Whether the keys come from dicts that a callable returned.
    """

    def __init__(self, held_out: HeldOutPredictions, error_score: Any) -> None:
        outcomes = sorted(held_out.outcomes.items())
        self.engine, self.error_score = held_out.engine, error_score
        self.n_splits = held_out.splits.n_splits
        self.fit_time, self.score_time = held_out.times()
        self.estimators = {s: o.estimator for s, o in outcomes if not o.fit_failure}
        self.fit_failures = [o.fit_failure for _, o in outcomes if o.fit_failure]
        self.score_failures: list[Failure] = []
        fill = np.nan if error_score == "raise" else error_score
        unscored = partial(np.full, self.n_splits, fill, dtype=np.float64)
        self.test: dict[str, FloatArray] = defaultdict(unscored)
        self.train: dict[str, FloatArray] = defaultdict(unscored)
        self.pooled: dict[str, float] = {}
        self.returned_dicts = False

    def only_metric(self) -> tuple[FloatArray, FloatArray]:
        """Return the train and the test scores of a ``scoring`` that is one metric."""
        if self.returned_dicts:
            raise ValueError(ONE_NUMBER)
        return self.train["score"], self.test["score"]

    def merge(self, key: str, scores: FloatArray, others: dict[int, Any]) -> FloatArray:
        """Overrule the scores of some splits with other scores or failures."""
        for split, score in others.items():
            scores[split] = self.as_number(score, key)
        return scores

    def as_number(self, score: Any, key: str) -> Any:
        """Check what a scorer returned; for a failure, note it and stand in for it."""
        if isinstance(score, Failure):
            if self.error_score == "raise":
                raise ValueError(score.message)
            if not any(score is failure for failure in self.fit_failures):
                self.score_failures.append(score)
            return self.error_score
        if hasattr(score, "item") and np.size(score) == 1:
            score = score.item()
        if not isinstance(score, Number):
            raise ValueError(
                f"scoring must return a number, got {brief(score)} for {key!r}. "
                "Reduce it to one, such as its mean."
            )
        return score


def score_keys(scorers: Scorers, scores: Sequence[CandidateScores]) -> list[str]:
    """Return the keys of the results, which a callable may have chosen."""
    for each in scores:
        if each.returned_dicts:
            return [k for k in each.test if k != "score" or not each.score_failures]
    return list(scorers.each)


def report_failures(scores: Sequence[CandidateScores], *, of_fits: bool = True) -> None:
    """Warn and raise in words that filters written for scikit-learn match."""
    error_score = scores[0].error_score
    for failure in (failure for each in scores for failure in each.score_failures):
        message = f"Scoring failed. The score of this split is {error_score}."
        warnings.warn(f"{message} The cause:\n{failure.trace}", stacklevel=4)
    causes = Counter(f.message for each in scores for f in each.fit_failures)
    if not (causes and of_fits):
        return
    n_fits = sum(each.n_splits for each in scores)
    lines = [f"{n} fits failed with {cause}" for cause, n in causes.most_common(5)]
    details = "\n".join([*lines, "For a traceback, set error_score='raise'."])
    if causes.total() == n_fits:
        raise ValueError(f"All the {n_fits} fits failed.\n{details}")
    message = (
        f"{causes.total()} fits failed out of a total of {n_fits}. Their scores are "
        f"set to {error_score}.\n{details}"
    )
    warnings.warn(message, FitFailedWarning, stacklevel=4)
