"""Measures of text under a causal language model."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import torch

from ..models.story.batching import batches_by_length, pad
from ..models.story.prompts import Prompt

_BATCH_TOKENS = 1024


@torch.inference_mode()
def log_likelihoods(
    model: Any, tokenizer: Any, texts: Sequence[str], contexts: Sequence[str] | None = None
) -> list[tuple[float, int]]:
    """The log-probability of each text after its context, and its number of tokens."""
    prompt = Prompt(tokenizer)
    before = contexts or [""] * len(texts)
    heads = [prompt.start + prompt.speller.encode_start(context) for context in before]
    tails = [
        prompt.sentence(text) if context else prompt.speller.encode_start(text)
        for text, context in zip(texts, before, strict=True)
    ]
    rows = [head + tail for head, tail in zip(heads, tails, strict=True)]
    totals = [0.0] * len(rows)
    for batch in batches_by_length([len(row) for row in rows], _BATCH_TOKENS):
        inputs = pad([rows[index] for index in batch], 0, model.device)
        for index, logits, ids in zip(batch, model(**inputs, use_cache=False).logits, inputs["input_ids"], strict=True):
            start, end = len(heads[index]), len(rows[index])
            loss = torch.nn.functional.cross_entropy(logits[start - 1 : end - 1].float(), ids[start:end], reduction="sum")
            totals[index] = -float(loss)
    return [(total, len(tail)) for total, tail in zip(totals, tails, strict=True)]


def corpus_perplexity(model: Any, tokenizer: Any, texts: Sequence[str]) -> float:
    """Per token over all the texts, not a mean of their own perplexities."""
    totals, counts = zip(*log_likelihoods(model, tokenizer, texts), strict=True)
    return math.exp(-sum(totals) / sum(counts))


def endings_that_fit(model: Any, tokenizer: Any, stories: Sequence[Sequence[str]]) -> float:
    """The share of endings that are likelier after their own beginning than after the next story's."""
    beginnings, endings = [" ".join(story[:-1]) for story in stories], [story[-1] for story in stories]
    own = log_likelihoods(model, tokenizer, endings, beginnings)
    other = log_likelihoods(model, tokenizer, endings, beginnings[1:] + beginnings[:1])
    return fmean(mine > theirs for (mine, _), (theirs, _) in zip(own, other, strict=True))
