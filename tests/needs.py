"""Tests that need more than the default install skip for users, and fail in CI."""

import os

import pytest


def require(available, reason):
    if available:
        return
    if os.environ.get("POSENC_TEST_ALL"):
        pytest.fail(f"POSENC_TEST_ALL is set, but: {reason}")
    pytest.skip(reason)
