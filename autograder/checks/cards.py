"""Cards: a verdict or a hint, as a learner sees it in a notebook."""

import os
import re
import sys
from html import escape

from .verdict import Verdict

SIGNS = {"passed": "✓", "failed": "✗", "not_attempted": "○", "hint": "→"}
COLORS = {"passed": "#009E73", "failed": "#D55E00", "not_attempted": "#888888", "hint": "#0072B2"}

# The card has said it all, so JupyterLab need not repeat it in the red box of the exception.
HIDE_ERROR_BOX = (
    "<style>.jp-OutputArea-child:has(.posenc-raises) ~ .jp-OutputArea-child"
    ':has([data-mime-type="application/vnd.jupyter.stderr"]) {display: none}</style>'
)


class CheckFailed(AssertionError):
    """Raised when an answer does not pass, which is how nbgrader knows to give 0."""

    def __init__(self, verdict: Verdict, text: str) -> None:
        super().__init__(text)
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return (self.verdict.headline if is_live() else str(self)).splitlines()


def code_spans(text: str) -> str:
    """Text as HTML, with `backticks` as code and nothing else interpreted."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)).replace("\n", "<br>")


def _in_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def is_live() -> bool:
    """Whether a person is watching. nbgrader's Validate shows exceptions and nothing else."""
    return _in_kernel() and "NBGRADER_EXECUTION" not in os.environ


def show_card(kind: str, title: str, text: str, evidence: str = "") -> None:
    plain = f"{SIGNS[kind]} {title}\n{text}\n\n{evidence}".strip()
    if not _in_kernel():
        print(plain)
        return
    from IPython.display import display

    raises = kind in ("failed", "not_attempted")
    block = f'<pre style="margin: .6em 0 0; background: none">{escape(evidence)}</pre>'
    html = (
        f'<div class="posenc-{kind} {"posenc-raises" * raises} tex2jax_ignore mathjax_ignore" '
        f'style="border-left: 4px solid {COLORS[kind]}; background: {COLORS[kind]}1a; '
        'padding: .5em .9em; margin: .2em 0; line-height: 1.5">'
        f"<b>{SIGNS[kind]} {escape(title)}</b><br>{code_spans(text)}{block * bool(evidence)}</div>"
    )
    display({"text/html": HIDE_ERROR_BOX * raises + html, "text/plain": plain}, raw=True)
