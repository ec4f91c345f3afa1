"""Shortcuts for one split under many permutations of the target.

Their ``SplitData`` has a split for each permutation, whose rows say where in ``y`` the
targets come from. The rows of ``X`` are given apart.
"""
