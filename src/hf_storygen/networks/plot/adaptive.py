"""The paper's sampler: accepted plots are added to the chain's counts, until free samples hold the pattern."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from .chain import WordChain
from .drawing import generator_for, uniform
from .events import MAX_EVENTS, PLOT_EVENTS, PlotError, check_number
from .exact import ExactSampler
from .pattern import Pattern
from .succession import SuccessionModel

ACCEPTANCES = 100_000
WEIGHT = 1000
_FIRST_BATCH, _LARGEST_BATCH, _GROWTH = 8, 4096, 0.1  # counts are updated whenever the acceptances grow by a tenth


@dataclass(frozen=True)
class Adaptation:
    chain: WordChain
    acceptance_rate: float  # among the drawn plots that hold the pattern
    initial_probability: float  # that a free sample holds the pattern
    probability: float


def adapt_chain(
    chain: WordChain,
    succession: SuccessionModel,
    pattern: Pattern,
    *,
    acceptances: int = ACCEPTANCES,
    num_events: int = PLOT_EVENTS,
    weight: int = WEIGHT,
    seed: int | None = None,
    on_progress: Callable[[int], object] = lambda _: None,
) -> Adaptation:
    """An accepted plot counts `weight` times.

    A plot without the pattern is rejected and changes nothing, so only plots with it are drawn. One is accepted with
    the ratio of its probability per word to the last accepted plot's.
    """
    check_number("acceptances", acceptances, 1, 10_000_000)
    check_number("num_events", num_events, 1, MAX_EVENTS)
    check_number("weight", weight, 1, 1_000_000)
    chain, generator = copy.deepcopy(chain), generator_for(seed, chain.device)
    chain.config.pattern = pattern.classes
    sampler = ExactSampler(chain, pattern, num_events)
    initial, last, accepted, drawn = sampler.probability, -torch.inf, 0, 0
    while accepted < acceptances:
        size = min(max(int(_GROWTH * accepted), _FIRST_BATCH), _LARGEST_BATCH, acceptances - accepted)
        plots, taken = sampler.sample(size, generator), []
        chances = uniform(size, generator).log().tolist()
        for index, (score, chance) in enumerate(zip(succession.score(plots).tolist(), chances, strict=True)):
            if chance <= score - last:
                taken.append(index)
                last = score
        chain.count(plots[taken], by_position=True, weight=weight)
        sampler = ExactSampler(chain, pattern, num_events)
        accepted, drawn = accepted + len(taken), drawn + size
        on_progress(len(taken))
    return Adaptation(chain, accepted / drawn, initial, sampler.probability)


def sample_mixture(
    chains: Sequence[WordChain], count: int, *, num_events: int = PLOT_EVENTS, seed: int | None = None
) -> tuple[torch.Tensor, list[int]]:
    """Free samples, each from a chain picked at random, and which chain that was."""
    if len({(chain.config.vocab_size, chain.config.first_verb_id) for chain in chains}) != 1:
        raise PlotError("Give one or more chains that were adapted from the same model.")
    generator = generator_for(seed, torch.device("cpu"))
    picked = torch.randint(len(chains), [count], generator=generator)
    seeds = torch.randint(2**62, [len(chains)], generator=generator).tolist()
    samples = [
        chain.generate(num_events=num_events, num_return_sequences=count, seed=own)
        for chain, own in zip(chains, seeds, strict=True)
    ]
    return torch.stack(samples)[picked, torch.arange(count)], picked.tolist()
