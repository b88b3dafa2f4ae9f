"""One of the paper's networks to train in full: a new one with its own tokenizer, or the recipe's base."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from ..errors import InputError
from ..generation.writer import load_writer
from ..loading import load_config, load_model
from ..models.auto import AUTO_CLASSES
from ..models.story.recurrent import LSTMConfig
from ..models.story.storyline_lstm import StorylineLSTM
from .recipe import NetworkRecipe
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
    sizes = recipe.model_dump(include={"embedding_size", "hidden_size", "num_hidden_layers"})
    if recipe.embeddings:
        donor, tokenizer = load_writer(recipe.embeddings, dtype=torch.float32)
        if not isinstance(donor.config, LSTMConfig):
            raise InputError(f"{recipe.embeddings} is not an LSTM writer. Take `embeddings` from one, or from none.")
        sizes["embedding_size"] = donor.config.embedding_size
    else:
        tokenizer = train_tokenizer(stories, recipe.vocab_size)
    model = network(network.config_class(vocab_size=len(tokenizer), **sizes, **options))
    if recipe.embeddings:
        model.embed_tokens.load_state_dict(donor.embed_tokens.state_dict())
    if isinstance(model, StorylineLSTM):
        model.describe_tokens(tokenizer)
    return model, tokenizer


def save_network(model: Any, tokenizer: Any, folder: Path) -> None:
    """Stored in half precision. The config still names float32, so that is what `from_pretrained` gives."""
    tied = model.all_tied_weights_keys
    tensors = {name: tensor.detach() for name, tensor in model.state_dict().items() if name not in tied}
    halved = {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()}
    model.save_pretrained(folder, state_dict=halved)
    tokenizer.save_pretrained(folder)
