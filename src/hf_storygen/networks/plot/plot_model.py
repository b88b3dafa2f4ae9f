"""The plot model: the chain, the succession model and the Skipping RNN, with the default sampler as `generate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import CausalLMOutput
from transformers.utils import ModelOutput

from .chain import WordChain, WordChainConfig
from .criteria import DEFAULT_CRITERIA, Criterion, Product
from .drawing import draw, generator_for
from .events import MAX_EVENTS, MAX_PLOTS, PLOT_EVENTS, PlotError, check_number
from .exact import ExactSampler
from .metropolis import Chains, Weigh, drift, summed
from .pattern import Pattern
from .skipping import SkippingRNN, SkippingRNNConfig
from .succession import SuccessionConfig, SuccessionModel
from .tokenizer import EventTokenizer

TEMPERATURE, SWEEPS = 0.9, 6
_MIN_CHAINS = 16  # fewer say nothing about convergence
_START_EVENTS = 200_000  # drawn in search of plots that meet the hard criteria
_MENDING_SWEEPS = 4


class PlotConfig(PreTrainedConfig):
    model_type = "plot"
    sub_configs: ClassVar[dict[str, type]] = {
        "chain_config": WordChainConfig,
        "succession_config": SuccessionConfig,
        "skipping_config": SkippingRNNConfig,
    }

    chain_config: Any = None
    succession_config: Any = None
    skipping_config: Any = None
    summaries: dict[str, int] | None = None  # the corpus's most frequent, as verbs parted by spaces, with their counts
    realiser: str | None = None

    def __post_init__(self, **options: Any) -> None:
        for name, config_class in self.sub_configs.items():
            if not isinstance(given := getattr(self, name), PreTrainedConfig):
                setattr(self, name, config_class(**given or {}))
        super().__post_init__(**options)


@dataclass
class PlotOutput(ModelOutput):
    sequences: Any = None  # [plots, 4 * events]
    scores: Any = None  # [plots]: the succession score
    pattern: Any = None
    trace: Any = None  # [sweeps + 1, chains] of that score
    acceptance_rate: Any = None
    drift: Any = None  # beyond 2 or so, the chains were still on their way


class PlotModel(PreTrainedModel):
    config_class = PlotConfig

    def __init__(self, config: PlotConfig) -> None:
        super().__init__(config)
        self.chain = WordChain(config.chain_config)
        self.succession = SuccessionModel(config.succession_config)
        self.skipping = SkippingRNN(config.skipping_config)
        self.post_init()

    def forward(self, input_ids: torch.Tensor, **_: Any) -> CausalLMOutput:
        """The logits are each plot's succession score."""
        scores = self.succession.score(input_ids)
        return CausalLMOutput(loss=-scores.mean(), logits=scores)

    @torch.no_grad()
    def generate(
        self,
        pattern: Sequence[str] | None = None,
        *,
        tokenizer: EventTokenizer,
        cast: Sequence[str] = (),
        num_events: int = PLOT_EVENTS,
        num_return_sequences: int = 1,
        criteria: Criterion | None = None,
        default_criteria: bool = True,
        temperature: float = TEMPERATURE,
        sweeps: int = SWEEPS,
        seed: int | None = None,
        return_dict_in_generate: bool = False,
    ) -> Any:
        """Plots that hold the pattern, each the last state of its own chain. With none, a summary is drawn."""
        check_number("num_events", num_events, 1, MAX_EVENTS)
        check_number("num_return_sequences", num_return_sequences, 1, MAX_PLOTS)
        check_number("temperature", temperature, 0.1, 10, whole=False)
        check_number("sweeps", sweeps, 1, 10_000)
        generator = generator_for(seed, self.device)
        product = Product((*[DEFAULT_CRITERIA] * default_criteria, *([] if criteria is None else [criteria])))

        def weigh(plots: torch.Tensor) -> torch.Tensor:
            return product.log_weights(plots, tokenizer)

        with torch.device(self.device):
            wanted = Pattern(self._summary(generator)[:num_events] if pattern is None else pattern, tokenizer, cast)
        exact = ExactSampler(self.chain, wanted, num_events)
        starts = _starts(exact, max(num_return_sequences, _MIN_CHAINS), weigh, generator)
        chains = Chains(
            starts, self.succession, wanted, weigh, product.hints(tokenizer).to(self.device), temperature, generator
        )
        trace = [chains.scores]
        for done in range(1, sweeps + _MENDING_SWEEPS + 1):
            chains.sweep()
            trace.append(chains.scores)
            kept = weigh(chains.plots).isfinite().all(1).nonzero()[:num_return_sequences, 0]
            if done >= sweeps and len(kept) == num_return_sequences:
                break
        else:
            raise PlotError(
                f"Found {len(kept)} of {num_return_sequences} plots that meet the pattern and all the criteria. "
                "They conflict, or are too seldom met: drop a criterion, or make it soft."
            )
        sequences, scores = chains.plots[kept].flatten(1), torch.stack(trace)
        if not return_dict_in_generate:
            return sequences
        return PlotOutput(sequences, scores[-1, kept], wanted, scores, chains.accepted / chains.proposed, drift(scores))

    def _summary(self, generator: torch.Generator) -> list[str]:
        if not (summaries := self.config.summaries):
            raise PlotError("This model holds no summaries to draw a pattern from. Give a pattern.")
        return sorted(summaries)[
            int(draw(torch.tensor([[summaries[each] for each in sorted(summaries)]]), generator))
        ].split()


def _starts(exact: ExactSampler, count: int, weigh: Weigh, generator: torch.Generator) -> torch.Tensor:
    """Exact samples that meet the hard criteria, repeated if they are few. Failing any, those with fewest faults."""
    plots = exact.sample(2 * count, generator)
    while (good := weigh(plots).isfinite().all(1)).sum() < count and plots.shape[:2].numel() < _START_EVENTS:
        plots = torch.cat([plots, exact.sample(len(plots), generator)])
    if not good.any():
        return plots[summed(weigh(plots)).topk(count).indices]
    return plots[good][torch.arange(count, device=plots.device) % good.sum()]
