import re
from pathlib import Path

from posenc_lib import complex as cx

PAGE = (Path(__file__).parents[2] / "docs" / "complex.md").read_text(encoding="utf-8")


def test_the_examples_run():
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_every_public_name_is_on_the_page():
    assert [name for name in cx.__all__ if f"`{name}" not in PAGE] == []
