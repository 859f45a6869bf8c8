import sys
from .errors import PosencError


def main() -> int:
    from .authoring.build import build, stale_sources

    args = sys.argv[2:]
    try:
        if "--check" in args:
            stale = stale_sources([a for a in args if a != "--check"])
            print(stale)
            return int(bool(stale))
        build(args)
    except PosencError as error:
        print(error)
        return 1
    return 0
