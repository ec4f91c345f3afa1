"""Which fits several models have in common."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from .._shortcuts import find_family
from .._shortcuts.family import Ladder, NotCovered, size_parameter
from .job import Candidate
from .steps import Step, has_callbacks, split_steps


@dataclass(frozen=True)
class Chain:
    """The steps that one last fit needs, and the models that it serves.

    Several models are a ladder: ``sizes`` ascend, and ``last`` is the largest.
    """

    models: dict[int, Candidate]
    prefix: list[Step]
    last: Step
    prefix_keys: list[Hashable] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    @classmethod
    def whole(cls, index: int, model: Candidate) -> "Chain":
        return cls({index: model}, [], Step(model.estimator, model.fit_params))

    @property
    def is_split(self) -> bool:
        return all(m.estimator is not self.last.estimator for m in self.models.values())


def plan_chains(models: dict[int, Candidate], *, ladders: bool) -> list[Chain]:
    """Return chains for all models, those with a common prefix next to each other."""
    numbers: dict[Hashable, int] = {}
    kin: dict[Hashable, list[Chain]] = {}
    for index, model in models.items():
        *prefix, last = split_steps(model)
        keys: list[Hashable] = [
            numbers.setdefault(
                step.key() if len(models) > 1 else id(step), len(numbers)
            )
            for step in prefix
        ]
        rung = _ladder_key(model, last) if ladders and len(models) > 1 else None
        kin.setdefault(index if rung is None else (*keys, rung), []).append(
            Chain({index: model}, prefix, last, keys)
        )
    return sorted(map(_merge, kin.values()), key=lambda chain: chain.prefix_keys)


def describe_sharing(chains: Sequence[Chain]) -> dict[int, str]:
    """Say, for each model that saves a fit, how it does."""
    roots = [chain.prefix_keys[0] for chain in chains if chain.prefix]
    descriptions = {}
    for chain in chains:
        if chain.sizes:
            how = "shortcut: smaller ensembles are read off the largest"
        elif chain.prefix and roots.count(chain.prefix_keys[0]) > 1:
            how = "shortcut: shared pipeline steps are fitted once a fold"
        else:
            continue
        descriptions.update(dict.fromkeys(chain.models, how))
    return descriptions


def _ladder_key(model: Candidate, last: Step) -> Hashable:
    """Return what ensembles that differ only in size share, or None."""
    ladder = find_family(last.estimator)
    if not isinstance(ladder, Ladder) or model.inspect or has_callbacks(last.estimator):
        return None
    try:
        ladder.check(last.estimator, last.estimator.get_params(deep=False))
    except NotCovered:
        return None
    sizeless = copy(last.estimator)
    setattr(sizeless, size_parameter(sizeless), None)
    return replace(last, estimator=sizeless).key(), model.methods


def _merge(chains: list[Chain]) -> Chain:
    if len(chains) == 1:
        return chains[0]
    chains = sorted(chains, key=_size)
    return replace(
        chains[-1],
        models={i: model for chain in chains for i, model in chain.models.items()},
        sizes=[_size(chain) for chain in chains],
    )


def _size(chain: Chain) -> int:
    return getattr(chain.last.estimator, size_parameter(chain.last.estimator))
