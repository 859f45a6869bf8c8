"""Lab D: the tools that it uses on real checkpoints. No exercise needs a checkpoint."""

from .harmless_change import HARMLESS_CHANGE
from .permute_rows import PERMUTE_ROWS
from .perplexity import PERPLEXITY
from .smollm_rope import SMOLLM_ROPE
from .variance_shares import VARIANCE_SHARES

EXERCISES = [VARIANCE_SHARES, PERPLEXITY, SMOLLM_ROPE, PERMUTE_ROWS, HARMLESS_CHANGE]
