"""The default sampler and the realiser, beside real plots.

python benchmarks/plots.py sampler|text romance_train.jsonl.gz romance_validation.jsonl.gz romance_test.jsonl.gz
"""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

from hf_storygen import build_event_dataset, eventify, pipeline
from hf_storygen.generation.realiser import Plot
from hf_storygen.networks.plot.events import VERB, in_class
from hf_storygen.networks.plot.lexicon import present_tense
from hf_storygen.training.plot import known_events, openings

ROMANCE = ["meet", "love", "marry"]


def random_patterns(plotter, count, seed):
    """Of one to five verbs, each drawn evenly from all that the model knows."""
    rng, tokenizer = random.Random(seed), plotter.tokenizer
    known = [lemma for lemma in tokenizer.lexicon.verbs if tokenizer.knows_verb(tokenizer.lexicon.verb_class(lemma))]
    return [rng.sample(known, 1 + number % 5) for number in range(count)]


def holds(plot):
    remaining = iter(plot["events"])
    return all(any(e[0] == "<PERSON>0" and in_class(e[VERB], name) for e in remaining) for name in plot["pattern"])


def of_plots(plots, corpus_shares):
    outside = Counter(
        event[VERB]
        for plot in plots
        for event in plot["events"]
        if not any(in_class(event[VERB], name) for name in plot["pattern"])
    )
    shares = {verb: count / sum(len(plot["events"]) for plot in plots) for verb, count in outside.items()}
    nearest = max(shares, key=lambda verb: shares[verb] / max(2 * corpus_shares.get(verb, 0), 0.05))
    places = Counter((step, place) for plot in plots for step, place in enumerate(plot["positions"]))
    return {
        "plots": len(plots),
        "hold_the_pattern": fmean(map(holds, plots)),
        "distinct": len({str(plot["events"]) for plot in plots}) / len(plots),
        "score": fmean(plot["score"] for plot in plots),
        "commonest_position_of_a_step": max(places.values()) / len(plots),
        "repeat_an_event": fmean(any(map(list.__eq__, plot["events"], plot["events"][1:])) for plot in plots),
        "verb_nearest_its_limit": [nearest, shares[nearest], corpus_shares.get(nearest, 0)],
        "acceptance_rate": fmean(plot["acceptance_rate"] for plot in plots),
        "drift": fmean(plot["drift"] for plot in plots),
    }


def sampler(plotter, stories, real, seed):
    verbs = Counter(event[VERB] for story in stories for event in story)
    shares = {verb: count / verbs.total() for verb, count in verbs.items()}
    varied = [
        each
        for verbs in random_patterns(plotter, 50, seed)
        for each in plotter(verbs, n=20, text=False, seed=seed + len(verbs) + sum(map(ord, verbs[0])))
    ]
    return {
        "real": {"plots": len(real), "score": float(plotter.model.succession.score(real).mean())},
        "meet love marry": of_plots(plotter(ROMANCE, n=1000, text=False, seed=seed), shares),
        "random patterns": of_plots(varied, shares),
    }


def text(plotter, _stories, real, seed):
    """Also writes blind.txt, with 30 sampled and 30 real plots shuffled, and its key."""
    patterns = [(ROMANCE, 10), (["Ann meets Bo", "Bo betrays Ann"], 10)]
    patterns += [(verbs, 2) for verbs in random_patterns(plotter, 5, seed)]
    asked = [
        (steps, each) for place, (steps, n) in enumerate(patterns) for each in plotter(steps, n=n, seed=seed + place)
    ]
    plots = [plot for _, plot in asked]

    def tells_its_steps(steps, plot):
        told = [step if " " in step else f"{plot['cast']['<PERSON>0']} {present_tense(step)}" for step in steps]
        return all(
            plot["sentences"][place].startswith(step) for step, place in zip(told, plot["positions"], strict=True)
        )

    def names_its_people(plot):
        return all(
            bool(re.search(rf"\b{name}\b", sentence)) == (token in event)
            for event, sentence in zip(plot["events"], plot["sentences"], strict=True)
            for token, name in plot["cast"].items()
        )

    recovered = [
        any(each["sentence"] == place and each["event"][VERB] == event[VERB] for each in found["events"])
        for plot, found in zip(plots, eventify([plot["sentences"] for plot in plots]), strict=True)
        for place, event in enumerate(plot["events"])
    ]
    retold = plotter.realiser([Plot(plotter.tokenizer.decode_events(ids)) for ids in real[:30]], seed)
    mixed = [("sampled", each["text"]) for each in plots] + [("real", each["text"]) for each in retold]
    random.Random(seed).shuffle(mixed)
    Path("blind.txt").write_text("".join(f"{number}. {told}\n" for number, (_, told) in enumerate(mixed, 1)), "utf-8")
    Path("blind-key.json").write_text(json.dumps([kind for kind, _ in mixed]), "utf-8")
    return {
        "plots": len(plots),
        "show_a_placeholder_or_class": fmean(bool(re.search(r"[<>_]|\.n\.|-\d", plot["text"])) for plot in plots),
        "tell_their_steps": fmean(tells_its_steps(*pair) for pair in asked),
        "name_the_right_people": fmean(map(names_its_people, plots)),
        "verb_classes_recovered": fmean(recovered),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["sampler", "text"])
    parser.add_argument("data", nargs="+")
    parser.add_argument("--split", default="test")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    plotter, splits = pipeline("plot-generation"), build_event_dataset(options.data, genre="romance")
    stories, held_out = (known_events(splits[name].to_list(), plotter.tokenizer) for name in ("train", options.split))
    found = globals()[options.measure](plotter, stories, openings(held_out, plotter.tokenizer), options.seed)
    print(json.dumps(found, indent=2))


if __name__ == "__main__":
    main()
