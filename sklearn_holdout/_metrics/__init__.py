"""Predictions become numbers: a metric's value, and what its interval needs."""

from .baseline import baseline_output as baseline_output
from .catalogue import natural_name as natural_name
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
from .scoring import read_scoring as read_scoring
