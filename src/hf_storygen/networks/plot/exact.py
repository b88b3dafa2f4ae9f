"""Sampling the chain given a pattern, with no rejection.

The pattern is an automaton. Its state is the number of steps met, and whether the event so far fits the next step.
"""

import torch

from .chain import WordChain
from .drawing import draw
from .events import MODIFIER, SLOTS
from .pattern import Pattern
from .tokenizer import START_ID

_FIRST_STATE = 1  # a state is twice the steps met, plus one while the event fits


class ExactSampler:
    def __init__(self, chain: WordChain, pattern: Pattern, events: int) -> None:
        pattern.check_fits(events)
        states = torch.arange(2 * len(pattern) + 2, device=chain.device)
        met = states // 2
        fits = pattern.allowed[met].permute(1, 2, 0) & (states % 2 == 1)  # [4, vocabulary, states]
        self._next = [
            2 * (met + each) + 1 if slot == MODIFIER else 2 * met + each for slot, each in enumerate(fits.long())
        ]
        self._transitions = chain.transitions(SLOTS * events)
        # The backward pass: the chance of finishing the pattern, by the word written and the state before it.
        self._chances: list[torch.Tensor] = []
        ahead = (met == len(pattern)).double().expand(chain.config.vocab_size, -1)
        for position, transitions in reversed(list(enumerate(self._transitions))):
            self._chances.insert(0, ahead.gather(1, self._next[position % SLOTS]))
            ahead = transitions.expected(self._chances[0])
        self.probability = float(ahead[START_ID, _FIRST_STATE])  # that a free sample holds the pattern

    def sample(self, count: int, generator: torch.Generator) -> torch.Tensor:
        """[plots, events, 4]"""
        words = [torch.full([count], START_ID, device=generator.device)]
        states = torch.full_like(words[0], _FIRST_STATE)
        for position, (transitions, chances) in enumerate(zip(self._transitions, self._chances, strict=True)):
            width = chances.shape[1]
            cases, rows = (words[-1] * width + states).unique(return_inverse=True)
            previous, places = (cases // width).unique(return_inverse=True)
            weights = transitions.rows(previous).index_select(0, places)
            weights.mul_(chances.T.contiguous().index_select(0, cases % width))
            words.append(draw(weights, generator, rows))
            states = self._next[position % SLOTS][words[-1], states]
        return torch.stack(words[1:], 1).view(count, -1, SLOTS)
