"""Predictions become numbers: a metric's value, and what its interval needs."""

from .calibration import measure_calibration as measure_calibration
from .catalogue import natural_name as natural_name
from .forecasts import naive_forecasts as naive_forecasts
from .metric import LABELS as LABELS
from .metric import PROBABILITIES as PROBABILITIES
from .metric import SCORES as SCORES
from .replay import Replay as Replay
from .row_mean import measure_mean as measure_mean
from .scorer import RowScorer as RowScorer
from .scorer import RowScores as RowScores
from .scorer import Scorer as Scorer
from .scoring import POOLED_RANKS as POOLED_RANKS
from .scoring import Scoring as Scoring
from .scoring import asks_for_labels as asks_for_labels
from .scoring import named_scorer as named_scorer
from .scoring import note_lone_classes as note_lone_classes
from .scoring import read_scoring as read_scoring
from .sklearn_scorers import for_scikit_learn as for_scikit_learn
