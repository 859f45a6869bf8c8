"""Tests that need more than the default install skip for users, and fail in CI."""

import os

import pytest

RUNS_ALL = bool(os.environ.get("POSENC_TEST_ALL"))


def require(available, reason):
    if available:
        return
    if RUNS_ALL:
        pytest.fail(f"POSENC_TEST_ALL is set, but: {reason}")
    pytest.skip(reason)
