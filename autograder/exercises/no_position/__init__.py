"""22.3: attention without position."""

from .attention_weights import ATTENTION_WEIGHTS
from .reorder_weights import REORDER_WEIGHTS
from .sentence_vector import SENTENCE_VECTOR
from .softmax import SOFTMAX
from .what_sees_order import WHAT_SEES_ORDER

EXERCISES = [SOFTMAX, ATTENTION_WEIGHTS, REORDER_WEIGHTS, SENTENCE_VECTOR, WHAT_SEES_ORDER]
