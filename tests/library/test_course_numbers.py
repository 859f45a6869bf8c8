"""The numbers that the course teaches, each to the digits in which it is quoted."""

import numpy as np
import pytest

import posenc_lib
from posenc_lib import sinusoidal

SENTENCE = np.array([[1, 0.2, 0.5], [0.3, 0.8, 0.1], [0.5, 0.4, 0.9]])  # dog, bites, man
Q = np.array([1, 0, 0.5, 0.5, 0.3, 0.7, 0.2, 0.8])
K = np.array([0.8, 0.2, 0.6, 0.4, 0.5, 0.5, 0.1, 0.9])


def assert_rounds_to(got, expected, digits):
    assert np.shape(got) == np.shape(expected)
    np.testing.assert_allclose(got, expected, atol=0.5 * 10.0**-digits, rtol=0)


def attend(x, mask=None):
    return posenc_lib.attention(x, x, x, mask=mask)


def periods(d_model):
    return 2 * np.pi / posenc_lib.frequencies(d_model)


def test_22_3_weights_of_dog_bites_man():
    weights = attend(SENTENCE)[1]
    assert_rounds_to(weights, [[0.40, 0.26, 0.34], [0.32, 0.36, 0.32], [0.35, 0.26, 0.39]], 2)
    assert_rounds_to(weights[1, [0, 2]], [0.3153, 0.3246], 4)
    assert_rounds_to(attend(SENTENCE[::-1])[1], weights[::-1, ::-1], 12)


def test_22_3_a_causal_mask_breaks_equivariance():
    mask = posenc_lib.causal_mask(3)
    assert np.abs(attend(SENTENCE[::-1], mask)[0][::-1] - attend(SENTENCE, mask)[0]).max() > 0.1


def test_22_4_the_table_at_width_8():
    table = sinusoidal(np.arange(6), 8)
    assert_rounds_to(table[:, 0], [0, 0.841, 0.909, 0.141, -0.757, -0.959], 3)
    assert_rounds_to(table[5, [2, 6]], [0.479, 0.005], 3)
    assert_rounds_to(np.linalg.norm(np.diff(table, axis=0), axis=1), [0.9641] * 5, 4)


def test_22_4_similarity_does_not_fall_steadily():
    similarities = sinusoidal(np.arange(7), 8) @ sinusoidal(0, 8)
    assert_rounds_to(similarities, [4, 3.535, 2.564, 1.965, 2.267, 3.160, 3.784], 3)


def test_22_4_the_slowest_period_at_width_512():
    assert_rounds_to(periods(512)[-1], 60_611, 0)


def test_22_5_the_cat_sat_down():
    words = [
        [0.5, -0.2, 0.8, 0.1, -0.3, 0.6],
        [0.3, 0.7, -0.1, 0.4, 0.5, -0.2],
        [-0.4, 0.3, 0.6, -0.5, 0.2, 0.1],
        [0.2, -0.1, 0.4, 0.7, -0.6, 0.3],
    ]
    the, cat, _, _ = posenc_lib.add_positions(words)
    assert_rounds_to(the, [0.50, 0.80, 0.80, 1.10, -0.30, 1.60], 2)
    assert_rounds_to(cat, [1.14, 1.24, -0.05, 1.40, 0.50, 0.80], 2)


def test_22_5_with_positions_the_two_orders_differ():
    one, other = (attend(posenc_lib.add_positions(x))[0] for x in (SENTENCE, SENTENCE[::-1]))
    assert np.abs(one - other[::-1]).max() > 0.1


def test_22_5_the_norm_at_width_512():
    assert_rounds_to(np.linalg.norm(sinusoidal([0, 7, 5000], 512), axis=1), [16] * 3, 10)


@pytest.mark.parametrize(("position", "sine"), [(8, 0.989), (9, 0.412), (10, -0.544)])
def test_22_6_a_table_ends_where_sinusoids_go_on(position, sine):
    with pytest.raises(ValueError, match="8 rows"):
        posenc_lib.lookup(posenc_lib.learned_table(8, 4), position)
    assert_rounds_to(sinusoidal(position, 4)[0], sine, 3)


def test_22_6_the_cost_of_a_table():
    table = posenc_lib.learned_table(2048, 768).astype(np.float32)
    assert (table.size, table.nbytes / 1024) == (1_572_864, 6144)


def test_22_7_the_first_pair():
    assert_rounds_to(posenc_lib.rope([Q, Q], [1, 10])[:, :2], [[0.54, 0.84], [-0.84, -0.54]], 2)


@pytest.mark.parametrize(
    ("places", "score"),
    [
        ([(0, 0)], 2.5400),
        ([(0, 1), (5, 6), (10, 11)], 2.0133),
        ([(0, 2), (5, 7)], 1.2388),
        ([(1, 0)], 2.3261),
        ([(0, 3), (100, 103)], 0.9325),
    ],
)
def test_22_7_and_22_10_scores_in_the_real_and_complex_forms(places, score):
    content = Q.view(complex) * K.view(complex).conj()
    for m, n in places:
        assert_rounds_to(np.dot(*posenc_lib.rope([Q, K], [m, n])), score, 4)
        phases = posenc_lib.complex.sinusoidal(m - n, 4)
        assert_rounds_to((content @ phases).real, score, 4)


def test_22_8_added_encodings_are_absolute_and_rope_is_relative():
    table = posenc_lib.learned_table(32, 8, std=1)

    def change_on_moving(encode):
        return abs(np.dot(*encode(np.array([0, 3]))) - np.dot(*encode(np.array([10, 13]))))

    assert change_on_moving(lambda p: [Q, K] + sinusoidal(p, 8)) > 0.1
    assert change_on_moving(lambda p: [Q, K] + posenc_lib.lookup(table, p)) > 0.1
    assert change_on_moving(lambda p: posenc_lib.rope([Q, K], p)) < 1e-12


def test_22_10_the_slowest_cycle_at_width_64():
    assert_rounds_to(periods(64)[-1], 47_117.24, 2)
    assert_rounds_to(sinusoidal(47_117.24, 64)[62:], [0, 1], 5)


def test_22_10_the_dot_product_drifts_at_an_odd_width():
    dots = [sinusoidal(p, 7) @ sinusoidal(p + 3, 7) for p in (0, 5000)]
    assert_rounds_to(dots, [0.9867, 1.9029], 4)


def test_22_10_first_collisions():
    points = sinusoidal(np.arange(320_000), 2)
    distances = np.linalg.norm(points[1:] - points[0], axis=1)
    firsts = [1 + np.argmax(distances < tolerance) for tolerance in (0.3, 0.1, 0.01, 0.001, 1e-5)]
    assert firsts == [6, 44, 333, 710, 312_689]
    assert_rounds_to(distances, 2 * np.abs(np.sin(np.arange(1, 320_000) / 2)), 12)


def test_22_10_the_hybrid_changes_over_at_512():
    table = posenc_lib.learned_table(512, 2)
    expected = [table[511], [np.sin(512), np.cos(512)]]
    assert_rounds_to(posenc_lib.hybrid([511, 512], table), expected, 12)


def test_22_10_padding_and_cutting_looks_right_for_tens_of_positions():
    padded = np.array([Q, K]) * (np.arange(8) < 7)
    first, near, far = (np.dot(*posenc_lib.rope(padded, [m, m + 3])[:, :7]) for m in (0, 30, 1000))
    assert abs(near - first) < 1e-4 and abs(far - first) > 1e-2
