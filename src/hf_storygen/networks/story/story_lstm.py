"""The paper's language model. Equation 4's valence embeddings are the rows of three tokens that it only ever reads."""

import torch
from torch import nn
from transformers import GenerationMixin, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutputWithPast

from .generate import StoryGenerationMixin
from .lstm_prompts import PLAIN_FORMAT
from .recurrent import LockedDropout, LSTMCache, LSTMConfig, run_lstm


class StoryLSTMConfig(LSTMConfig):
    model_type = "story_lstm"

    num_hidden_layers: int = 2
    story_format: str = PLAIN_FORMAT
    tie_word_embeddings: bool = True


class StoryLSTM(StoryGenerationMixin, PreTrainedModel, GenerationMixin):
    config_class = StoryLSTMConfig
    _tied_weights_keys = {"lm_head.weight": "embed_tokens.weight"}  # noqa: RUF012

    def __init__(self, config: StoryLSTMConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        input_sizes = [config.embedding_size] + [config.hidden_size] * (config.num_hidden_layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(size, config.hidden_size, batch_first=True) for size in input_sizes)
        self.projection = nn.Linear(config.hidden_size, config.embedding_size)
        self.lm_head = nn.Linear(config.embedding_size, config.vocab_size, bias=False)
        self.dropout = LockedDropout(config.dropout)
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        cache: LSTMCache | None = None,
        labels: torch.Tensor | None = None,
        use_cache: bool = True,
        logits_to_keep: int | torch.Tensor = 0,
        **kwargs: object,
    ) -> CausalLMOutputWithPast:
        cache = LSTMCache.continuing(cache)
        mask = None if attention_mask is None else attention_mask[:, -input_ids.shape[1] :]
        states = self.dropout(self.embed_tokens(input_ids))
        for index, lstm in enumerate(self.layers):
            outputs, state = run_lstm(lstm, states, mask, cache.state(index))
            cache.set_state(index, state)
            states = self.dropout(outputs) + states if index else self.dropout(outputs)
        cache.length += input_ids.shape[1]
        kept = slice(-logits_to_keep, None) if isinstance(logits_to_keep, int) else logits_to_keep
        logits = self.lm_head(self.projection(states[:, kept].contiguous()))  # an LSTM leaves it time-major
        loss = None if labels is None else nn.functional.cross_entropy(logits[:, :-1].float().mT, labels[:, 1:])
        return CausalLMOutputWithPast(loss=loss, logits=logits, cache=cache if use_cache else None)
