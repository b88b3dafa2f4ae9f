"""Invented film plots, and plot models small enough to enumerate."""

import json
import random

import torch

from hf_storygen.networks.plot.lexicon import Lexicon
from hf_storygen.networks.plot.plot_model import PlotConfig, PlotModel
from hf_storygen.networks.plot.tokenizer import EventTokenizer

LEXICON = Lexicon(
    verbs={"meet": "meet-36.3-1", "love": "admire-31.2-1", "marry": "marry-36.2", "betray": "", "fall": ""},
    members={"meet-36.3-1": "meet", "admire-31.2-1": "love", "marry-36.2": "marry"},
    irregular={"meet": "met"},
    nouns={"jewelry.n.01": "ring"},
    names={"she": "Ann"},
)
_MIDDLES = [
    "{a} buys a ring.",
    "{b} writes a letter to {a}.",
    "{b} visits the garden.",
    "{a} is nervous.",
    "{a} loses the letter.",
    "{b} does not trust {a}.",
    "The storm destroys the boat.",
    "{b} sings a song.",
    "{a} waits at the station.",
    "{b} becomes a doctor.",
]


def write_plots(path, count, genres=("Romance Film",)):
    rng = random.Random(path.name)
    with path.open("w") as file:
        for _ in range(count):
            a, b = rng.sample(["Mary", "John", "Susan", "David", "Linda", "Robert"], 2)
            parts = ["{a} meets {b}.", *rng.sample(_MIDDLES, 5), "{a} loves {b}.", *rng.sample(_MIDDLES, 5)]
            plot = " ".join([*parts, "{a} marries {b}."]).format(a=a, b=b)
            print(json.dumps({"title": f"{a} and {b}", "genres": genres, "plot": plot}), file=file)
    return path


def plot_model(arguments=("<empty>", "<PERSON>0"), verbs=("admire-31.2-1", "meet-36.3-1")):
    """With random weights, and a chain that disagrees with them."""
    parts = {"arguments": list(arguments), "verbs": list(verbs), "done_to_people": []}
    tokenizer = EventTokenizer(parts, LEXICON)
    sizes = {"vocab_size": len(tokenizer), "first_verb_id": tokenizer.first_verb_id}
    torch.manual_seed(0)
    config = PlotConfig(
        chain_config=sizes | {"position_smoothing": 3.0, "slot_smoothing": 3.0},
        succession_config=sizes | {"embedding_size": 6, "hidden_size": 6},
        skipping_config=sizes,
    )
    model = PlotModel(config).eval()
    for weight in model.succession.parameters():
        weight.data.normal_(0, 0.9)
    rng = random.Random(0)
    slots = [arguments, verbs, arguments, arguments]
    plots = [tokenizer.encode_events([list(map(rng.choice, slots)) for _ in range(3)]) for _ in range(8)]
    model.chain.count(plots, by_position=False)
    model.chain.count(plots[:4], by_position=True)
    return model, tokenizer


def all_plots(tokenizer, events):
    arguments = torch.arange(1, tokenizer.first_verb_id)
    slots = [arguments, torch.arange(tokenizer.first_verb_id, len(tokenizer)), arguments, arguments]
    return torch.cartesian_prod(*slots * events).view(-1, events, 4)


def total_variation(samples, plots, weights):
    _, kinds = torch.cat([plots.flatten(1), samples.flatten(1)]).unique(dim=0, return_inverse=True)
    gaps = kinds[len(plots) :].bincount(minlength=int(kinds.max()) + 1) / len(samples)
    gaps[kinds[: len(plots)]] -= (weights / weights.sum()).float()
    return float(gaps.abs().sum() / 2)
