"""The paper's sampler beside a plain loop, and the eventifier beside the parse that it needs."""

import math
import random
import time
from collections import Counter, defaultdict
from itertools import islice, pairwise

import torch

from hf_storygen import adapt, build_event_dataset, load_plot_model, pipeline, read_stories
from hf_storygen.analysis.events import Eventifier, load_lexicon, load_parser
from hf_storygen.networks.plot.adaptive import ACCEPTANCES
from hf_storygen.networks.plot.drawing import generator_for
from hf_storygen.networks.plot.events import PLOT_EVENTS, SLOTS
from hf_storygen.networks.plot.exact import ExactSampler
from hf_storygen.networks.plot.pattern import Pattern
from hf_storygen.networks.plot.succession import predecessors
from hf_storygen.networks.plot.tokenizer import START_ID

from .tools import Data, header, row, timed, write_lines

PATTERN = ["meet", "love", "marry"]
PLAIN_ACCEPTANCES = 1000


def _plain_seconds(model, tokenizer) -> float:
    """One plot at a time, from dictionaries of counts. It starts from plots that hold the pattern, and so is spared the
    paper's long search for the first ones."""
    pattern, rng = Pattern(PATTERN, tokenizer), random.Random(0)
    counts = defaultdict(Counter)

    def count(words: list[int]) -> None:
        for position, (previous, word) in enumerate(pairwise([START_ID, *words])):
            counts[position, previous][word] += 1

    first = ExactSampler(model.chain, pattern, PLOT_EVENTS).sample(1000, generator_for(0, torch.device("cpu")))
    for plot in first.flatten(1).tolist():
        count(plot)
    started, last, accepted = time.perf_counter(), -math.inf, 0
    while accepted < PLAIN_ACCEPTANCES:
        words = [START_ID]
        for position in range(SLOTS * PLOT_EVENTS):
            following = counts[position, words[-1]]
            words += rng.choices(list(following), list(following.values()))
        plot = torch.tensor(words[1:]).view(1, -1, SLOTS)
        if pattern.holds(plot):
            with torch.no_grad():
                score = -float(model.succession(predecessors(plot)[0], plot[0]).loss)
            if math.log(1 - rng.random()) <= score - last:
                count(words[1:])
                last, accepted = score, accepted + 1
    return time.perf_counter() - started


def mcmc(data: Data) -> None:
    plotter = pipeline("plot-generation")
    plotter(["leave"], text=False)
    default = timed(plotter, PATTERN, n=100, text=False, seed=0)[0]
    ours = timed(adapt, PATTERN, data.scratch / "chain", seed=0)[0]
    plain = _plain_seconds(*load_plot_model()) * ACCEPTANCES / PLAIN_ACCEPTANCES
    header("For a new pattern", "Time", "Times the first")
    row(f"The paper's sampler, {ACCEPTANCES:,} acceptances", f"{ours:.0f} s", "")
    row(f"A plain loop, scaled up from {PLAIN_ACCEPTANCES:,} acceptances", f"{plain:,.0f} s", f"{plain / ours:.1f}")
    row("100 plots by the default sampler", f"{default:.1f} s", f"1/{ours / default:.0f}")


def eventifying(data: Data) -> None:
    stories = [story.sentences for story in islice(read_stories(data.plots), 200)]
    eventifier, parser = Eventifier(load_lexicon("plot-romance")), load_parser()
    list(eventifier(stories[-2:]))
    parse = ours = 0.0
    for part in (stories[:32], stories[32:64]):
        sentences = [each for story in part for each in story]
        parse += timed(list, parser.pipe(sentences, batch_size=128))[0]
        ours += timed(list, eventifier(part))[0]
    header("Eventifying", "Time", "Ratio")
    row("64 plots, spaCy's parse alone", f"{parse:.1f} s", "")
    row("64 plots, eventified", f"{ours:.1f} s", f"{ours / parse:.2f} times the parse")
    file = write_lines(data.scratch / "plots.jsonl", stories)
    one, two = (timed(build_event_dataset, file, workers=n, cache_dir=data.scratch / str(n))[0] for n in (1, 2))
    row("A data set of 200 plots, one worker", f"{one:.1f} s", "")
    row("The same, two workers", f"{two:.1f} s", f"{one / two:.2f} times faster")
