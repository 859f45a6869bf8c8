"""22.4: the sinusoidal encoding."""

from .frequencies import FREQUENCIES
from .shift_matrix import SHIFT_MATRIX
from .sinusoidal import SINUSOIDAL
from .step_distance import STEP_DISTANCE

EXERCISES = [FREQUENCIES, SINUSOIDAL, STEP_DISTANCE, SHIFT_MATRIX]
