"""Any story corpus to a cached `DatasetDict` with its control factors."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Protocol

from datasets import Dataset, DatasetDict, Features, List, Value, concatenate_datasets
from datasets.arrow_writer import ArrowWriter
from filelock import FileLock
from tqdm.auto import tqdm

from ..analysis.storyline import StorylineAnalyzer
from ..analysis.valence import ValenceAnalyzer
from ..bundled import DEFAULT_ANALYZER
from .cache import cache_folder
from .files import new_folder, written_whole
from .reader import stream_all
from .splits import split_places
from .spool import Spool
from .story import Story

SHARD_STORIES = 1024
_FEATURES = {"sentences": List(Value("string")), "title": Value("string"), "wrong_ending": Value("string")}


class Analyzer(Protocol):
    """A control factor: stories in, one or more columns out."""

    @property
    def features(self) -> dict[str, Any]: ...

    @property
    def fingerprint(self) -> str: ...

    def __call__(self, stories: Sequence[Sequence[str]]) -> dict[str, list[Any]]: ...


def build_dataset(
    data: str | Path | Iterable[str | Path],
    *,
    output: str | Path | None = None,
    text_column: str | None = None,
    analyzer: str | Path = DEFAULT_ANALYZER,
    more_analyzers: Sequence[Analyzer] = (),
    cache_dir: str | Path | None = None,
) -> DatasetDict:
    """Read, split and label stories. Labels are cached in shards, so a stopped build goes on where it was."""
    folder = None if output is None else new_folder(output)
    with TemporaryFile(dir=cache_folder(cache_dir)) as file:
        spool = Spool(file)
        places = split_places(spool.keeping(stream_all(data, text_column)))
        splits = {split: spool.select(places.pop(split)) for split in list(places)}
        dataset = label_splits(splits, [*standard_analyzers(analyzer), *more_analyzers], cache_dir)
    if folder:
        with written_whole(folder) as staging:
            dataset.save_to_disk(str(staging))
    return dataset


def standard_analyzers(valence_model: str | Path) -> list[Analyzer]:
    return [StorylineAnalyzer(), ValenceAnalyzer.from_pretrained(valence_model)]


def label_splits(
    splits: Mapping[str, Sequence[Story]], analyzers: Sequence[Analyzer], cache_dir: str | Path | None = None
) -> DatasetDict:
    cache = cache_folder(cache_dir)
    labelled = DatasetDict()
    with tqdm(desc="Labelling", total=sum(map(len, splits.values())), unit=" stories") as progress:
        for split, stories in splits.items():
            shards = []
            for start in range(0, len(stories), SHARD_STORIES):
                shard = stories[start : start + SHARD_STORIES]
                columns = {name: [getattr(story, name) for story in shard] for name in _FEATURES}
                parts = [Dataset.from_dict(columns, Features(_FEATURES))]
                parts += [_cached_labels(analyzer, columns["sentences"], cache) for analyzer in analyzers]
                shards.append(_with_given_valences(concatenate_datasets(parts, axis=1), shard))
                progress.update(len(shard))
            labelled[split] = concatenate_datasets(shards)
    return labelled


def _with_given_valences(rows: Dataset, stories: Sequence[Story]) -> Dataset:
    """A label that came with a story outranks the analyzer's."""
    if "valence" not in rows.features or not any(story.valence for story in stories):
        return rows
    columns = rows.to_dict()
    columns["valence"] = [story.valence or found for story, found in zip(stories, columns["valence"], strict=True)]
    return Dataset.from_dict(columns, rows.features)


def _cached_labels(analyzer: Analyzer, stories: list[list[str]], cache: Path) -> Dataset:
    file = cache / f"{hashlib.sha256(json.dumps([analyzer.fingerprint, stories]).encode()).hexdigest()[:32]}.arrow"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            features, partial = Features(analyzer.features), file.with_suffix(".partial")
            with ArrowWriter(features=features, path=str(partial)) as writer:
                writer.write_batch(features.encode_batch(analyzer(stories)))
                writer.finalize()
            partial.replace(file)
    return Dataset.from_file(str(file))
