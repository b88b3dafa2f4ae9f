"""Measures of text under a causal language model."""

import math
import operator
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch

from ..models.story.batching import batches_by_length, pad
from ..models.story.prompts import Prompt, prompt_for
from ..models.story.request import Request
from ..models.story.scoring import log_probs_at

_BATCH_TOKENS = 1024


Scored = tuple[list[int], list[bool]]  # tokens, and which of them count


@torch.inference_mode()
def _log_likelihoods(model: Any, rows: Sequence[Scored]) -> list[float]:
    totals = [0.0] * len(rows)
    for batch in batches_by_length([len(ids) for ids, _ in rows], _BATCH_TOKENS):
        ids = pad([rows[index][0] for index in batch], 0, model.device)["input_ids"]
        counted = pad([rows[index][1] for index in batch], 0, model.device)["input_ids"].bool()
        log_probs = log_probs_at(model, ids, counted).gather(1, ids[:, 1:][counted[:, 1:]][:, None])
        for index, row in zip(batch, log_probs.split(counted[:, 1:].sum(1).tolist()), strict=True):
            totals[index] = float(row.sum())
    return totals


def _perplexity(model: Any, rows: Sequence[Scored]) -> float:
    return math.exp(-sum(_log_likelihoods(model, rows)) / sum(sum(counted[1:]) for _, counted in rows))


def _after(prompt: Prompt, context: str, text: str) -> Scored:
    head = prompt.start + prompt.speller.encode_start(context)
    tail = prompt.sentence(text) if context else prompt.speller.encode_start(text)
    return head + tail, [False] * len(head) + [True] * len(tail)


def corpus_perplexity(model: Any, tokenizer: Any, texts: Sequence[str]) -> float:
    """Per token over all the texts, not a mean of their own perplexities."""
    prompt = Prompt(tokenizer)
    return _perplexity(model, [_after(prompt, "", text) for text in texts])


def writer_perplexity(
    model: Any, tokenizer: Any, requests: Sequence[Request], stories: Sequence[Sequence[str]]
) -> float:
    """Of the stories as answers to the requests, with the controls' own tokens left out."""
    rows = map(prompt_for(model, tokenizer).whole_story, requests, stories)
    return _perplexity(model, [(ids, written) for ids, written, _ in rows])


def endings_that_fit(model: Any, tokenizer: Any, stories: Sequence[Sequence[str]]) -> float:
    """The share of endings that are likelier after their own beginning than after the next story's."""
    prompt = Prompt(tokenizer)

    def likelihoods(beginnings: Sequence[Sequence[str]]) -> list[float]:
        pairs = zip(beginnings, stories, strict=True)
        return _log_likelihoods(model, [_after(prompt, " ".join(before[:-1]), story[-1]) for before, story in pairs])

    return fmean(map(operator.gt, likelihoods(stories), likelihoods([*stories[1:], stories[0]])))
