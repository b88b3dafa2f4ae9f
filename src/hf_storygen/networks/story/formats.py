"""Which prompt a model was trained on, and the settings that go with it."""

from typing import Any

from .lstm_prompts import PlainPrompt, StorylinePrompt, ValencePrompt
from .prompts import CuedPrompt, Prompt
from .sampling import Settings

_PROMPTS = {prompt.story_format: prompt for prompt in (CuedPrompt, PlainPrompt, ValencePrompt, StorylinePrompt)}


def _prompt_class(model: Any) -> type[Prompt]:
    """A whole model names its format in its config, and an adapter in the one free field that peft keeps."""
    adapters = [config.auto_mapping or {} for config in getattr(model, "peft_config", {}).values()]
    formats = [*(each.get("story_format") for each in adapters), getattr(model.config, "story_format", None)]
    return next((_PROMPTS[name] for name in formats if name in _PROMPTS), Prompt)


def prompt_for(model: Any, tokenizer: Any) -> Prompt:
    return _prompt_class(model)(tokenizer)


def settings_for(model: Any, **given: Any) -> Settings:
    return Settings(**{**_prompt_class(model).settings, **given})
