"""The package as it is installed, away from the checkout."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from autograder.exercises import NOTEBOOKS
from benchmarks.synthetic import solved, submit
from tests.grading.tools import FINDS_NO_ANSWERS, ROPE, attempt, rows
from tests.needs import require

ROOT = Path(__file__).parent.parent


def test_the_conda_environment_has_the_same_bounds():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = {*project["project"]["dependencies"], *project["dependency-groups"]["dev"]}
    text = (ROOT / "environment.yml").read_text().replace("matplotlib-base", "matplotlib")
    text = text.replace("jupyter_server", "jupyter-server")
    assert set(re.findall(r"^  - (\S+>=\S+)", text, re.MULTILINE)) == wanted | {"python>=3.11"}


@pytest.mark.long
@pytest.mark.package
def test_an_installed_wheel_has_the_notebooks_and_grades(tmp_path, bubblewrap):
    require(shutil.which("uv"), "needs uv on PATH")

    def run(*command):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    run("uv", "build", "--out-dir", "dist", ROOT)  # the wheel is built from the source archive
    run("uv", "venv", "--python", sys.executable, "env")
    run("uv", "pip", "install", "--python", "env", *(tmp_path / "dist").glob("*.whl"))
    scripts = tmp_path / "env" / "bin"
    where = run(scripts / "python", "-c", "import posenc_lib; print(posenc_lib.__path__[0])")
    assert Path(where.strip(), "py.typed").is_file() and Path(where).is_relative_to(tmp_path)

    run(scripts / "posenc", "lab", "--solutions", "--show-config")
    assert {path.stem for path in tmp_path.glob("posenc-work/*.ipynb")} > set(NOTEBOOKS)
    assert "5 of 5" in run(scripts / "posenc", "check", f"posenc-work/solutions/{ROPE}.ipynb")
    run(scripts / "posenc", "init", "course")
    submit(tmp_path / "course", "ada", ROPE, solved(ROPE))
    submit(tmp_path / "course", "looks", ROPE, attempt(FINDS_NO_ANSWERS))
    run(scripts / "posenc", "grade", "course")
    assert [row["score"] for row in rows(tmp_path / "course").values()] == ["11", "11"]
