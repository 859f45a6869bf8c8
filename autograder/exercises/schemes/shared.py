"""What several of this notebook's exercises use."""

import numpy as np
from numpy import ndarray


def key_offsets(length: int) -> ndarray:
    """Key position minus query position."""
    return np.arange(length) - np.arange(length)[:, None]
