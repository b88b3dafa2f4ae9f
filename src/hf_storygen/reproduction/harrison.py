"""The models and the experiment of Harrison et al. (2017)."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from ..bundled import DEFAULT_PLOT_MODEL, DEFAULT_REALISER
from ..corpora.events import event_splits
from ..corpora.story import Story
from ..evaluation.markdown import page, table
from ..evaluation.plots import distinct_share, perplexities, summary_measures
from ..generation.plots import adapt, load_plot_model
from ..networks.plot.adaptive import ACCEPTANCES
from ..networks.plot.events import SLOTS
from ..networks.plot.pattern import Pattern
from ..networks.plot.skipping import padded_stories
from ..training.plot import known_events, openings
from .training import Data, trained

# With the share of the paper's corpus that holds each, and of its adapted chain's samples.
_PAPER_PATTERNS = {
    "amuse-31.1 get-13.5.1-1 fit-54.3": "1.0%, then 85.5%",
    "transfer_mesg-37.1.1-1-1 seem-109-1-1 become-109.1": "1.2%, then 86.1%",
}
_SAMPLES = 1000
_SMALL_ACCEPTANCES = 100
_SMALL = {
    DEFAULT_REALISER: {"max_training_stories": 4, "max_validation_stories": 1, "validations": 1},
    DEFAULT_PLOT_MODEL: {
        **{"embedding_size": 16, "hidden_size": 32, "min_count": 2, "max_training_stories": 300},
        **{"epochs": 1, "min_steps": 60, "validations": 1},
    },
}


def harrison_results(data: Data, stories: list[Story], folder: Path, bundled: bool, small: bool) -> dict[str, Any]:
    name = DEFAULT_PLOT_MODEL
    if not bundled:
        models, changes = folder / "models", _SMALL if small else {}
        realiser = trained(DEFAULT_REALISER, data, models / DEFAULT_REALISER, **changes.get(DEFAULT_REALISER, {}))
        name = trained(name, data, models / name, realiser=realiser, **changes.get(name, {}))
    model, tokenizer = load_plot_model(name)
    splits = event_splits(stories, tokenizer.lexicon, "romance")
    known = {split: known_events(rows.to_list(), tokenizer) for split, rows in splits.items()}
    corpus = padded_stories(list(map(tokenizer.encode_events, known["train"])))["input_ids"]
    acceptances = _SMALL_ACCEPTANCES if small else ACCEPTANCES
    rows = {}
    for verbs in [*_PAPER_PATTERNS, *sorted(model.config.summaries, key=model.config.summaries.get, reverse=True)[:2]]:
        pattern = Pattern(verbs.split(), tokenizer)
        rows[verbs] = {"corpus": float(pattern.holds(corpus).float().mean())}
        rows[verbs] |= _adapted(name, pattern, folder / "chains" / "+".join(pattern.classes), acceptances)
    return {
        "stories": {split: len(each) for split, each in known.items()},
        "events": sum(map(len, known["train"])),
        "perplexity": perplexities(model, openings(known["test"], tokenizer)),
        "summaries": summary_measures(model.skipping, list(map(tokenizer.encode_events, known["test"]))),
        "acceptances": acceptances,
        "table_1": rows,
    }


def _adapted(model: str, pattern: Pattern, folder: Path, acceptances: int) -> dict[str, float]:
    """The measures are saved last, so a folder without them is of a run that was stopped."""
    file = folder / "measures.json"
    if not file.exists():
        shutil.rmtree(folder, ignore_errors=True)
        result = adapt(pattern.classes, folder, model=model, acceptances=acceptances, seed=0)
        plots: torch.Tensor = result.chain.generate(num_return_sequences=_SAMPLES, seed=0).unflatten(1, (-1, SLOTS))
        measures = {
            "initial": result.initial_probability,
            "adapted": float(pattern.holds(plots).float().mean()),
            "distinct": distinct_share(plots),
            "acceptance_rate": result.acceptance_rate,
        }
        file.write_text(json.dumps(measures), "utf-8")
    return json.loads(file.read_text("utf-8"))


def harrison_tables(results: Mapping[str, Any]) -> str:
    sizes = ", ".join(f"{count:,} {split}" for split, count in results["stories"].items())
    rows = [
        [
            verbs,
            f"{each['corpus']:.1%}",
            f"{each['initial']:.2g}",
            *(f"{each[name]:.1%}" for name in ("adapted", "distinct", "acceptance_rate")),
            _PAPER_PATTERNS.get(verbs, ""),
        ]
        for verbs, each in results["table_1"].items()
    ]
    header = ["Pattern", "Corpus", "Initial chain", "Adapted chain", "Distinct", "Accepted", "The paper"]
    summaries = [[name, *(f"{value:.1%}" for value in each.values())] for name, each in results["summaries"].items()]
    sections = {
        f"Table 1: plots that hold the pattern, after {results['acceptances']:,} acceptances": table(header, rows),
        "Perplexity per word of the test plots' first ten events": table(
            ["Model", "Perplexity"], [[name, f"{value:.1f}"] for name, value in results["perplexity"].items()]
        ),
        "Summaries of the test plots": table(
            ["Picks", "Next pick found among five", "Events with the main character"], summaries
        ),
    }
    head = f"# Harrison et al. (2017)\n\nPlots: {sizes}. The training plots hold {results['events']:,} events.\n"
    return page(head, sections)
