"""22.8: comparing the schemes."""

from .accuracy_beyond import ACCURACY_BEYOND
from .alibi_bias import ALIBI_BIAS
from .choose_for_direction import CHOOSE_FOR_DIRECTION
from .choose_for_length import CHOOSE_FOR_LENGTH
from .is_relative import IS_RELATIVE

EXERCISES = [IS_RELATIVE, ALIBI_BIAS, ACCURACY_BEYOND, CHOOSE_FOR_LENGTH, CHOOSE_FOR_DIRECTION]
