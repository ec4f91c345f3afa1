"""Which rows go where."""

from .defaults import default_splitter
from .functions import train_test_split, train_val_test_split
from .holdout import GroupHoldout, Holdout, StratifiedGroupHoldout, StratifiedHoldout
from .kfold import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold
from .leave_one_out import LeaveOneGroupOut, LeaveOneOut
from .missing_classes import MissingClassWarning
from .time_series import TimeSeriesSplit
