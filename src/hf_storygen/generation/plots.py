"""The plot-generation pipeline, and the paper's adapted chains."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from tqdm.auto import tqdm
from transformers import AutoModel

from ..bundled import DEFAULT_PLOT_MODEL, DEFAULT_REALISER
from ..corpora.files import new_folder, written_whole
from ..errors import InputError
from ..hardware import best_device
from ..loading import load_config, load_model, locate, write_settings
from ..networks.plot.adaptive import ACCEPTANCES, WEIGHT, Adaptation, adapt_chain, sample_mixture
from ..networks.plot.chain import WordChain
from ..networks.plot.events import PLOT_EVENTS, SLOTS, PlotError, check_sizes
from ..networks.plot.pattern import Pattern
from ..networks.plot.plot_model import PlotModel
from ..networks.story.request import check_names
from ..publishing.names import portable_name
from .pipeline import StoryPipeline
from .realiser import Plot, Realiser
from .trace import save_trace

_SAMPLER_OPTIONS = ("criteria", "default_criteria", "temperature", "sweeps")
_OPTIONS = ("pattern", "events", "n", "cast", "text", "seed", "chain", "trace", *_SAMPLER_OPTIONS)


def _load(model_class: Any, name: str | Path, remedy: str, **options: Any) -> tuple[Any, Any]:
    if not isinstance(load_config(name, **options), model_class.config_class):
        raise InputError(f"{name} is not a {model_class.config_class.model_type.replace('_', ' ')} model. {remedy}")
    options["dtype"] = torch.float32
    return load_model(AutoModel, name, **options)


def load_plot_model(name: str | Path = DEFAULT_PLOT_MODEL, **options: Any) -> tuple[Any, Any]:
    """The plot model and its event tokenizer, on the CPU."""
    return _load(PlotModel, name, f"Try {DEFAULT_PLOT_MODEL}.", **options)


def load_sampler(name: str | Path, **options: Any) -> tuple[Any, Any]:
    """The same, on a CUDA device if there is one. The samplers need float64, which MPS lacks."""
    model, tokenizer = load_plot_model(name, **options)
    return model.to(best_device() if best_device().type == "cuda" else "cpu"), tokenizer


def adapt(
    pattern: Sequence[str],
    output: str | Path,
    *,
    model: str | Path = DEFAULT_PLOT_MODEL,
    acceptances: int = ACCEPTANCES,
    events: int = PLOT_EVENTS,
    weight: int = WEIGHT,
    seed: int | None = None,
) -> Adaptation:
    """Run the paper's sampler, and save the adapted chain."""
    folder = new_folder(output)
    plot_model, tokenizer = load_sampler(model)
    with torch.device(plot_model.device):
        wanted = Pattern(pattern, tokenizer)
    with tqdm(desc="Adapting", total=acceptances, unit=" plots", delay=1) as bar:
        options = {"acceptances": acceptances, "num_events": events, "weight": weight}
        result = adapt_chain(
            plot_model.chain, plot_model.succession, wanted, **options, seed=seed, on_progress=bar.update
        )
    with written_whole(folder) as staging:
        result.chain.cpu().save_pretrained(staging)
        tokenizer.save_pretrained(staging)
        adapted = {"from": portable_name(locate(model)), "pattern": wanted.classes, "share": result.probability}
        write_settings(staging, {"adapted": adapted})
    return result


class PlotGenerationPipeline(StoryPipeline):
    """Call with a pattern's steps for one plot, or with a list of requests. With `n`, each result is a list."""

    def __init__(self, *args: Any, realiser: str | Path | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self._realiser = realiser or self.model.config.realiser or DEFAULT_REALISER

    @cached_property
    def realiser(self) -> Realiser:
        return Realiser(self._realiser, self.tokenizer.lexicon)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        check_names(options, _OPTIONS, "option")
        return {name: value for name, value in options.items() if value is not None}, {}, {}

    def __call__(self, inputs: Any = None, **options: Any) -> Any:
        is_batch = (
            isinstance(inputs, list | tuple) and inputs and all(isinstance(each, Mapping | list) for each in inputs)
        )
        requests = [self.preprocess(each, **options) for each in (inputs if is_batch else [inputs])]
        groups = [self.postprocess(self._forward(request), request) for request in requests]
        results = [group if "n" in request else group[0] for group, request in zip(groups, requests, strict=True)]
        return results if is_batch else results[0]

    def preprocess(self, inputs: Any, **options: Any) -> dict[str, Any]:
        request = dict(self._preprocess_params)
        for given in (options, inputs if isinstance(inputs, Mapping) else {"pattern": inputs}):
            request |= self._sanitize_parameters(**given)[0]
        check_sizes([], request.get("events", PLOT_EVENTS), request.get("n", 1))
        if request.get("chain") and (clash := {"pattern", "trace", *_SAMPLER_OPTIONS} & set(request)):
            raise PlotError(f"An adapted chain is sampled freely, and takes no {min(clash)}. Leave one of them out.")
        return request

    def _forward(self, request: dict[str, Any]) -> list[tuple[Plot, dict[str, Any]]]:
        if request.get("chain"):
            return self._from_chains(request)
        output = self.model.generate(
            request.get("pattern"),
            tokenizer=self.tokenizer,
            cast=request.get("cast", ()),
            num_events=request.get("events", PLOT_EVENTS),
            num_return_sequences=request.get("n", 1),
            return_dict_in_generate=True,
            **{name: request[name] for name in ("seed", *_SAMPLER_OPTIONS) if name in request},
        )
        if "trace" in request:
            save_trace(output.trace, request["trace"])
        pattern, plots = output.pattern, output.sequences.unflatten(1, (-1, SLOTS))
        shared = {"pattern": pattern.classes, "acceptance_rate": output.acceptance_rate, "drift": output.drift}
        return [
            (
                Plot(self.tokenizer.decode_events(ids), pattern.cast, dict(zip(places, pattern.steps, strict=True))),
                shared | {"positions": places, "score": score},
            )
            for ids, places, score in zip(plots, pattern.positions(plots).tolist(), output.scores.tolist(), strict=True)
        ]

    def _from_chains(self, request: dict[str, Any]) -> list[tuple[Plot, dict[str, Any]]]:
        names = [request["chain"]] if isinstance(request["chain"], str | Path) else request["chain"]
        loaded = [_load(WordChain, name, "Make one with `storygen adapt`.") for name in names]
        if any(tokenizer.tokens != self.tokenizer.tokens for _, tokenizer in loaded):
            raise PlotError("A chain was adapted from another plot model. Name that model too.")
        chains, cast = [chain for chain, _ in loaded], Pattern([], self.tokenizer, request.get("cast", ())).cast
        options = {"num_events": request.get("events", PLOT_EVENTS), "seed": request.get("seed")}
        plots, picked = sample_mixture(chains, request.get("n", 1), **options)
        plots = plots.to(self.model.device)
        return [
            (Plot(self.tokenizer.decode_events(ids), cast), {"pattern": chains[index].config.pattern, "score": score})
            for ids, index, score in zip(plots, picked, self.model.succession.score(plots).tolist(), strict=True)
        ]

    def postprocess(self, sampled: list[tuple[Plot, dict[str, Any]]], request: dict[str, Any]) -> list[dict[str, Any]]:
        plots = [plot for plot, _ in sampled]
        texts = self.realiser(plots, request.get("seed")) if request.get("text", True) else [{}] * len(plots)
        return [{"events": plot.events} | found | text for (plot, found), text in zip(sampled, texts, strict=True)]
