import numpy as np
import pytest
from numpy.testing import assert_allclose

from posenc_lib import plots


def test_colour_is_magnitude_and_arrows_are_phase():
    fig, ax = plots.figure("Weights")
    image = plots.phase_map(ax, [[2j, 0], [np.nan, -3]], xlabel="key", ylabel="query")
    assert_allclose(image.get_array().filled(np.nan), [[2, 0], [np.nan, 3]])
    (arrows,) = ax.collections
    assert arrows.XY.tolist() == [[0, 0], [1, 1]]
    assert_allclose(arrows.U + 1j * arrows.V, [1j, -1], atol=1e-12)
    assert {text.get_text(): text.get_position() for text in ax.texts} == {
        "0": (1, 0),
        "NaN": (0, 1),
    }


def test_only_a_matrix_can_be_drawn():
    with pytest.raises(ValueError, match=r"matrix, got shape \(3,\)"):
        plots.phase_map(plots.figure("Weights")[1], [1, 2, 3], xlabel="key", ylabel="query")
