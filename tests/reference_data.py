"""Reads the reference cases from POSENC_REFERENCE, by default the project's own copy."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

FOLDER = Path(os.environ.get("POSENC_REFERENCE") or Path(__file__).parent / "reference")


def load(filename):
    return json.loads((FOLDER / filename).read_text(encoding="utf-8"))


def cases(filename):
    """Parametrise a test's `case` with every case of the file, under the reference marker."""
    found = load(filename)["cases"]
    assert found, f"{filename} holds no cases"
    return pytest.mark.parametrize(
        "case", [pytest.param(case, id=case["name"], marks=pytest.mark.reference) for case in found]
    )


def array(value):
    if value is None:
        return None
    if isinstance(value, dict):
        result = np.array(value["re"], dtype=float).astype(complex)
        result.imag = np.array(value["im"], dtype=float)
        return result
    result = np.array(value)
    return result if result.dtype.kind in "bi" else np.array(value, dtype=float)


def arrays(named):
    return {name: array(value) for name, value in (named or {}).items()}


def assert_matches(case, **results):
    for name, expected in arrays(case["expected"]).items():
        assert np.shape(results[name]) == expected.shape
        np.testing.assert_allclose(results[name], expected, equal_nan=True, **case["tolerance"])
