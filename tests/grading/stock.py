"""Runs nbgrader's real command line, each time in a new process."""

import multiprocessing
import os
import sys

# Importing nbgrader takes seconds, so where it can be, that is done once and then forked.
_can_fork = "forkserver" in multiprocessing.get_all_start_methods()
_processes = multiprocessing.get_context("forkserver" if _can_fork else "spawn")
if _can_fork:
    _processes.set_forkserver_preload(["nbgrader.apps.nbgraderapp"])


def nbgrader(folder, *arguments):
    log = folder.parent / "nbgrader.log"
    process = _processes.Process(target=_run, args=(folder, arguments, dict(os.environ), log))
    process.start()
    process.join(timeout=900)
    process.kill()
    assert process.exitcode == 0, log.read_text(encoding="utf-8", errors="replace")


def _run(folder, arguments, environment, log):
    from nbgrader.apps.nbgraderapp import main

    with open(log, "wb") as file:
        os.dup2(file.fileno(), 2)
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv = ["nbgrader", *arguments]
    main()
