import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from posenc_lib import round_to_bfloat16

from .needs import require

LARGEST = (2 - 2**-7) * 2.0**127


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0, 0),
        (256, 256),
        (257, 256),  # a tie goes to the even neighbour, whether that is down
        (259, 260),  # or up
        (-257, -256),
        (4001, 4000),
        (np.pi, 3.140625),
        (1 / 3, 0.333984375),
        (257 + 1e-9, 258),  # a detour through float32 would make this a tie
        (LARGEST, LARGEST),
        (3.4e38, np.inf),
        (-np.finfo(float).max, -np.inf),
        (np.inf, np.inf),
        (np.nan, np.nan),
        (2.0**-133, 2.0**-133),
        (2.0**-134, 0),
    ],
)
@pytest.mark.filterwarnings("error")
def test_known_values(value, expected):
    np.testing.assert_equal(round_to_bfloat16(value), float(expected))


def test_position_257_gets_the_cosine_of_256():
    assert np.cos(round_to_bfloat16(257)) == pytest.approx(-0.0398, abs=5e-5)
    assert np.cos(257) == pytest.approx(0.8193, abs=5e-5)


@given(st.floats(-1e38, 1e38))
def test_result_is_near_and_fits_the_top_half_of_a_float32(value):
    rounded = round_to_bfloat16(value)
    assert np.float32(rounded).view(np.uint32) & 0xFFFF == 0
    assert abs(rounded - value) <= max(abs(value) * 2**-8, 2.0**-134)


def test_agrees_with_ml_dtypes():
    try:
        import ml_dtypes
    except ImportError:
        ml_dtypes = None
    require(ml_dtypes, "needs ml_dtypes, from the models extra")
    # Every bfloat16, the tie just above it, and the float32 on either side of that tie.
    low_halves = np.array([0, 0x7FFF, 0x8000, 0x8001], np.uint32)
    values = ((np.arange(2**16, dtype=np.uint32)[:, None] << 16) | low_halves).view(np.float32)
    values = values[~np.isnan(values)]
    expected = values.astype(ml_dtypes.bfloat16).astype(np.float64)
    np.testing.assert_array_equal(round_to_bfloat16(values), expected)


def test_keeps_the_shape_and_leaves_the_input_alone():
    values = np.full((2, 3), 257.0)
    rounded = round_to_bfloat16(values)
    assert (rounded.shape, rounded.dtype) == ((2, 3), np.float64)
    assert (values == 257).all()


def test_refuses_complex_numbers():
    with pytest.raises(TypeError, match="x must hold real numbers"):
        round_to_bfloat16([1j])
