"""Starts JupyterLab in a learner's folder."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from autograder import course


def launch(folder: Path, options: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    defaults = {
        "ServerApp.root_dir": str(folder.resolve()),
        "LabApp.default_url": f"/lab/tree/{course.START_PAGE}.ipynb",
    }
    given = " ".join(options)
    arguments = [f"--{key}={value}" for key, value in defaults.items() if key not in given]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and not re.search("allow[-_]root", given):
        arguments.append("--allow-root")  # as in a container, where there is no other user
    os.chdir(folder)
    sys.argv = ["jupyter-lab", *arguments, *options]
    LabApp.launch_instance()
