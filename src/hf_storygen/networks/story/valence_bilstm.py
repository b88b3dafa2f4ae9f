"""The paper's ending-valence classifier (equations 1 to 3)."""

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput

from .recurrent import BiLSTM, LockedDropout, LSTMConfig


class ValenceBiLSTMConfig(LSTMConfig):
    model_type = "valence_bilstm"

    hidden_size: int = 192  # in each direction


class ValenceBiLSTM(PreTrainedModel):
    config_class = ValenceBiLSTMConfig

    def __init__(self, config: ValenceBiLSTMConfig) -> None:
        super().__init__(config)
        self.embed_tokens = nn.Embedding(config.vocab_size, config.embedding_size)
        self.bilstm = BiLSTM(config.embedding_size, config.hidden_size)
        self.classifier = nn.Linear(2 * config.hidden_size, config.num_labels)
        self.dropout = LockedDropout(config.dropout)
        self.post_init()

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        **kwargs: object,
    ) -> SequenceClassifierOutput:
        mask = input_ids != self.config.pad_token_id if attention_mask is None else attention_mask.bool()
        states = self.dropout(self.bilstm(self.dropout(self.embed_tokens(input_ids)), mask))
        logits = self.classifier(states.masked_fill(~mask[..., None], -torch.inf).max(1).values)
        loss = None if labels is None else nn.functional.cross_entropy(logits.float(), labels)
        return SequenceClassifierOutput(loss=loss, logits=logits)
