"""The controlled decoder in the shape of transformers' `generate`."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers.utils import ModelOutput

from .batching import pad
from .decoder import EndingJudge, StoryDecoder
from .formats import settings_for
from .request import CONTROLS, Request, RequestError, check_names, make_request
from .sampling import SETTINGS

_HUB_OPTIONS = ("revision", "token", "cache_dir", "local_files_only", "trust_remote_code")


@dataclass
class StoryOutput(ModelOutput):
    sequences: torch.Tensor | None = None
    sentences: list[list[str]] | None = None


def _has_controls(options: dict[str, Any]) -> bool:
    return not options.keys().isdisjoint({*CONTROLS, "requests"})


def generate(inputs: torch.Tensor | None = None, *, model: Any, **options: Any) -> Any:
    """What transformers calls when this folder is a repository's `custom_generate`."""
    has_controls = _has_controls(options)
    # It passes on all of its own parameters, given or not, and those that fetched this code.
    options = {name: value for name, value in options.items() if value is not None and name not in _HUB_OPTIONS}
    if not has_controls:
        return type(model).generate(model, inputs, **options)
    return _controlled(model, options.pop("input_ids", inputs), **options)


def _controlled(
    model: Any,
    input_ids: torch.Tensor | None = None,
    *,
    tokenizer: Any = None,
    attention_mask: torch.Tensor | None = None,
    requests: Sequence[dict[str, Any]] | None = None,
    judge: EndingJudge | None = None,
    seed: int | None = None,
    do_sample: bool = True,
    num_return_sequences: int = 1,
    return_dict_in_generate: bool = False,
    **options: Any,
) -> torch.Tensor | StoryOutput:
    """Token ids of the stories' text, padded on the right, `num_return_sequences` rows a request.

    `options` are the controls (`storyline`, `ending`, `title`, `sentences`, `avoid`) and the fields of `Settings`.
    `requests` gives each story of a batch its own controls. The text of `input_ids` begins the story.
    """
    if tokenizer is None:
        raise RequestError("Controls are stated on text, so they need the model's tokenizer. Pass `tokenizer=`.")
    check_names(options, CONTROLS + SETTINGS, "option for the controlled decoder")
    check_names((key for request in requests or [] for key in request), CONTROLS, "key")
    controls = {name: options.pop(name) for name in CONTROLS if name in options}
    if not do_sample:
        options["temperature"] = 0
    settings = settings_for(model, **options)
    batch = _requests([controls | each for each in requests or [{}]], _beginnings(tokenizer, input_ids, attention_mask))
    decoder = StoryDecoder(model, tokenizer, settings, judge)
    stories = [draft.sentences for group in decoder.write(batch, num_return_sequences, seed) for draft in group]
    ids = [decoder.prompt.speller.encode_start(" ".join(story)) for story in stories]
    filler = tokenizer.pad_token_id if tokenizer.pad_token_id is not None else tokenizer.eos_token_id
    sequences = pad(ids, filler, model.device)["input_ids"]
    return StoryOutput(sequences, stories) if return_dict_in_generate else sequences


def _beginnings(tokenizer: Any, input_ids: torch.Tensor | None, attention_mask: torch.Tensor | None) -> list[str]:
    if input_ids is None:
        return [""]
    rows = (
        input_ids
        if attention_mask is None
        else [ids[mask.bool()] for ids, mask in zip(input_ids, attention_mask, strict=True)]
    )
    return [tokenizer.decode(row, skip_special_tokens=True, clean_up_tokenization_spaces=False).strip() for row in rows]


def _requests(controls: list[dict[str, Any]], beginnings: list[str]) -> list[Request]:
    count = max(len(controls), len(beginnings))
    if {len(controls), len(beginnings)} - {1, count}:
        raise RequestError(f"There are {len(controls)} requests for {len(beginnings)} rows of input. Give one a row.")
    pairs = zip(controls * (count // len(controls)), beginnings * (count // len(beginnings)), strict=True)
    return [make_request(**each, begin=[text] if text else []) for each, text in pairs]


class StoryGenerationMixin:
    """Put before a `GenerationMixin` class: `generate` takes controls, and is the stock one without them."""

    def generate(self, inputs: torch.Tensor | None = None, *args: Any, **options: Any) -> Any:
        if not _has_controls(options):
            return super().generate(inputs, *args, **options)  # type: ignore[misc]
        return _controlled(self, options.pop("input_ids", inputs), *args, **options)


def story_decoder(tokenizer: Any, judge: EndingJudge | None = None) -> Callable[..., Any]:
    """For `custom_generate=` on any causal LM. The tokenizer is bound here, since transformers does not pass it on."""
    # transformers hands a callable the arguments that its signature names, exactly as the caller gave them.
    own = (*CONTROLS, *SETTINGS, "requests", "seed", "do_sample", "num_return_sequences", "return_dict_in_generate")
    own = tuple(name for name in own if name != "max_new_tokens")  # transformers warns unless it sees this one
    refused = ("num_beams", "bad_words_ids", "repetition_penalty", "min_new_tokens", "max_length", "stop_strings")

    def decode(model: Any, input_ids: torch.Tensor, generation_config: Any, **options: Any) -> Any:
        given = {name: options[name] for name in (*own, *refused, "attention_mask") if name in options}
        return _controlled(
            model, input_ids, tokenizer=tokenizer, judge=judge, max_new_tokens=generation_config.max_new_tokens, **given
        )

    named = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in (*own, *refused)]
    decode.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    return decode
