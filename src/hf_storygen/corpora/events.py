"""Film plots, or any stories, to a cached `DatasetDict` of their events."""

import hashlib
import json
import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, Features, List, Value

from ..analysis.events import Eventifier, load_lexicon
from ..bundled import DEFAULT_PLOT_MODEL
from ..errors import InputError
from ..networks.plot.lexicon import Lexicon
from .cache import cache_folder
from .files import new_folder, written_whole
from .markup import without_markup
from .reader import read_all
from .sentences import clean, split_sentences
from .splits import split_stories
from .story import Story

logger = logging.getLogger(__name__)

_TEXTS = List(Value("string"))
_STORY = {"sentences": _TEXTS, "title": Value("string")}
_EVENT = {"event": _TEXTS, "words": _TEXTS, "sentence": Value("int32")}
_EVENT |= {"lemma": Value("string"), "clause": Value("string"), "genders": _TEXTS}
_SENTENCES_A_WORKER = 2000  # fewer are parsed before another process has started


def build_event_dataset(
    data: str | Path | Iterable[str | Path],
    *,
    output: str | Path | None = None,
    text_column: str | None = None,
    genre: str | None = None,
    lexicon: str | Path = DEFAULT_PLOT_MODEL,
    workers: int | None = None,
    cache_dir: str | Path | None = None,
) -> DatasetDict:
    """Read, clean, split and eventify stories."""
    folder = None if output is None else new_folder(output)
    dataset = event_splits(read_all(data, text_column), load_lexicon(lexicon), genre, workers, cache_dir)
    if folder:
        with written_whole(folder) as staging:
            dataset.save_to_disk(str(staging))
    return dataset


def event_splits(
    stories: Sequence[Story],
    lexicon: Lexicon,
    genre: str | None = None,
    workers: int | None = None,
    cache_dir: str | Path | None = None,
) -> DatasetDict:
    if workers is not None and workers < 1:
        raise InputError(f"--workers is {workers}. It must be at least 1.")
    eventifier, cache = Eventifier(lexicon), cache_folder(cache_dir)
    splits = split_stories(map(_cleaned, _of_genre(stories, genre) if genre else stories))
    return DatasetDict({name: _eventified(each, eventifier, workers, cache) for name, each in splits.items()})


def _of_genre(stories: Sequence[Story], genre: str) -> Sequence[Story]:
    if all(story.genres is None for story in stories):
        logger.warning("The corpus tells no genres, so all of it is taken as %s.", genre)
        return stories
    wanted = re.compile(r"\b" + re.escape(genre.lower()).replace("romance", "roman(?:ce|tic)"), re.IGNORECASE)
    kept = [story for story in stories if story.genres is None or any(map(wanted.search, story.genres))]
    if not kept:
        known = sorted({each for story in stories for each in story.genres or ()})[:12]
        raise InputError(
            f"No story is of the genre {genre!r}. Choose one of the corpus's, such as: {', '.join(known)}."
        )
    logger.info("Kept %d of %d stories as %s.", len(kept), len(stories), genre)
    return kept


def _cleaned(story: Story) -> Story:
    text = clean(without_markup(" ".join(story.sentences)))
    return (
        story if text == " ".join(story.sentences) else replace(story, sentences=split_sentences(text) if text else [])
    )


def _eventified(stories: list[Story], eventifier: Eventifier, workers: int | None, cache: Path) -> Dataset:
    columns: dict[str, Any] = {name: [getattr(story, name) for story in stories] for name in _STORY}
    key = hashlib.sha256(json.dumps([eventifier.fingerprint, columns]).encode()).hexdigest()[:32]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    processes = workers or min(cores, sum(map(len, columns["sentences"])) // _SENTENCES_A_WORKER)
    return Dataset.from_dict(columns, Features(_STORY)).map(
        lambda batch: {"events": list(eventifier(batch["sentences"]))},
        batched=True,
        batch_size=32,
        features=Features(_STORY | {"events": List(_EVENT)}),
        cache_file_name=str(cache / f"events-{key}.arrow"),
        new_fingerprint=key,
        num_proc=processes if processes > 1 else None,
        desc="Eventifying",
    )
