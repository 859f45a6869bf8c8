"""Lab B: ten repairs. The faulty functions that they start from are in ../bug_clinic.py."""

from .repair_add_encoding import ADD_ENCODING
from .repair_causal_attention import CAUSAL_ATTENTION
from .repair_checkpoint_rope import CHECKPOINT_ROPE
from .repair_decode_step import DECODE_STEP
from .repair_port_weights import PORT_WEIGHTS
from .repair_position_rows import POSITION_ROWS
from .repair_position_vectors import POSITION_VECTORS
from .repair_rope_tables import ROPE_TABLES
from .repair_sinusoid_table import SINUSOID_TABLE
from .repair_window_attention import WINDOW_ATTENTION

EXERCISES = [
    ADD_ENCODING,
    SINUSOID_TABLE,
    CAUSAL_ATTENTION,
    WINDOW_ATTENTION,
    POSITION_VECTORS,
    POSITION_ROWS,
    DECODE_STEP,
    ROPE_TABLES,
    CHECKPOINT_ROPE,
    PORT_WEIGHTS,
]
