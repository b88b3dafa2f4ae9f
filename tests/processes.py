import os
import subprocess
import sys

# Run first in a new process, these make it one where only transformers and torch are installed, or peft too.
WITHOUT_THE_PACKAGE = (
    "import sys; sys.modules.update(dict.fromkeys(['hf_storygen', 'datasets', 'sentencex', 'spacy']))\n"
)
WITHOUT_PEFT_EITHER = WITHOUT_THE_PACKAGE + "sys.modules.update(dict.fromkeys(['peft', 'accelerate', 'pydantic']))\n"


def in_a_new_process(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    return subprocess.run(command, capture_output=True, text=True, env=environment, check=False, timeout=300)
