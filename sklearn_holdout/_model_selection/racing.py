"""A search that runs the splits in turn, and drops the candidates that fall behind.

This is racing (Maron and Moore, 1993). Candidates are paired row by row, so that the
first split already tells most of them apart.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from sklearn.base import is_classifier

from .._data import encode_labels, encode_times
from .._engine import Candidate, Failure, HeldOutPredictions, Run
from .._inference import Design
from .._meta_estimators import InnerSplits, last_step
from .._metrics.made_scorers import read_made_scorer
from .._splitters.splits import Splits
from .candidate_scores import CandidateScores, score_keys
from .candidates import CandidateScorer, ScoringPlan
from .pairing import Standing
from .prediction_scores import PredictionScorer

# Candidates are dropped at this one-sided level, which is about one standard error. It
# is lower until a fifth of the splits have run, as more tests are then still to come.
_LEVEL, _SHARE_FOR_FULL_LEVEL = 0.18, 1 / 5


def can_race(splits: Splits) -> bool:
    """One split leaves nothing to save, and near leave-one-out no paired test holds."""
    return splits.n_splits > 1 and Design.of(splits).can_test


class Race:
    """A search's candidates, of which those that no shortcut serves may be dropped.

    ``refit`` is the search's. Unless it names a scorer, a candidate is dropped only if
    it is behind by all of them. ``advance`` is told how many fits are done or saved.
    """

    def __init__(
        self,
        scorer: CandidateScorer,
        plans: Sequence[ScoringPlan],
        refit: object,
        advance: Callable[[int], object] | None,
    ) -> None:
        self._scorer, self._plans, self._refit = scorer, plans, refit
        self._advance = advance or (lambda n_fits: None)
        self._n_splits = scorer.cv.splits.n_splits
        self._first_splits = cache(lambda splits, count: splits.subset(range(count)))
        extra = {
            key: reader
            for key in self._deciding(list(scorer.prepared))
            if any(key not in plan.from_predictions for plan in plans)
            and (reader := self._reader_of_rows(key))
        }
        self._readers = [extra | plan.from_predictions for plan in plans]
        self._run = Run(scorer.cv, list(map(_asking, plans, self._readers)))

    def run(self) -> list[CandidateScores]:
        """Return each candidate's scores, on as many of the first splits as it ran."""
        results, unraced = self._run.results, self._run.served_together()
        self._advance(sum(map(_count_run, results)))
        self._run.fit_pending(unraced, advance=self._advance)
        # If a leader fails, those that it put out race again. No fit is made twice.
        barred: set[int] = set()
        while failed := self._run_rounds({*unraced}, barred):
            barred |= failed
        finished = [self._cut(each, _count_run(each)) for each in results]
        return self._scorer.score_all(self._plans, finished)

    def _run_rounds(self, unraced: set[int], barred: set[int]) -> set[int]:
        """Race to the last split, or until leaders fail, and return those that do."""
        alive, count = list(range(len(self._plans))), 0
        leaders: set[int] = set()
        while count < self._n_splits and alive:
            out = {*alive} - unraced
            if not (out or leaders):
                break
            # Rounds lengthen, so that many splits take few tests.
            step = max(1, count // 4) if out and len(alive) > 1 else self._n_splits
            count = min(count + step, self._n_splits)
            self._run.fit_pending(alive, range(count), self._advance)
            share = min(1, count / self._n_splits / _SHARE_FOR_FULL_LEVEL)
            level = _LEVEL * share**0.5
            out = out if count < self._n_splits else set()
            for table in self._standings(alive, count):
                failed = {i for i in alive if table[i].has_failed}
                if failed & leaders:
                    return failed & leaders
                able = [i for i in alive if i not in failed | barred]
                leader = max(able, key=lambda i: table[i].scores.mean(), default=-1)
                out = {i for i in out if table[i].is_out(table.get(leader), level)}
                leaders |= {leader} if out else set()
            alive = [i for i in alive if i not in out]
            self._advance(len(out) * (self._n_splits - count))
        return set()

    def _standings(self, alive: list[int], count: int) -> Iterator[dict[int, Standing]]:
        """Yield, for each deciding scorer, the candidates' records so far."""
        results = self._run.results
        seen = [self._cut(replace(results[i], train=None), count) for i in alive]
        scores = list(map(self._scorer.score, [self._plans[i] for i in alive], seen))
        for key in self._deciding(score_keys(self._scorer.scorers, scores)):
            design = self._design(key, seen[0].splits)
            yield {
                i: Standing(each, key, held_out, self._readers[i].get(key), design)
                for i, each, held_out in zip(alive, scores, seen, strict=True)
            }

    def _deciding(self, keys: list[str]) -> list[str]:
        return [key for key in keys if key == self._refit] or keys

    def _cut(self, held_out: HeldOutPredictions, count: int) -> HeldOutPredictions:
        """Keep the first ``count`` splits."""
        splits = self._first_splits(held_out.splits, count)
        stop = len(splits.test_rows)
        return replace(
            held_out,
            splits=splits,
            outcomes={s: found for s, found in held_out.outcomes.items() if s < count},
            shortcut={name: rows[:stop] for name, rows in held_out.shortcut.items()},
            train=held_out.train and self._cut(held_out.train, count),
        )

    def _design(self, key: str, splits: Splits) -> Design:
        """Say which of the splits' test rows go together, and what each weighs."""
        arguments = self._scorer.arguments
        is_nested = isinstance(arguments.splitter, InnerSplits)
        source = arguments.splitter if is_nested else arguments.metadata
        groups, times = source.groups, source.times
        weights = next((r[key].weights for r in self._readers if key in r), None)
        return Design.of(
            splits,
            weights=None if isinstance(weights, Failure) else weights,
            groups=None if groups is None else encode_labels(groups, "groups").codes,
            times=None if times is None else encode_times(times, "times").codes,
        )

    def _reader_of_rows(self, key: str) -> PredictionScorer | None:
        """Find how predictions could serve a scorer that is called on the model."""
        scorer, model = self._scorer, last_step(self._plans[0].candidate.estimator)
        classifier = hasattr(model, "__sklearn_tags__") and is_classifier(model)
        reader = scorer.reader(key, scorer.prepared[key], classifier)
        has_keywords = reader.params.keys() - {"sample_weight"}
        if has_keywords or scorer.cv.y is None or not reader.target:
            return None
        if not reader.scorer.needs_model:
            return reader
        made = read_made_scorer(
            reader.scorer.function,
            reader.target,
            Design.of(scorer.cv.splits),
            weighted=bool(reader.params),
        )
        return replace(reader, scorer=made) if made else None


def _asking(plan: ScoringPlan, readers: dict[str, PredictionScorer]) -> Candidate:
    methods = dict.fromkeys(reader.scorer.methods for reader in readers.values())
    return replace(plan.candidate, methods=tuple(methods))


def _count_run(held_out: HeldOutPredictions) -> int:
    return int(np.count_nonzero(~held_out.pending))
