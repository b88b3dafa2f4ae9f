"""The paper's storyline model (equation 5): a BiLSTM over the keywords, and an LSTM that attends to them.

The source has one word for each sentence, and the decoder writes a break between sentences. The paper leaves its
alignment function open. Here it is a dot product in which each source token also carries its `Standing`.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import torch
from torch import nn
from transformers import GenerationMixin, PreTrainedModel
from transformers.modeling_outputs import Seq2SeqLMOutput
from transformers.utils import ModelOutput

from .generate import StoryGenerationMixin
from .lstm_prompts import BREAK, JOIN, OPEN_SLOT, PAD, SPECIAL_TOKENS, STORYLINE_FORMAT
from .recurrent import BiLSTM, LockedDropout, LSTMCache, LSTMConfig, run_lstm

_PAD, _BREAK, _JOIN = map(SPECIAL_TOKENS.index, (PAD, BREAK, JOIN))


class Standing(IntEnum):
    """Of a source token, at one step of the decoder."""

    EARLIER_SENTENCE = 0
    THIS_SENTENCE = 1
    NEXT_SENTENCE = 2
    LATER_SENTENCE = 3
    WRITTEN = 4  # in this sentence
    DUE = 5  # the first of this sentence's that is not written


class StorylineLSTMConfig(LSTMConfig):
    model_type = "storyline_lstm"

    num_hidden_layers: int = 2
    story_format: str = STORYLINE_FORMAT
    tie_word_embeddings: bool = True
    is_encoder_decoder: bool = True
    decoder_start_token_id: int = 1


@dataclass
class EncodedStoryline(ModelOutput):
    last_hidden_state: torch.Tensor  # [batch, source, embedding]
    tokens: Any = None  # [batch, source], with the pad token for padding
    slots: torch.Tensor | None = None  # [batch, source], the sentence that each token is for


class StorylineEncoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: StorylineLSTMConfig) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        self.bilstm = BiLSTM(config.embedding_size, config.embedding_size // 2)
        self.dropout = LockedDropout(config.dropout)
        self.starts_word = nn.Buffer(torch.ones(config.vocab_size, dtype=torch.bool))

    def forward(
        self, input_ids: torch.Tensor, attention_mask: torch.Tensor | None = None, **kwargs: object
    ) -> EncodedStoryline:
        mask = input_ids.ne(_PAD) if attention_mask is None else attention_mask.bool()
        tokens = input_ids.masked_fill(~mask, _PAD)
        starts_slot = self.starts_word[tokens] & (tokens.roll(1, 1) != _JOIN)
        states = self.bilstm(self.dropout(self.embed_tokens(tokens)), mask)
        return EncodedStoryline(states, tokens, starts_slot.cumsum(1) - 1)


class StorylineLSTM(StoryGenerationMixin, PreTrainedModel, GenerationMixin):
    config_class = StorylineLSTMConfig
    _tied_weights_keys = dict.fromkeys(("lm_head.weight", "encoder.embed_tokens.weight"), "embed_tokens.weight")

    def __init__(self, config: StorylineLSTMConfig) -> None:
        super().__init__(config)
        width, hidden = config.embedding_size, config.hidden_size
        if width % 2 or config.num_hidden_layers < 2:
            raise ValueError("The storyline model needs an even embedding_size, and at least 2 hidden layers.")
        self.embed_tokens = nn.Embedding(config.vocab_size, width)
        self.encoder = StorylineEncoder(config)
        self.summary = nn.Linear(width, width)
        self.query = nn.Linear(hidden, width)
        self.embed_standings = nn.Embedding(len(Standing), width)
        input_sizes = [width, hidden + width] + [hidden] * (config.num_hidden_layers - 2)
        self.layers = nn.ModuleList(nn.LSTM(size, hidden, batch_first=True) for size in input_sizes)
        self.projection = nn.Linear(hidden + width, width)
        self.copy_strength = nn.Linear(hidden + width, 1)
        self.lm_head = nn.Linear(width, config.vocab_size, bias=False)
        self.dropout = LockedDropout(config.dropout)
        self.lower_case = nn.Buffer(torch.arange(config.vocab_size))
        self.post_init()

    def describe_tokens(self, tokenizer: Any) -> None:
        """Note, for a new model, which tokens begin a word and which differ only in case."""
        texts = tokenizer.convert_ids_to_tokens(range(self.config.vocab_size))
        ids, space = tokenizer.get_vocab(), tokenizer.tokenize("a")[0][0]
        self.lower_case.copy_(torch.tensor([ids.get(text[0] + text[1:].lower(), ids[text]) for text in texts]))
        self.encoder.starts_word.copy_(torch.tensor([text[0] == space or text == OPEN_SLOT for text in texts]))

    def _standings(self, ids: torch.Tensor, real: torch.Tensor, source: Any, cache: LSTMCache) -> torch.Tensor:
        """[batch, steps, source]"""
        sentence = ((ids == _BREAK) & real).cumsum(1) + cache.tensors.get("sentence", 0)
        ahead = source.slots[:, None] - sentence[..., None]
        same = (self.lower_case[ids][..., None] == self.lower_case[source.tokens][:, None]) & real[..., None]
        written = (same & (ahead == 0)).cumsum(1) + cache.tensors.get("written", 0)
        cache.tensors |= {"sentence": sentence[:, -1:], "written": written[:, -1:]}
        waiting = (ahead == 0) & (written == 0) & (source.tokens >= len(SPECIAL_TOKENS))[:, None]
        standings = (ahead.clamp(-1, 2) + 1).masked_fill((ahead == 0) & (written > 0), Standing.WRITTEN)
        return standings.masked_fill(waiting & (waiting.cumsum(2) == 1), Standing.DUE)

    def _attend(self, states: torch.Tensor, source: Any, standings: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Equations 5c and 5d: the context, and the weights."""
        query, vectors = self.query(states), self.embed_standings.weight
        scores = query @ source.last_hidden_state.mT + (query @ vectors.T).gather(2, standings)
        weights = scores.masked_fill((source.tokens == _PAD)[:, None], -torch.inf).softmax(-1)
        by_standing = weights.new_zeros(*weights.shape[:2], len(Standing)).scatter_add(2, standings, weights)
        return weights @ source.last_hidden_state + by_standing @ vectors, weights

    def forward(
        self,
        input_ids: torch.Tensor | None = None,
        attention_mask: torch.Tensor | None = None,
        decoder_input_ids: torch.Tensor | None = None,
        decoder_attention_mask: torch.Tensor | None = None,
        encoder_outputs: EncodedStoryline | None = None,
        cache: LSTMCache | None = None,
        labels: torch.Tensor | None = None,
        use_cache: bool = True,
        logits_to_keep: int | torch.Tensor = 0,
        **kwargs: object,
    ) -> Seq2SeqLMOutput:
        source = self.encoder(input_ids, attention_mask) if encoder_outputs is None else encoder_outputs
        ids = self.prepare_decoder_input_ids_from_labels(labels) if decoder_input_ids is None else decoder_input_ids
        cache = LSTMCache.continuing(cache)
        real = torch.ones_like(ids) if decoder_attention_mask is None else decoder_attention_mask[:, -ids.shape[1] :]
        standings = self._standings(ids, real.bool(), source, cache)

        in_source = (source.tokens != _PAD)[..., None]
        mean = (source.last_hidden_state * in_source).sum(1, keepdim=True) / in_source.sum(1, keepdim=True)
        inputs = self.dropout(self.embed_tokens(ids) + self.summary(mean))
        for index, lstm in enumerate(self.layers):
            outputs, state = run_lstm(lstm, inputs, real, cache.state(index))
            cache.set_state(index, state)
            if index == 0:  # its state asks, and the next layer reads the answer, so that each is one fused call
                states = self.dropout(outputs)
                context, weights = self._attend(outputs, source, standings)
                inputs = torch.cat([states, context], dim=-1)
            else:
                inputs = states = self.dropout(outputs) + states
        cache.length += ids.shape[1]

        kept = slice(-logits_to_keep, None) if isinstance(logits_to_keep, int) else logits_to_keep
        states = torch.cat([states, context], dim=-1)[:, kept]
        # The output layer is the embeddings, so the attended tokens' own embeddings point straight at them.
        attended = weights[:, kept] @ self.embed_tokens(source.tokens)
        logits = self.lm_head(self.projection(states) + self.copy_strength(states) * attended)
        loss = None if labels is None else nn.functional.cross_entropy(logits.float().mT, labels)
        return Seq2SeqLMOutput(loss=loss, logits=logits, cache=cache if use_cache else None)

    def prepare_decoder_input_ids_from_labels(self, labels: torch.Tensor | None) -> torch.Tensor:
        if labels is None:
            raise ValueError("Give `decoder_input_ids` or `labels`.")
        shifted = nn.functional.pad(labels[:, :-1], (1, 0), value=self.config.decoder_start_token_id)
        return shifted.masked_fill(shifted < 0, _PAD)
