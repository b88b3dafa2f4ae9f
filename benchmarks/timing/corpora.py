"""Storylines beside rake-nltk, and corpora of one and ten times ROCStories' size."""

import csv
import sys
from itertools import cycle, islice

from hf_storygen import read_stories
from hf_storygen.analysis.lexicon import STOP_WORDS
from hf_storygen.analysis.storyline import storyline

from .tools import Data, header, row, run_peer, run_process, timed

ROCSTORIES = 98_162
_READ = "import sys, hf_storygen\nfor story in hf_storygen.read_stories(sys.argv[1]): "
_SCRIPTS = {
    "Reading": _READ + "pass",
    "Reading and storylines": "from hf_storygen.analysis.storyline import storyline\n"
    + _READ
    + "storyline(story.sentences)",
    "Building a data set": "import sys, hf_storygen\n"
    "_, file, analyzer = sys.argv\n"
    "hf_storygen.build_dataset(file, output=file + '-set', cache_dir=file + '-cache', analyzer=analyzer)",
}


def storylines(data: Data) -> None:
    stories = [story.sentences for story in islice(read_stories(data.train), 20_000)]
    ours = timed(list, map(storyline, stories))[0]
    theirs = run_peer("rake", {"stories": stories, "stop_words": sorted(STOP_WORDS)}, data)["seconds"]
    header(f"Storylines of {len(stories):,} stories", "Time", "Times ours")
    row("hf_storygen", f"{ours:.2f} s", "")
    row("rake-nltk", f"{theirs:.2f} s", f"{theirs / ours:.2f}")


def _tiny_analyzer(data: Data):
    """Untrained. A real one would take hours here, and its time is linear and measured apart."""
    from hf_storygen.analysis.valence import LABEL_OPTIONS
    from hf_storygen.loading import load_tokenizer
    from hf_storygen.models import ValenceBiLSTM

    tokenizer, folder = load_tokenizer("valence-bilstm"), data.scratch / "analyzer"
    config = ValenceBiLSTM.config_class(vocab_size=len(tokenizer), embedding_size=2, hidden_size=2, **LABEL_OPTIONS)
    ValenceBiLSTM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def scale(data: Data) -> None:
    """The training stories over and over, each made different by a number."""
    stories, analyzer = [story.sentences for story in islice(read_stories(data.train), 20_000)], _tiny_analyzer(data)
    files = {count: data.scratch / f"{count}.csv" for count in (ROCSTORIES, 10 * ROCSTORIES)}
    for count, path in files.items():
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow([f"sentence{number}" for number in range(1, 6)])
            writer.writerows(
                [f"On day {n}, {each[0]}", *each[1:]] for n, each in enumerate(islice(cycle(stories), count))
            )
    del stories
    header("Whole process", *(f"{count:,} stories" for count in files))
    for name, script in _SCRIPTS.items():
        runs = (run_process(sys.executable, "-c", script, path, analyzer) for path in files.values())
        row(name, *(f"{seconds:.0f} s, {memory}" for seconds, memory in runs))
