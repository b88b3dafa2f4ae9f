"""Loading a language model as a story writer."""

from functools import cache
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM

from ..bundled import DEFAULT_WRITER
from ..errors import InputError
from ..hardware import best_device
from ..loading import load_model, read_settings
from ..models import push_to_hub
from ..networks.story.generate import StoryGenerationMixin


@cache
def _with_controls(model_class: type) -> type:
    members = {"__module__": model_class.__module__, "push_to_hub": push_to_hub}
    # The name stays, since `save_pretrained` records it as the architecture.
    return type(model_class.__name__, (StoryGenerationMixin, model_class), members)


def load_writer(name: str | Path = DEFAULT_WRITER, **options: Any) -> tuple[Any, Any]:
    """Any causal LM, with a `generate` that takes story controls, and its tokenizer."""
    settings = read_settings(name, **options)
    if settings.get("task", "writer") != "writer":
        raise InputError(f"{name} is a {settings['task']} model, not a writer. Try {DEFAULT_WRITER}.")
    model, tokenizer = load_model(AutoModelForCausalLM, name, **options)
    if hasattr(model.config, "is_decoder") and not model.config.is_decoder and hasattr(model.config, "type_vocab_size"):
        raise InputError(f"{name} is an encoder, and cannot write. Choose a causal language model.")
    if "story_format" in settings:
        model.config.story_format = settings["story_format"]
    if not isinstance(model, StoryGenerationMixin):
        model.__class__ = _with_controls(model.__class__)
    return model.to(best_device()), tokenizer
