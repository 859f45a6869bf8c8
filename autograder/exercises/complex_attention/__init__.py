"""Lab A: complex attention and its masks."""

from .complex_scores import SCORES
from .fully_masked_rows import BLIND_QUERIES
from .holographic_weights import HOLOGRAPHIC
from .merge_masks import MERGE_MASKS
from .phase_softmax import PHASE_SOFTMAX
from .pre_norm_residual import PRE_NORM
from .sequence_first import SEQUENCE_FIRST
from .split_output import SPLIT_OUTPUT
from .split_softmax import SPLIT_SOFTMAX

EXERCISES = [
    SCORES,
    SPLIT_OUTPUT,
    MERGE_MASKS,
    SPLIT_SOFTMAX,
    PHASE_SOFTMAX,
    BLIND_QUERIES,
    HOLOGRAPHIC,
    PRE_NORM,
    SEQUENCE_FIRST,
]
