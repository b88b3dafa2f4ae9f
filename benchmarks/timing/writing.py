"""Guaranteed stories beside stock `generate`, and beside other constrained decoders."""

import torch
from common import GPT2, first_stories, random_storylines

from hf_storygen import load_writer, pipeline
from hf_storygen.evaluation.likelihood import corpus_perplexity
from hf_storygen.evaluation.metrics import storylines_followed
from hf_storygen.generation.requests import parse_request
from hf_storygen.networks.story.batching import pad
from hf_storygen.networks.story.formats import prompt_for
from hf_storygen.networks.story.sampling import Settings

from .tools import Data, header, peak_memory, row, run_peer, timed

SAMPLING = {name: getattr(Settings, name) for name in ("temperature", "top_p", "top_k", "min_p")}
BATCHES = {1: 8, 64: 1}  # stories a batch: batches timed
PEER_STORIES = 32
CAUTIOUS = 0.7  # a temperature near those that two of the peers must use


def _warm_writer(**options):
    write = pipeline("story-generation", **options)
    write(storyline=["kite"], sentences=1)
    return write


def _stock_seconds(write, requests: list[dict], length: int) -> float:
    prompt, filler = prompt_for(write.model, write.tokenizer), write.tokenizer.eos_token_id
    inputs = pad([prompt.opening(parse_request(each)) for each in requests], filler, write.device, left=True)
    lengths = {"min_new_tokens": length, "max_new_tokens": length}
    return timed(write.model.generate, **inputs, **SAMPLING, **lengths, do_sample=True, pad_token_id=filler)[0]


def stock(data: Data) -> None:
    """Stock `generate` runs for as many tokens as the batch's longest guaranteed story has, without its cues."""
    write = _warm_writer()
    _stock_seconds(write, [{}], 4)
    prompt = prompt_for(write.model, write.tokenizer)
    storylines = iter(random_storylines(first_stories(data.test, sum(size * runs for size, runs in BATCHES.items()))))
    header("Stories at once", "Guaranteed", "Stock `generate`", "Times faster")
    for size, runs in BATCHES.items():
        ours = theirs = 0.0
        for _ in range(runs):
            requests = [{"storyline": next(storylines)} for _ in range(size)]
            seconds, stories = timed(write, requests, seed=0)
            ours += seconds
            theirs += _stock_seconds(write, requests, max(len(prompt.sentence(each["text"])) for each in stories))
        row(size, f"{ours / runs:.2f} s", f"{theirs / runs:.2f} s", f"{theirs / ours:.2f}")


def decoders(data: Data) -> None:
    """All on the default writer in float32, with the prompts that it was trained on."""
    write, storylines = _warm_writer(dtype=torch.float32), random_storylines(first_stories(data.test, PEER_STORIES))
    requests, results = [{"storyline": each} for each in storylines], {}
    for name, options in {"hf_storygen": {}, f"hf_storygen, temperature {CAUTIOUS}": {"temperature": CAUTIOUS}}.items():
        seconds, stories = timed(write, requests, seed=0, **options)
        memory = peak_memory()
        results[name] = {"seconds": seconds, "stories": [each["sentences"] for each in stories], "memory": memory}

    write.save_pretrained(data.scratch / "model")
    prompt, decode = prompt_for(write.model, write.tokenizer), write.tokenizer.decode
    for request in requests:
        parsed = parse_request(request)
        request |= {
            "opening": decode(prompt.opening(parsed)),
            "cues": [decode(prompt.cue(parsed, i)) for i in range(5)],
        }
    job = {"model": str(data.scratch / "model"), "dtype": "float32", "seed": 0, "requests": requests, **SAMPLING}
    job["max_sentence_tokens"] = Settings.max_sentence_tokens
    results |= {name: run_peer(name, job, data) for name in ("force_words", "outlines", "genlm")}

    critic = load_writer(GPT2)
    header(f"{PEER_STORIES} stories", "Time", "Times ours", "Storylines followed", "GPT-2 perplexity", "Peak", "Run as")
    for name, each in results.items():
        stories = [[*story, *[""] * 5][:5] for story in each["stories"]]
        row(
            name,
            f"{each['seconds']:.1f} s",
            f"{each['seconds'] / results['hf_storygen']['seconds']:.1f}",
            f"{storylines_followed(stories, storylines):.0%}",
            f"{corpus_perplexity(*critic, [' '.join(story).strip() for story in stories]):.1f}",
            each["memory"],
            each.get("settings", ""),
        )
