"""Which prompt a model was trained on."""

from typing import Any

from .lstm_prompts import PlainPrompt, StorylinePrompt, ValencePrompt
from .prompts import CuedPrompt, Prompt

_PROMPTS = {prompt.story_format: prompt for prompt in (CuedPrompt, PlainPrompt, ValencePrompt, StorylinePrompt)}


def prompt_for(model: Any, tokenizer: Any) -> Prompt:
    """A whole model names its format in its config, and an adapter in the one free field that peft keeps."""
    adapters = [config.auto_mapping or {} for config in getattr(model, "peft_config", {}).values()]
    formats = [*(each.get("story_format") for each in adapters), getattr(model.config, "story_format", None)]
    return next((_PROMPTS[name] for name in formats if name in _PROMPTS), Prompt)(tokenizer)
