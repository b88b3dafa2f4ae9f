"""A writer's loss: the usual one, and more weight on the decisions that keep a keyword.

Under the plain loss a keyword is one token in ten, and a small model learns its topic long before it learns the word
itself. So while a keyword is still due, two yes-or-no questions are scored as well: does it come next, and does
the sentence stop.
"""

from typing import Any

import torch

from ..models.story.scoring import log_probs_at

IGNORED = -100
# A keyword that comes weighs 1 + 5 and one that waits about 1 + 2, which doubles its odds wherever it fits.
_KEYWORD_COMES, _KEYWORD_WAITS, _STOP_TOO_SOON = 5.0, 2.0, 10.0


def _log_complement(log_probs: torch.Tensor) -> torch.Tensor:
    return torch.log1p(-log_probs.exp().clamp(max=0.999))


class StoryLoss(torch.nn.Module):
    def __init__(self, language_model: Any, stop_ids: list[int]) -> None:
        super().__init__()
        self.language_model, self.stop_ids = language_model, stop_ids

    def forward(self, input_ids: torch.Tensor, labels: torch.Tensor, due: torch.Tensor) -> dict[str, torch.Tensor]:
        """`due` holds, at each position, the next token of a keyword that has not been written yet."""
        counted = labels != IGNORED
        targets, due = labels[counted], due[counted]  # [scored tokens]
        stops = targets.new_tensor(self.stop_ids)
        asked = torch.column_stack([targets, due.clamp(min=0), stops.expand(len(targets), -1)])
        log_probs = log_probs_at(self.language_model, input_ids, counted).gather(1, asked)
        target, keyword, stop = log_probs[:, 0], log_probs[:, 1], log_probs[:, 2:].logsumexp(1)
        emphasis = torch.where(targets == due, _KEYWORD_COMES * keyword, _KEYWORD_WAITS * _log_complement(keyword))
        emphasis = emphasis + _STOP_TOO_SOON * _log_complement(stop) * ~torch.isin(targets, stops)
        return {
            "loss": -target.sum() - emphasis[due != IGNORED].sum(),
            "count": counted.sum(),
            "surprisal": -target.sum(),
        }
