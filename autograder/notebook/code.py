"""What can be told about a cell's code without running it."""

import ast
import re
import symtable
import warnings
from functools import lru_cache
from threading import Lock

MAX_ANALYSED = 100_000  # characters; the grader itself parses no more of one cell
INSTALL = re.compile(
    r"^([ \t]*)(?:[%!][ \t]*(?:\S*python\S*[ \t]+-m[ \t]+|\{sys\.executable\}[ \t]+-m[ \t]+)?"
    r"(?:pip3?|uv|conda|mamba|micromamba)\b|(?:pip|conda)[ \t]+install\b)(?:.*\\\n)*.*$",
    re.MULTILINE,
)
BACKEND = re.compile(r"^([ \t]*)%(?:matplotlib|pylab)\b.*$", re.MULTILINE)
MAGIC = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
WORD = re.compile(r"[^\W\d]\w*")
BINDING = re.compile(r"^[ \t]*def[ \t]+(\w+)|^(\w+)[ \t]*=(?!=)", re.MULTILINE)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)

# The warnings filter is shared by all threads, and both parsing and judging change it.
WARNINGS_LOCK = Lock()


def normalised(source: str) -> str:
    """The text without the blank lines and trailing spaces that editors add and drop."""
    return "\n".join(filter(None, (line.rstrip() for line in source.splitlines())))


def runnable(source: str) -> str:
    """The cell without its installs, or its choice of a screen to draw on."""
    return BACKEND.sub(r"\1pass", INSTALL.sub(r"\1pass", source))


def parse(source: str) -> ast.Module | None:
    if len(source) > MAX_ANALYSED:
        return None
    try:
        with WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
        ast.unparse(tree)  # too deep a tree fails here, and not halfway through grading
        return tree
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def globals_of(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that a cell binds, and those that it or its functions read."""
    return _globals_of(source) if len(source) <= MAX_ANALYSED else _guess_globals(source)


@lru_cache(maxsize=512)
def _globals_of(source: str) -> tuple[frozenset[str], frozenset[str]]:
    try:
        with WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            top = symtable.symtable(source, "cell", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _guess_globals(source)
    bound = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    read, scopes = set(), [top]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        read |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return frozenset(bound), frozenset(read)


def _guess_globals(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """For a cell with magics or a syntax error."""
    bound = frozenset(function or name for function, name in BINDING.findall(source))
    return bound, frozenset(WORD.findall(source[:MAX_ANALYSED]))


def borrowed_names(source: str) -> set[str]:
    """The global names whose values a cell may take from other cells."""
    source = runnable(source)
    names = set(WORD.findall(" ".join(match[0] for match in MAGIC.finditer(source))))
    tree = parse(source) or parse(MAGIC.sub(r"\1pass", source))
    own: set[str] = set()
    for statement in tree.body if tree else []:
        bound, read = globals_of(ast.unparse(statement))
        if isinstance(statement, ast.For):
            read -= globals_of(ast.unparse(statement.target))[1]
            read |= globals_of(ast.unparse(statement.iter))[1]
        # A function reads its globals when it is called, and by then they may have been rebound.
        is_deferred = any(isinstance(n, ast.FunctionDef | ast.Lambda) for n in ast.walk(statement))
        names |= read if is_deferred else read - own
        if isinstance(statement, (ast.Assign, *DEFINITIONS)):
            own |= bound
    return names


def salvage(source: str, line: int) -> str:
    """What is worth running again of a cell that reached a limit at this line (0 if unknown)."""
    tree = parse(source) or parse(MAGIC.sub(r"\1pass", source))
    statements = tree.body if tree else []
    kept = [s for s in statements if (s.end_lineno or 0) < line or isinstance(s, DEFINITIONS)]
    return ast.unparse(ast.Module(kept, [])) if len(kept) < len(statements) else ""
