"""The networks, made known to transformers' Auto classes."""

from typing import Any

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from .plot.chain import WordChain
from .plot.plot_model import PlotModel
from .plot.skipping import SkippingRNN
from .plot.succession import SuccessionModel
from .plot.tokenizer import EventTokenizer
from .story.story_lstm import StoryLSTM
from .story.storyline_lstm import StorylineLSTM
from .story.valence_bilstm import ValenceBiLSTM

AUTO_CLASSES: dict[Any, Any] = {
    StoryLSTM: AutoModelForCausalLM,
    StorylineLSTM: AutoModelForSeq2SeqLM,
    ValenceBiLSTM: AutoModelForSequenceClassification,
    **dict.fromkeys([PlotModel, WordChain, SuccessionModel, SkippingRNN], AutoModel),
}

for _network, _auto_class in AUTO_CLASSES.items():
    AutoConfig.register(_network.config_class.model_type, _network.config_class)
    _auto_class.register(_network.config_class, _network)
    if _auto_class is AutoModel:
        AutoTokenizer.register(_network.config_class, EventTokenizer)
