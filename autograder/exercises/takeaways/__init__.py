"""22.9: a review. Each wrong option is a belief that a learner might well hold."""

from .review_concatenate import CONCATENATE
from .review_every_layer import EVERY_LAYER
from .review_extrapolation import EXTRAPOLATION
from .review_offset import OFFSET
from .review_scale import SCALE
from .review_shift import SHIFT
from .review_shuffle import SHUFFLE
from .review_step import STEP
from .review_table_cost import TABLE_COST
from .review_table_end import TABLE_END
from .review_verb import VERB
from .review_what_turns import WHAT_TURNS

EXERCISES = [
    SHUFFLE,
    VERB,
    STEP,
    SHIFT,
    CONCATENATE,
    SCALE,
    TABLE_END,
    TABLE_COST,
    OFFSET,
    WHAT_TURNS,
    EVERY_LAYER,
    EXTRAPOLATION,
]
