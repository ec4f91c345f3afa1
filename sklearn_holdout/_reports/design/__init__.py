"""What a design is, what it leaks, and what may be claimed of it.

``evaluate``, ``compare_estimators`` and ``describe_splits`` all start from
``draw_design``, so that the audit finds whatever a report would.
"""

from .claims import claim_of, describe_design
from .class_shift import ClassShift
from .drawing import DrawnDesign, draw_design, is_prefit
from .missing_classes import describe_untrained_classes
