"""nbgrader preprocessors. A course's nbgrader_config.py refers to these by name."""

from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor
from nbgrader.utils import is_grade


class InsertStubs(ClearSolutions):
    """ClearSolutions, except that a cell may bring its own stub in its metadata.

    A value's stub must bind its name without raising, and a repair starts from faulty code.
    """

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Any:
        usual: dict[str, str] = self.code_stub  # type: ignore
        if stub := cell.metadata.pop("posenc_stub", None):
            self.code_stub = {**usual, resources["language"]: stub}
        try:
            return super().preprocess_cell(cell, resources, cell_index)
        finally:
            self.code_stub = usual


class ForgiveWarnings(NbGraderPreprocessor):
    """nbgrader gives 0 for anything on stderr, which a logger or a thread can put in a check."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Any:
        if is_grade(cell) and cell.cell_type == "code" and cell.source.startswith("check("):
            for output in cell.outputs:
                if output.output_type == "stream":
                    output.name = "stdout"
        return cell, resources
