"""22.10: the six closing problems."""

from .exact_collision import EXACT_COLLISION
from .first_collision import FIRST_COLLISION
from .hybrid import HYBRID
from .offset_dot_product import SIMILARITY
from .rope_again import ROPE_AGAIN
from .rope_odd import ROPE_ODD
from .seam_jump import SEAM_JUMP
from .slow_cycle import SLOW_CYCLE
from .slow_cycle_any import SLOW_CYCLE_ANY

EXERCISES = [
    SLOW_CYCLE,
    SLOW_CYCLE_ANY,
    SIMILARITY,
    ROPE_AGAIN,
    EXACT_COLLISION,
    FIRST_COLLISION,
    HYBRID,
    SEAM_JUMP,
    ROPE_ODD,
]
