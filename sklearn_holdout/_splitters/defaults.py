"""The splitter to use where the user names none."""

from sklearn.model_selection import BaseCrossValidator

from .._data import Seed
from .kfold import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from .time_series import TimeSeriesSplit


def default_splitter(
    n_splits: int,
    *,
    stratify: bool,
    grouped: bool,
    timed: bool = False,
    n_repeats: int = 1,
    shuffle: bool | None = None,
    random_state: Seed = None,
    quiet: bool = False,
) -> BaseCrossValidator:
    """Return the k-fold splitter for such data; forward folds are never shuffled.

    With ``quiet``, it does not warn of test folds that lack a class, which do no harm
    where predictions are pooled.
    """
    if timed:
        return TimeSeriesSplit(n_splits, new_groups=grouped)
    plain, by_group = (
        (StratifiedKFold, StratifiedGroupKFold) if stratify else (KFold, GroupKFold)
    )
    splitter = (by_group if grouped else plain)(
        n_splits, n_repeats=n_repeats, shuffle=shuffle, random_state=random_state
    )
    splitter.warns_of_missing_classes = not quiet
    return splitter
