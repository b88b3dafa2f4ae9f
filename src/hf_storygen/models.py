"""The networks. Importing this makes them known to transformers' Auto classes."""

from typing import Any

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from .networks.plot.chain import WordChain
from .networks.plot.plot_model import PlotModel
from .networks.plot.skipping import SkippingRNN
from .networks.plot.succession import SuccessionModel
from .networks.plot.tokenizer import EventTokenizer
from .networks.story.story_lstm import StoryLSTM
from .networks.story.storyline_lstm import StorylineLSTM
from .networks.story.valence_bilstm import ValenceBiLSTM

AUTO_CLASSES: dict[Any, Any] = {
    StoryLSTM: AutoModelForCausalLM,
    StorylineLSTM: AutoModelForSeq2SeqLM,
    ValenceBiLSTM: AutoModelForSequenceClassification,
    **dict.fromkeys([PlotModel, WordChain, SuccessionModel, SkippingRNN], AutoModel),
}


def push_to_hub(model: Any, repo_id: str, *, tokenizer: Any = None, **options: Any) -> str:
    """In place of transformers' method, which would publish no tokenizer or card, and not privately."""
    from .publishing.push import push_loaded

    return push_loaded(model, tokenizer, repo_id, **options)


for _network, _auto_class in AUTO_CLASSES.items():
    AutoConfig.register(_network.config_class.model_type, _network.config_class)
    _auto_class.register(_network.config_class, _network)
    if _auto_class is AutoModel:
        AutoTokenizer.register(_network.config_class, EventTokenizer)
    # With these, `save_pretrained` puts the code beside the weights.
    _network.config_class.register_for_auto_class()
    _network.register_for_auto_class(_auto_class)
    _network.push_to_hub = push_to_hub
EventTokenizer.register_for_auto_class()
