import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from autograder.checks.outcome import Outcome, Raised
from autograder.sandbox import wire

dtypes = st.sampled_from(["?", "i8", "u1", "f2", "f4", ">f8", "c8"])
leaves = st.one_of(
    st.none(),
    st.just(...),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(),
    arrays(dtypes, array_shapes(min_dims=0, min_side=0)),
)
plain_data = st.recursive(
    leaves,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


@given(plain_data)
def test_an_outcome_survives_the_trip(value):
    stream = io.BytesIO()
    outcome = Outcome(value, True, Raised(["ValueError"], "no", "line 1"), [0], ["f"], "hello")
    wire.send(stream, outcome)
    with np.printoptions(precision=20):
        assert repr(wire.receive(io.BytesIO(stream.getvalue()))) == repr(outcome)


@pytest.mark.parametrize(
    "line",
    [
        b"\x80\x04K\x01.",
        b'["array", "|O", [1], "AAAAAAAAAAA="]',
        b'["array", "<f8", [1000000000000], ""]',
        b'["Outcome", null, true, "not an exception"]',
        b'["Raised", ["list", 1], "text"]',
        b'["Raised", ["list"], "of no kind"]',
        b'["Raised", ["list", "ValueError"], "' + b"long" * 9999 + b'"]',
        b'["Path", "."]',
        b'{"a": 1}',
        b'["list",' * 100_000,
    ],
    ids=range(10),
)
def test_anything_else_is_refused(line):
    with pytest.raises(ValueError):
        wire.receive(io.BytesIO(line))
