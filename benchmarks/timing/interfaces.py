"""Each feature through Python, the command line and the demo, on a small and a large input."""

import sys
from collections import deque
from itertools import islice
from statistics import median

from common import first_stories, random_storylines
from gradio_client import Client

from hf_storygen import Retriever, eventify, read_stories
from hf_storygen.web.actions import MAX_SENTENCES, Actions
from hf_storygen.web.page import build_page

from .tools import STORYGEN, Data, header, row, run_process, timed, write_lines


def start_up(data: Data) -> None:
    commands = {
        "Importing torch and transformers' modelling code": [
            sys.executable,
            "-c",
            "import transformers.modeling_utils",
        ],
        "`storygen write --model storyline-lstm`": [*STORYGEN, "write", "kite", "storm", "--model", "storyline-lstm"],
        "`storygen --help`": [*STORYGEN, "--help"],
    }
    rounds = [[run_process(*command) for command in commands.values()] for _ in range(3)]
    times = [median(seconds for seconds, _ in runs) for runs in zip(*rounds, strict=True)]
    header("Whole process, median of three", "Time", "Times the first", "Peak")
    for name, seconds, (_, memory) in zip(commands, times, rounds[0], strict=True):
        row(name, f"{seconds:.2f} s", f"{seconds / times[0]:.2f}", memory)


def features(data: Data) -> None:
    """Python and the demo have their models loaded. The command line's time is the whole process's."""
    actions = Actions()
    address = build_page(actions).launch(server_name="127.0.0.1", prevent_thread_lock=True, quiet=True)[1]
    demo, stories = Client(address, verbose=False).predict, first_stories(data.test, 1000)
    storylines = random_storylines(stories)
    plots = [story.sentences for story in islice(read_stories(data.plots), 20)]
    header("Feature", "Python", "Command line", "Its peak", "Demo")

    def measure(name, call, arguments, in_demo=None) -> None:
        python, (seconds, memory) = timed(call)[0], run_process(*STORYGEN, *arguments)
        row(name, f"{python:.2f} s", f"{seconds:.1f} s", memory, f"{timed(in_demo)[0]:.2f} s" if in_demo else "")

    def file(records):
        return write_lines(data.scratch / "input.jsonl", records)

    def write(name, model, count, ending=None) -> None:
        requests = [{"storyline": each, "ending": ending} for each in storylines[:count]]
        cells = [
            *[*storylines[0], *[""] * MAX_SENTENCES][:MAX_SENTENCES],
            *[""] * MAX_SENTENCES,
            *[False] * MAX_SENTENCES,
        ]
        measure(
            name,
            lambda: actions.writers[model](requests, seed=0),
            ["write", "--input", file(requests), "--model", model, "--seed", 0],
            (count, model) == (1, "story-135m") and (lambda: demo(5, ending or "any", "0", *cells, api_name="/write")),
        )

    actions.writers["story-135m"](sentences=1, ending="sad")
    actions.analyze("Ann ran. She won.")
    write("Write 1", "story-135m", 1)
    write("Write 1 with an ending", "story-135m", 1, "sad")
    write("Write 16", "story-135m", 16)
    write("Write 1, storyline-lstm", "storyline-lstm", 1)
    write("Write 256, storyline-lstm", "storyline-lstm", 256)
    measure(
        "Analyze 1",
        lambda: actions.analyzer(stories[:1]),
        ["analyze", file(stories[:1])],
        lambda: demo(" ".join(stories[0]), api_name="/analysis"),
    )
    measure("Analyze 100", lambda: actions.analyzer(stories[:100]), ["analyze", file(stories[:100])])
    measure("Eventify 1 story", lambda: eventify(stories[:1]), ["eventify", file(stories[:1])])
    measure("Eventify 20 plots", lambda: eventify(plots), ["eventify", file(plots)])
    steps = ["meet", "betray", "forgive"]
    measure(
        "Plot 1",
        lambda: actions.plotter(steps, seed=0),
        ["plot", *steps, "--seed", 0],
        lambda: demo(" ".join(steps), 10, "0", api_name="/plot"),
    )
    measure(
        "Plot 100, no text",
        lambda: actions.plotter(steps, n=100, text=False, seed=0),
        ["plot", *steps, "-n", 100, "--no-text", "--seed", 0],
    )
    measure(
        "Retrieve 1, corpus read too",
        lambda: deque(Retriever(data.train).stream([{"storyline": storylines[0]}])),
        ["retrieve", *storylines[0], "--corpus", data.train],
    )
