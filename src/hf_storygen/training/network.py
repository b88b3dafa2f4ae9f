"""One of the paper's networks to train in full: a new one with its own tokenizer, or the recipe's base."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from ..generation.writer import load_writer
from ..loading import load_config, load_model
from ..models import AUTO_CLASSES
from ..networks.story.story_lstm import StoryLSTM
from ..networks.story.storyline_lstm import StorylineLSTM
from ..networks.story.valence_bilstm import ValenceBiLSTM, ValenceBiLSTMConfig
from .recipe import BiLstmRecipe, NetworkRecipe
from .tokenizer import train_tokenizer


def load_network(
    network: Any, recipe: NetworkRecipe, stories: Sequence[Sequence[str]], **options: Any
) -> tuple[Any, Any]:
    torch.manual_seed(recipe.seed)
    options["dropout"] = recipe.dropout
    if recipe.base:
        if not isinstance(config := load_config(recipe.base), network.config_class):
            raise InputError(
                f"{recipe.base} is a {config.model_type} model, and this recipe trains a "
                f"{network.config_class.model_type}. Start from one of those, or from none."
            )
        return load_model(AUTO_CLASSES[network], recipe.base, dtype=torch.float32, **options)
    if isinstance(recipe, BiLstmRecipe) and recipe.language_model:
        return _pretrained_classifier(recipe.language_model, options)
    tokenizer = train_tokenizer(stories, recipe.vocab_size)
    sizes = recipe.model_dump(include={"embedding_size", "hidden_size", "num_hidden_layers"})
    model = network(network.config_class(vocab_size=len(tokenizer), **sizes, **options))
    if isinstance(model, StorylineLSTM):
        model.describe_tokens(tokenizer)
    return model, tokenizer


def _pretrained_classifier(language_model: str, options: dict[str, Any]) -> tuple[Any, Any]:
    donor, tokenizer = load_writer(language_model, dtype=torch.float32)
    if not isinstance(donor, StoryLSTM):
        raise InputError(f"{language_model} is not an LSTM language model. Name one such as story-lstm, or none.")
    sizes = {name: getattr(donor.config, name) for name in ("vocab_size", "embedding_size", "hidden_size")}
    model = ValenceBiLSTM(ValenceBiLSTMConfig(**sizes, **options))
    model.embed_tokens.load_state_dict(donor.embed_tokens.state_dict())
    for direction in model.bilstm.children():
        direction.load_state_dict(donor.layers[0].state_dict())
    return model, tokenizer


def save_network(model: Any, tokenizer: Any, folder: Path) -> None:
    """Stored in half precision. The config still names float32, so that is what `from_pretrained` gives."""
    tied = model.all_tied_weights_keys
    tensors = {name: tensor.detach() for name, tensor in model.state_dict().items() if name not in tied}
    halved = {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()}
    model.save_pretrained(folder, state_dict=halved)
    tokenizer.save_pretrained(folder)
