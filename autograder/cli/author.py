"""`posenc build`."""

from argparse import Namespace

from .common import AddCommand


def declare(command: AddCommand) -> None:
    add = command(build, "for authors: generate the notebooks from solutions/src")
    add("names", metavar="NOTEBOOK", nargs="*", help="rebuild these (default: the stale ones)")
    add("--check", action="store_true", help="write nothing, and fail if any is stale")


def build(options: Namespace) -> int:
    """Run solutions/src/NAME.py, and write solutions/NAME.ipynb and notebooks/NAME.ipynb."""
    from autograder.authoring.build import build, stale_sources

    if not options.check:
        build(options.names)
        return 0
    stale = [source.stem for source in stale_sources(options.names)]
    print(f"Stale, so run `posenc build`: {', '.join(stale)}" if stale else "All up to date.")
    return int(bool(stale))
