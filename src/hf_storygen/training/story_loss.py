"""A writer's loss: the usual one, and more weight on the decisions that keep a keyword.

Under the plain loss a keyword is one token in ten, and a small model learns its topic long before it learns the word
itself. So while a keyword is still due, two yes-or-no questions are scored as well: does it come next, and does the
sentence lose it, by stopping or by taking a look-alike such as "turned" for "turn".
"""

from typing import Any

import torch

from ..networks.story.batching import pad
from ..networks.story.scoring import logits_at
from ..networks.story.speller import Speller
from .picking import picked_log_probs

IGNORED = -100
# A keyword that comes weighs 1 + 7 and one that waits about 1 + 1.5, which trebles its odds wherever it fits.
_KEYWORD_COMES, _KEYWORD_WAITS, _KEYWORD_LOST = 7.0, 1.5, 15.0
_NEIGHBOURS = 12


def _log_complement(log_probs: torch.Tensor) -> torch.Tensor:
    return torch.log1p(-log_probs.exp().clamp(max=0.999))


class StoryLoss(torch.nn.Module):
    def __init__(self, language_model: Any, speller: Speller) -> None:
        super().__init__()
        self.language_model, self.speller = language_model, speller
        self.stop_ids = sorted({speller.encode(stop)[-1] for stop in ".!?"})
        embeddings = language_model.get_input_embeddings().weight.detach()[: speller.size]
        directions = torch.nn.functional.normalize(embeddings - embeddings.mean(0), dim=1)
        self.directions = torch.nn.Buffer(directions, persistent=False)
        self._losing: dict[int, list[int]] = {IGNORED: self.stop_ids}

    def losing_tokens(self, due: list[int]) -> list[list[int]]:
        """For each token, the stops and its look-alikes: those of its nearest neighbours that begin as it does."""

        def beginning(token: int) -> str:
            return self.speller.decode([token]).strip().lower()[:3]

        if new := sorted(set(due) - self._losing.keys()):
            nearest = (self.directions[new] @ self.directions.T).topk(_NEIGHBOURS).indices.tolist()
            for token, others in zip(new, nearest, strict=True):
                alike = [other for other in others if beginning(other) == beginning(token)]
                self._losing[token] = sorted({*self.stop_ids, *alike} - {token})
        return [self._losing[token] for token in due]

    def forward(self, input_ids: torch.Tensor, labels: torch.Tensor, due: torch.Tensor) -> dict[str, torch.Tensor]:
        """`due` holds, at each position, the next token of a keyword that has not been written yet."""
        counted = labels != IGNORED
        targets, due = labels[counted], due[counted]  # [scored tokens]
        losing, is_real = pad(self.losing_tokens(due.tolist()), 0, due.device).values()
        asked = torch.column_stack([targets, due.clamp(min=0), losing])
        logits = logits_at(self.language_model, {"input_ids": input_ids[:, :-1]}, counted[:, 1:])
        log_probs = picked_log_probs(logits, asked)
        target, keyword = log_probs[:, 0], log_probs[:, 1]
        lost = log_probs[:, 2:].masked_fill(is_real == 0, -torch.inf).logsumexp(1)
        emphasis = torch.where(targets == due, _KEYWORD_COMES * keyword, _KEYWORD_WAITS * _log_complement(keyword))
        emphasis = emphasis + _KEYWORD_LOST * _log_complement(lost) * (losing != targets[:, None]).all(1)
        return {
            "loss": -target.sum() - emphasis[due != IGNORED].sum(),
            "count": counted.sum(),
            "surprisal": -target.sum(),
        }
