import re
from inspect import signature
from pathlib import Path

import pytest

import posenc_lib
from posenc_lib.models import tiny

PAGE = (Path(__file__).parents[2] / "docs" / "library.md").read_text(encoding="utf-8")


def test_the_examples_run():
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


@pytest.mark.parametrize("module", [posenc_lib, tiny])
def test_every_function_is_listed_with_its_parameters(module):
    for name in module.__all__:
        function = getattr(module, name)
        if callable(function) and name.islower():
            listed = re.search(rf"^\| `{name}\((.*?)\)`", PAGE, re.MULTILINE)
            assert listed, name
            names = [part.partition("=")[0] for part in listed[1].split(", ") if part != "*"]
            assert names == list(signature(function).parameters), name
