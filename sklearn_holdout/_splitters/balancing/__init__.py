"""Dividing items that cannot be cut, groups or multilabel rows, into balanced parts.

This is multiway partitioning of vectors, which is NP-hard, so it is done by search.
``item_counts`` makes each item a vector, and ``objective`` says what the parts should
sum to. ``greedy`` finds a first assignment, ``local_search`` improves it within
``subsets`` of the items, and ``exhaustive`` settles tiny cases. ``division`` runs these
in turn. Every step decides which split a seed gives, so none may change its result.
"""

from .division import GroupRows, MultilabelRows
