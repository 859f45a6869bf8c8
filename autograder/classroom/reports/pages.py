"""The templates. Everything put into an HTML page is escaped unless it is marked as safe."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from autograder.checks.cards import code_spans

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


def points(value: float) -> str:
    return f"{round(value, 2):g}"


_environment.filters.update(points=points, prose=lambda text: Markup(code_spans(text)))


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(**values)
