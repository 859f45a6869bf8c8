"""22.7: rotary position embedding."""

from .convert_layout import CONVERT_LAYOUT
from .rope import ROPE
from .rope_attention import ROPE_ATTENTION
from .rope_complex import ROPE_COMPLEX
from .rotate_pair import ROTATE_PAIR

EXERCISES = [ROTATE_PAIR, ROPE, ROPE_COMPLEX, CONVERT_LAYOUT, ROPE_ATTENTION]
