import re

import huggingface_hub
import pytest
from huggingface_hub import constants
from stand_in_hub import TOKEN


@pytest.fixture
def logged_in(hub, monkeypatch, tmp_path):
    """This process talks to the stand-in Hub, with a token that may write."""
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    settings = {"ENDPOINT": hub.address, "HF_HUB_DISABLE_XET": True, "HF_TOKEN_PATH": str(tmp_path / "no-token")}
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    yield hub
    huggingface_hub.close_session()


@pytest.fixture
def examples():
    return lambda card: re.findall(r"```python\n(.*?)```", card, re.DOTALL)
