import warnings

import pytest


@pytest.fixture(autouse=True)
def no_numpy_warnings():
    """Fully masked rows are NaN on purpose, and must get there quietly."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield
