import subprocess
import sys
from pathlib import Path

import pytest

import posenc_lib


def packages_loaded_by(code):
    """In a new interpreter, since this one has imported everything."""
    script = f"import sys; {code}; print(*sys.modules)"
    output = subprocess.check_output(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True
    )
    return {module.partition(".")[0] for module in output.split()}


@pytest.mark.parametrize("package", ["posenc_lib", "autograder"])
def test_importing_loads_nothing_heavy(package):
    loaded = packages_loaded_by(f"import {package}")
    assert package in loaded
    assert not loaded & {"matplotlib", "nbgrader", "autograd"}


def test_plots_load_on_first_use_and_the_library_knows_nothing_of_grading():
    loaded = packages_loaded_by("import posenc_lib; posenc_lib.plots.figure")
    assert "matplotlib" in loaded and "autograder" not in loaded


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="rotate"):
        _ = posenc_lib.rotate
