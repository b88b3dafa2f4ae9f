"""Guaranteed stories beside stock `generate`, on the same model, prompts, batch, sampling settings and length."""

import time
from pathlib import Path
from statistics import fmean

import typer
from common import first_stories, print_table, random_storylines

from hf_storygen import pipeline
from hf_storygen.bundled import DEFAULT_WRITER
from hf_storygen.generation.requests import parse_request
from hf_storygen.networks.story.batching import pad
from hf_storygen.networks.story.formats import prompt_for
from hf_storygen.networks.story.sampling import Settings

BATCHES = {1: 4, 8: 3, 64: 1}  # stories a batch: batches timed


def time_batch(write, storylines: list[list[str]]) -> dict[str, float]:
    """Stock `generate` runs for as many tokens as the longest guaranteed story has, without its cues."""
    prompt, settings = prompt_for(write.model, write.tokenizer), Settings()
    requests = [{"storyline": storyline} for storyline in storylines]
    started = time.perf_counter()
    stories = write(requests, seed=0)
    guaranteed = time.perf_counter() - started
    length = max(len(prompt.sentence(story["text"])) for story in stories)
    filler = write.tokenizer.eos_token_id
    inputs = pad([prompt.opening(parse_request(request)) for request in requests], filler, write.device, left=True)
    options = {name: getattr(settings, name) for name in ("temperature", "top_p", "top_k", "min_p")}
    options |= {"do_sample": True, "min_new_tokens": length, "max_new_tokens": length, "pad_token_id": filler}
    return {
        "Stock generate": seconds(write.model.generate, **inputs, **options),
        "Guaranteed": guaranteed,
        "Stock generate with no top-p": seconds(write.model.generate, **inputs, **options | {"top_p": 1.0}),
    }


def seconds(function, *arguments, **options) -> float:
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def main(stories: Path, model: str = DEFAULT_WRITER) -> None:
    write = pipeline("story-generation", model)
    storylines = iter(random_storylines(first_stories(stories, 2 + sum(size * runs for size, runs in BATCHES.items()))))
    time_batch(write, [next(storylines), next(storylines)])  # warms up
    columns = {}
    for size, runs in BATCHES.items():
        times = [time_batch(write, [next(storylines) for _ in range(size)]) for _ in range(runs)]
        means = {name: fmean(each[name] for each in times) for name in times[0]}
        columns[f"{size} at once"] = {
            name: f"{mean:.2f} s ({mean / means['Stock generate']:.2f})" for name, mean in means.items()
        }
    print_table(columns)


if __name__ == "__main__":
    typer.run(main)
