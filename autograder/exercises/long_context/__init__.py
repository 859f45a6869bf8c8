"""Lab C: caches, padding, precision and frequency scaling."""

from .bfloat16_collision import BFLOAT16_COLLISION
from .cached_decoding import CACHED_DECODING
from .dynamic_cache import DYNAMIC_CACHE
from .dynamic_ntk import DYNAMIC_NTK
from .linear_scaling import LINEAR_SCALING
from .llama3_scaling import LLAMA3_SCALING
from .position_ids import POSITION_IDS
from .yarn_scores import YARN_SCORES

EXERCISES = [
    CACHED_DECODING,
    POSITION_IDS,
    BFLOAT16_COLLISION,
    LINEAR_SCALING,
    DYNAMIC_NTK,
    DYNAMIC_CACHE,
    LLAMA3_SCALING,
    YARN_SCORES,
]
