"""Measures of text under a language model. Every perplexity is per token over all the texts, not a mean of texts'."""

import math
import operator
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch

from ..errors import InputError
from ..networks.story.batching import batches_by_length, pad, source_length
from ..networks.story.formats import prompt_for
from ..networks.story.prompts import Prompt
from ..networks.story.request import Request
from ..networks.story.scoring import logits_at, model_inputs
from .metrics import Stories

_BATCH_TOKENS = 1024

Scored = tuple[list[int], list[bool]]  # tokens, and which of them count


@torch.inference_mode()
def _log_likelihoods(model: Any, rows: Sequence[Scored]) -> list[float]:
    lengths = [len(ids) for ids, _ in rows]
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    if context and max(lengths) > context:
        raise InputError(
            f"Story {lengths.index(max(lengths)) + 1} takes {max(lengths)} tokens, and the model's context holds "
            f"{context}. Shorten it, or choose a model with a longer context."
        )
    totals = [0.0] * len(rows)
    for batch in batches_by_length(lengths, _BATCH_TOKENS):
        chosen = [rows[index] for index in batch]
        inputs = model_inputs(model.config, [ids[:-1] for ids, _ in chosen], model.device)
        flags = [counted[source_length(model.config, ids) + 1 :] for ids, counted in chosen]
        predicting = pad(flags, False, model.device)["input_ids"]
        targets = [
            token for ids, counted in chosen for token, counts in zip(ids[1:], counted[1:], strict=True) if counts
        ]
        log_probs = logits_at(model, inputs, predicting).log_softmax(-1, dtype=torch.float32)
        log_probs = log_probs[range(len(targets)), targets]
        for index, row in zip(batch, log_probs.split(list(map(sum, flags))), strict=True):
            totals[index] = float(row.sum())
    return totals


def perplexity(model: Any, rows: Sequence[Scored]) -> float:
    return math.exp(-sum(_log_likelihoods(model, rows)) / sum(sum(counted[1:]) for _, counted in rows))


def _after(prompt: Prompt, context: str, text: str) -> Scored:
    head = prompt.start + prompt.speller.encode_start(context)
    tail = prompt.sentence(text) if context else prompt.speller.encode_start(text)
    return head + tail, [False] * len(head) + [True] * len(tail)


def corpus_perplexity(model: Any, tokenizer: Any, texts: Sequence[str]) -> float:
    """Of plain texts under a causal language model, with no prompt."""
    prompt = Prompt(tokenizer)
    return perplexity(model, [_after(prompt, "", text) for text in texts])


def _answering(prompt: Prompt, request: Request, story: Sequence[str], only_ending: bool) -> Scored:
    ids = prompt.opening(request)
    counted: list[bool] = []
    for index, text in enumerate(story):
        ids += prompt.cue(request, index)
        counted += [False] * (len(ids) - len(counted))
        ids += prompt.sentence(text)
        counted += [index == len(story) - 1 or not only_ending] * (len(ids) - len(counted))
    return ids, counted


def writer_perplexity(
    model: Any, tokenizer: Any, requests: Sequence[Request], stories: Stories, only_ending: bool = False
) -> float:
    """Of the stories as answers to the requests. Only their text counts: no control, sentence break or end mark."""
    prompt = prompt_for(model, tokenizer)
    return perplexity(model, [_answering(prompt, *pair, only_ending) for pair in zip(requests, stories, strict=True)])


def cloze_accuracy(model: Any, tokenizer: Any, stories: Stories, wrong_endings: Sequence[str]) -> float:
    """The share of stories whose own ending has a higher mean log-probability per token than the wrong one."""
    prompt = prompt_for(model, tokenizer)

    def means(versions: Stories) -> list[float]:
        rows = [_answering(prompt, Request.blank(len(story)), story, only_ending=True) for story in versions]
        return [total / sum(counted) for total, (_, counted) in zip(_log_likelihoods(model, rows), rows, strict=True)]

    wrong = [[*story[:-1], ending] for story, ending in zip(stories, wrong_endings, strict=True)]
    return fmean(map(operator.gt, means(stories), means(wrong)))


def endings_that_fit(model: Any, tokenizer: Any, stories: Stories) -> float:
    """The share of endings that are likelier after their own beginning than after the next story's."""
    prompt = Prompt(tokenizer)

    def likelihoods(beginnings: Stories) -> list[float]:
        pairs = zip(beginnings, stories, strict=True)
        return _log_likelihoods(model, [_after(prompt, " ".join(before[:-1]), story[-1]) for before, story in pairs])

    return fmean(map(operator.gt, likelihoods(stories), likelihoods([*stories[1:], stories[0]])))
