"""What several of this notebook's exercises use."""

from numpy import ndarray

import posenc_lib


def softmax(scores: ndarray) -> ndarray:
    return posenc_lib.softmax(scores)


def attention_weights(q: ndarray, k: ndarray) -> ndarray:
    return posenc_lib.attention(q, k, k)[1]


UNSCALED = "The dot products are not divided by √d before the softmax."
