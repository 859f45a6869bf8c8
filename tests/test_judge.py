"""The judge and `check`, on the RoPE exercise. test_exercises.py covers each exercise."""

import functools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import posenc_lib
from autograder import check, hint, judge
from autograder.checks.cards import code_spans
from autograder.exercises import find_exercise
from posenc_lib import plots
from tests.answers.rope import rope_by_loops


def right(x, positions, base):
    return np.array(rope_by_loops(x, positions, base))


def half_layout(x, positions, base):
    order = np.arange(x.shape[1]).reshape(2, -1).T.ravel()
    return right(x[:, order], positions, base)[:, np.argsort(order)]


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (lambda x, p, b: x.copy(), "unchanged"),
        (lambda x, p, b: right(x, -p, b), "clockwise"),
        (half_layout, "half-layout"),
        (lambda x, p, b: right(x, p, b**0.5), "halved-exponent"),
        (lambda x, p, b: right(x, p, 1 / b), "exponent-sign"),
        (lambda x, p, b: right(x, p + 1, b), "positions-from-one"),
        (lambda x, p, b: np.hstack([right(x[:, :2], p, b), x[:, 2:]]), "first-pair-only"),
        (lambda x, p, b: right(x, range(len(x)), b), "positions-ignored"),
        (lambda x, p, b: right(x, p, 10000), "base-ignored"),
        (lambda x, p, b: right(x, -p, b).astype("f4").tolist(), "clockwise"),
        (lambda x, p, b: None, "no-return"),
        (lambda x, p, b: (right(x, p, b), p.sort())[0], "changes-input"),
    ],
)
def test_independently_written_mistakes_are_named(answer, mistake):
    verdict = judge("rope", answer)
    assert (verdict.status, verdict.mistake) == ("failed", mistake)


def in_a_thread(x, positions, base):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(posenc_lib.rope, x, positions, base=base).result()


def unwatched(x, positions, base):
    profiler = sys.getprofile()
    sys.setprofile(None)
    result = posenc_lib.rope(x, positions, base=base)
    sys.setprofile(profiler)
    return result


def unwatched_thread(x, positions, base):
    threading.setprofile(None)
    return in_a_thread(x, positions, base)


alias = functools.partial(posenc_lib.rope, layout="interleaved")


@pytest.mark.parametrize(
    "answer",
    [
        lambda x, p, b: alias(x, p, base=b),
        lambda x, p, b: posenc_lib.complex.rope(x.view(complex), p, base=b).view(float),
        find_exercise("rope").solution,
        in_a_thread,
        unwatched,
        unwatched_thread,
        posenc_lib.rope,
        alias,
    ],
)
def test_handing_the_job_to_the_library_is_refused(answer):
    assert judge("rope", answer).mistake == "uses-library"


def test_an_allowed_helper_and_an_unused_import_are_fine():
    def answer(x, positions, base):
        import posenc_lib.complex

        angles = np.outer(positions, posenc_lib.frequencies(x.shape[1], base=base))
        return (x.view(complex) * np.exp(1j * angles)).view(float)

    assert judge("rope", answer).status == "passed"


def test_an_honest_thread_is_fine():
    def answer(*arguments):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(right, *arguments).result()

    assert judge("rope", answer).status == "passed"


def test_an_exception_shows_the_learners_line_and_none_of_ours():
    def answer(x, positions, base):
        print("shape", x.shape)
        return np.stack([x, positions])

    message = judge("rope", answer).message
    assert "return np.stack([x, positions])" in message and "ValueError" in message
    assert "shape (1, 2)" in message
    assert "autograder" not in message and ".py" not in message


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda x, p, b: right(x, p, b).T, "shape (1, 2), but it is an array of shape (2, 1)"),
        (lambda x, p, b: x * np.nan, "NaN"),
        (lambda x, p, b: (row for row in x), "a generator"),
        (lambda x, p, b: right(x, p, b) + (len(x) > 1), "positions = ["),
        (np.zeros(3), "should be a function"),
    ],
)
def test_other_failures_are_explained(answer, said):
    verdict = judge("rope", answer)
    assert verdict.mistake is None and said in verdict.message


def test_one_matching_array_is_not_enough_to_name_a_mistake():
    def answer(x, positions, base):
        return right(x, -positions, base) if len(x) == 3 else right(x, positions, base)[:, 99]

    assert judge("rope", answer).mistake is None


def test_an_answer_that_reuses_its_output_buffer_passes():
    buffer = np.empty(1000)

    def answer(x, positions, base):
        buffer[: x.size] = right(x, positions, base).ravel()
        return buffer[: x.size].reshape(x.shape)

    with np.errstate(all="raise"):
        assert judge("rope", answer).status == "passed"


def test_check_returns_none_or_raises_without_a_traceback(capsys):
    assert check("rope", right) is None
    assert "Passed" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="clockwise") as raised:
        check("rope", lambda x, p, b: right(x, -p, b))
    assert raised.value._render_traceback_()[0] == "Not yet (clockwise): RoPE"
    with pytest.raises(AssertionError, match="Not attempted"):
        check("rope", ...)


def test_hidden_inputs_follow_the_seed(monkeypatch):
    def inputs_with(seed):
        seen = []
        monkeypatch.setenv("POSENC_SEED", seed)
        check("rope", lambda x, p, b: (seen.append(p.tolist()), right(x, p, b))[1], hidden=True)
        return seen

    assert inputs_with("1") == inputs_with("1") != inputs_with("2")


def test_hints_come_one_at_a_time(capsys):
    shown = []
    for _ in range(4):
        hint("rope")
        shown.append(capsys.readouterr().out.count("Hint "))
    assert shown == [1, 2, 3, 3]


def test_an_unknown_id_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'rope'"):
        judge("ropes", right)


def test_text_in_a_card_stays_text():
    assert code_spans("`<b>` & <i>") == "<code>&lt;b&gt;</code> &amp; &lt;i&gt;"


def test_the_drawing_shows_expected_yours_and_the_difference():
    expected, yours = judge("rope", lambda x, p, b: right(x, -p, b)).arrays
    images = [ax.images[0].get_array() for ax in plots.difference(expected, yours).axes[:3]]
    np.testing.assert_allclose(images, [expected, yours, yours - expected])
