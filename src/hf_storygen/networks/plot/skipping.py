"""The Skipping RNN (Sigurdsson et al. 2016) over events: it reads only the events that it picks."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import CausalLMOutput

from .chain import EventConfig
from .drawing import draw, generator_for
from .events import SLOTS, PlotError, check_number

_SUMMARY_SAMPLES = 64
_STORIES_AT_A_TIME = 64


class SkippingRNNConfig(EventConfig):
    model_type = "skipping_rnn"

    hidden_size: int = 32
    summary_events: int = 3
    l2: float = 1e-5
    initializer_range: float = 0.1


def padded_stories(stories: Sequence[Sequence[Sequence[int]]]) -> dict[str, torch.Tensor]:
    ids = nn.utils.rnn.pad_sequence([torch.tensor(story) for story in stories], batch_first=True)
    return {"input_ids": ids, "lengths": torch.tensor(list(map(len, stories)))}


class SkippingRNN(PreTrainedModel):
    config_class = SkippingRNNConfig

    def __init__(self, config: SkippingRNNConfig) -> None:
        super().__init__(config)
        # Each is a linear map of an event's four one-hot words.
        self.read, self.match = (nn.Embedding(SLOTS * config.vocab_size, config.hidden_size) for _ in range(2))
        self.rnn = nn.LSTM(config.hidden_size, config.hidden_size)
        self.output = nn.Linear(config.hidden_size, config.hidden_size)
        self.post_init()

    def _features(self, table: nn.Module, events: torch.Tensor) -> torch.Tensor:
        return table(events + self.config.vocab_size * torch.arange(SLOTS, device=events.device)).sum(-2)

    def next_scores(self, picked: torch.Tensor, candidates: torch.Tensor) -> torch.Tensor:
        """[stories, candidates]: how well each follows the events picked so far. Both are [stories, any, 4]."""
        inputs = nn.functional.pad(self._features(self.read, picked), (0, 0, 1, 0))
        wanted = self.output(self.rnn(inputs.transpose(0, 1))[0][-1])
        return (self._features(self.match, candidates) @ wanted[..., None])[..., 0]

    def _best_subset(
        self, events: torch.Tensor, lengths: torch.Tensor, size: int, samples: int, generator: torch.Generator
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Subsets are drawn left to right from softmax times prior. Returns the best one's picks and log-probabilities.

        Those are taken among all the story's events. Among the later ones alone, any last pick is as good as another,
        and a story's final events win for want of rivals.
        """
        stories, places = len(events), torch.arange(events.shape[1], device=events.device)
        readings, features = self._features(self.read, events), self._features(self.match, events)
        following = (lengths[:, None] - 1 - places)[:, None]  # [stories, 1, events]
        inputs, state = readings.new_zeros(stories, samples, readings.shape[2]), None
        last = lengths.new_full([stories, samples], -1)
        picks: list[torch.Tensor] = []
        log_probs: list[torch.Tensor] = []
        for remaining in reversed(range(size)):
            outputs, state = self.rnn(inputs.flatten(0, 1)[None], state)
            scores = self.output(outputs[0]).view_as(inputs) @ features.transpose(1, 2)
            later = (places > last[..., None]) & (following >= 0)
            overall = scores.float().masked_fill(following < 0, -torch.inf).log_softmax(-1)
            softmax = overall.detach().masked_fill(~later, -torch.inf).log_softmax(-1)
            # A uniform prior over subsets weighs an event by the ways of picking the rest after it.
            prior = torch.lgamma(following + 1.0) - torch.lgamma(following - remaining + 1.0)
            weights = (softmax + prior.masked_fill(following < remaining, -torch.inf)).softmax(-1)
            last = draw(weights.flatten(0, 1), generator).view_as(last)
            picks.append(last)
            log_probs.append(overall.gather(2, last[..., None])[..., 0])
            inputs = readings.gather(1, last[..., None].expand_as(inputs))
        best = torch.arange(stories, device=events.device), torch.stack(log_probs).sum(0).argmax(1)
        return torch.stack(picks, 2)[best], torch.stack(log_probs, 2)[best]

    def forward(self, input_ids: torch.Tensor, lengths: torch.Tensor, **_: Any) -> CausalLMOutput:
        """The E-step, and the loss whose gradient is the M-step (equation 2). The logits are the picks' own."""
        generator = generator_for(int(torch.randint(2**62, [])) if self.training else 0, input_ids.device)
        log_probs = self._best_subset(input_ids, lengths, self.config.summary_events, 1, generator)[1]
        penalty = sum(weight.square().sum() for weight in self.parameters())
        return CausalLMOutput(loss=self.config.l2 * penalty - log_probs.mean(), logits=log_probs)

    @torch.no_grad()
    def summarise(
        self, stories: Sequence[Sequence[Sequence[int]]], k: int | None = None, seed: int = 0
    ) -> list[list[int]]:
        """For each story's event ids, the places of its `k` most telling events."""
        size = self.config.summary_events if k is None else k
        check_number("k", size, 1, 1000)
        if short := [len(story) for story in stories if len(story) < size]:
            raise PlotError(f"A story has {short[0]} events, too few for a summary of {size}. Ask for fewer.")
        generator, summaries = generator_for(seed, self.device), []
        for start in range(0, len(stories), _STORIES_AT_A_TIME):
            batch = [
                each.to(self.device) for each in padded_stories(stories[start : start + _STORIES_AT_A_TIME]).values()
            ]
            summaries += self._best_subset(batch[0], batch[1], size, _SUMMARY_SAMPLES, generator)[0].tolist()
        return summaries
