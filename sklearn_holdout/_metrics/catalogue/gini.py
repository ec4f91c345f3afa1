"""The Gini coefficient of credit scoring, or Somers' D: twice the AUC, less 1."""

from ..._data import FloatArray
from ..._inference import Design, Measurement
from ..metric import BINARY, SCORES, Metric
from ..outputs import Outputs
from .roc_auc import ROC_AUC


class _Gini(Metric):
    def by_segment(self, outputs: Outputs) -> FloatArray:
        return 2 * ROC_AUC.by_segment(outputs) - 1

    def measure(self, outputs: Outputs, design: Design) -> Measurement:
        return ROC_AUC.measure(outputs, design).rescaled(2, -1)


METRICS = (_Gini("gini", targets=BINARY, methods=SCORES, is_ranking=True),)
