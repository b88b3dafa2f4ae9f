import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    "page",
    ["README.md", *(f"docs/{name}.md" for name in ("writing", "corpora", "lstms", "evaluation", "plots", "events"))],
)
def test_the_python_examples_run(page, capsys):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    exec("\n".join(examples), {})
    assert len(capsys.readouterr().out.splitlines()) == "".join(examples).count("print(") > 0
