"""Lab A's two traps are named however a learner happens to write them."""

import numpy as np
import pytest

import posenc_lib
from autograder import judge


def stable(x):
    e = np.exp(x - x.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def bare(x):
    return np.exp(x) / np.exp(x).sum(axis=-1, keepdims=True)


SOFTMAXES = [posenc_lib.softmax, stable, bare]
MASKINGS = {
    "add": lambda z, mask: z + mask,
    "fill": lambda z, mask: np.where(mask < 0, -np.inf, z),
    "add finite": lambda z, mask: z - 1e9 * (mask < 0),
    "fill finite": lambda z, mask: np.where(mask < 0, -1e9, z),
}
DIRECTIONS = {
    "divide": lambda z: z / abs(z),
    "epsilon": lambda z: z / (abs(z) + 1e-12),
    "angle": lambda z: np.exp(1j * np.angle(z)),
}
# What a learner may try next, on seeing NaN or weight on a blocked key.
PATCHES = {
    "none": lambda weights, mask: weights,
    "zero the NaN": lambda weights, mask: np.nan_to_num(weights),
    "zero the blocked": lambda weights, mask: np.where(mask < 0, 0, weights),
}


@pytest.mark.parametrize("softmax", SOFTMAXES)
@pytest.mark.parametrize("masking", MASKINGS)
@pytest.mark.parametrize("patch", PATCHES)
def test_a_mask_on_the_real_part_alone(softmax, masking, patch):
    def answer(scores, mask):
        z = MASKINGS[masking](scores, mask)
        return PATCHES[patch](softmax(z.real) + 1j * softmax(z.imag), mask)

    for seed in range(3):
        assert judge("split-softmax", answer, seed).mistake == "real-part-only"


@pytest.mark.parametrize("softmax", SOFTMAXES)
@pytest.mark.parametrize("masking", MASKINGS)
@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("direction_is_masked", [False, True])
@pytest.mark.parametrize("patch", PATCHES)
def test_a_mask_before_the_modulus(softmax, masking, direction, direction_is_masked, patch):
    def answer(scores, mask):
        z = MASKINGS[masking](scores, mask)
        directions = DIRECTIONS[direction](z if direction_is_masked else scores)
        return PATCHES[patch](softmax(abs(z)) * directions, mask)

    assert judge("phase-softmax", answer).mistake == "mask-before-modulus"
