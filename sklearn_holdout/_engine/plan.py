"""Candidates as chains of steps, numbered so that common work shows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from .._shortcuts import find_shortcut
from .._shortcuts.base import NestedModels, NotCovered, Shortcut
from .cross_validation import Candidate
from .responses import RESPONSE_METHODS, choose_methods
from .steps import Step, has_callbacks, split_steps


@dataclass(frozen=True)
class Chain:
    """A candidate's steps. Together, chains form a tree with a node for each fit.

    Attributes
    ----------
    index : int
        The candidate's position in the call.
    nodes : list of int
        For each step, a number that chains share if they are alike up to and including
        that step. A last step has a node of its own.
    groups : list of int
        For each step, a number that it shares with the siblings that one shortcut
        serves together with it. Without a shortcut, that is its node.
    refusal : str
        Why the last step has no shortcut, if it has none.
    """

    index: int
    candidate: Candidate
    steps: list[Step]
    nodes: list[int]
    groups: list[int]
    refusal: str = ""

    @classmethod
    def whole(cls, index: int, candidate: Candidate, refusal: str = "") -> "Chain":
        """Return a chain of one step, which shares nothing."""
        step = Step(candidate.estimator, candidate.fit_params)
        return cls(index, candidate, [step], [-1 - index], [-1 - index], refusal)

    @property
    def is_split(self) -> bool:
        return self.steps[-1].estimator is not self.candidate.estimator

    @property
    def first_group(self) -> int:
        """The group of the first step that a shortcut fits once, else the last node.

        A ``by_fold`` shortcut still fits each model, so its group may be parted.
        """
        for depth, group in enumerate(self.groups):
            shortcut = self.shortcut(depth)
            if shortcut and not (isinstance(shortcut, Shortcut) and shortcut.by_fold):
                return group
        return self.nodes[-1]

    def without_shortcut(self, refusal: str) -> "Chain":
        groups = [*self.groups[:-1], self.nodes[-1]]
        return replace(self, groups=groups, refusal=refusal)

    def shortcut(self, depth: int = -1) -> Any:
        """Look up a step's shortcut, which not every backend could pickle."""
        if self.groups[depth] == self.nodes[depth]:
            return None
        step = self.steps[depth]
        return find_shortcut(step.estimator, is_last=step is self.steps[-1])


def plan_chains(candidates: Sequence[Candidate], save_work: bool) -> list[Chain]:
    """Return a chain for each candidate, those with work in common side by side."""
    if not save_work:
        reason = 'engine="refit" was asked for'
        return [Chain.whole(*pair, reason) for pair in enumerate(candidates)]
    numbers: dict[Hashable, int] = {}
    key = Step.key if len(candidates) > 1 else id
    chains = []
    for index, candidate in enumerate(candidates):
        steps, nodes, groups, refusal = split_steps(candidate), [-1], [], ""
        for step in steps:
            parent, is_last = nodes[-1], step is steps[-1]
            shared: Hashable
            own = shared = parent, "node", index if is_last else key(step)
            try:
                sizeless = _without_varying(candidate, step, is_last)
            except NotCovered as reason:
                refusal = str(reason) if is_last else ""
            else:
                shared = parent, key(sizeless), _requests(candidate) if is_last else ()
            groups.append(numbers.setdefault(shared, len(numbers)))
            nodes.append(numbers.setdefault(own, len(numbers)))
        chains.append(Chain(index, candidate, steps, nodes[1:], groups, refusal))
    return sorted(chains, key=lambda c: list(zip(c.groups, c.nodes, strict=True)))


def runs(chains: Sequence[Chain], key: Callable[[Chain], Any]) -> list[list[Chain]]:
    """Cut chains, in the order of the plan, wherever the key changes."""
    return [list(run) for _, run in groupby(chains, key)]


def _requests(candidate: Candidate) -> Hashable:
    return candidate.methods, candidate.wants_probabilities, candidate.predict_train


def _without_varying(candidate: Candidate, step: Step, is_last: bool) -> Step:
    """Return what the steps of a group have in common, or raise ``NotCovered``."""
    estimator = step.estimator
    shortcut = find_shortcut(estimator, is_last=is_last)
    if shortcut is None:
        name = getattr(estimator, "__name__", type(estimator).__name__)
        raise NotCovered(f"no shortcut for {name}")
    if candidate.needs_estimator:
        raise NotCovered("a scorer or an option needs the fitted estimator")
    if has_callbacks(estimator):
        raise NotCovered("callbacks wait for each fit")
    shortcut.check(estimator)
    if isinstance(shortcut, Shortcut):
        for method in choose_methods(candidate, estimator):
            if method not in RESPONSE_METHODS or not hasattr(estimator, method):
                raise NotCovered(f"no shortcut for {method}")
        for name in step.fit_params:
            if name != "sample_weight" or not shortcut.accepts_weights:
                raise NotCovered(f"no shortcut for {name} in fit")
    elif isinstance(shortcut, NestedModels):
        for name in step.fit_params:
            if name not in shortcut.fit_keywords:
                raise NotCovered(f"no shortcut for {name} in fit")
    return replace(step, estimator=shortcut.without_varying(estimator))
