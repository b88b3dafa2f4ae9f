"""A built data set's repository: Parquet files and a card."""

import shutil
from pathlib import Path
from typing import Any

import datasets
from huggingface_hub import DatasetCardData

from ..bundled import NOTICE
from ..corpora.rocstories import count_rocstories
from ..corpora.story import story_key
from ..errors import InputError
from ..evaluation.markdown import page, table
from .model_card import own_card

_COLUMNS = {
    "story_key": "A hash of the story: `hf_storygen.story_key(sentences)` matches it to your own copy",
    "sentences": "The story",
    "title": "Its title, if it has one",
    "wrong_ending": "Story Cloze's wrong ending, if it has one",
    "storyline": "One word of each sentence, found by RAKE",
    "valence": "How it ends. Model-labelled by a classifier, unless the story came with a label",
    "valence_scores": "That classifier's probabilities of happyEnding, sadEnding and cannotTell",
    "events": "Subject, verb, object and modifier. Model-labelled, by rules over spaCy's parses",
}
# Named one by one, since a user's own column may hold text.
_LABELS, _EVENT_LABELS = ("storyline", "valence", "valence_scores", "events"), ("event", "sentence")


def write_dataset(
    source: Path, folder: Path, repo_id: str, *, public: bool, labels_only: bool, license: str | None
) -> None:
    own = own_card(source)
    splits = datasets.load_from_disk(str(source))
    if not all("sentences" in rows.features for rows in splits.values()):
        raise InputError(f"{source} has no `sentences` column. Give a folder from `storygen build`.")
    stories = (each for rows in splits.values() for batch in rows.iter(1000) for each in batch["sentences"])
    has_cloze = any(any(rows["wrong_ending"]) for rows in splits.values() if "wrong_ending" in rows.features)
    is_rocstories = count_rocstories(stories) > 0 or has_cloze
    if is_rocstories and public and not labels_only:
        raise InputError(
            f"{source} holds text of ROCStories or Story Cloze, which has no licence to redistribute. "
            "Add --labels-only to publish it without the text, or leave out --public."
        )
    if labels_only:
        splits = {name: _labels(rows) for name, rows in splits.items()}
    for name, rows in splits.items():
        rows.to_parquet(folder / "data" / f"{name}.parquet")
    shutil.copyfile(NOTICE, folder / "NOTICE")
    (folder / "README.md").write_text(
        _card(splits, repo_id, license or own.data.license, own.text, is_rocstories), "utf-8"
    )


def _labels(rows: Any) -> Any:
    def without_text(row: dict[str, Any]) -> dict[str, Any]:
        events = [{name: event[name] for name in _EVENT_LABELS} for event in row.get("events", ())]
        return {"story_key": story_key(row["sentences"])} | ({"events": events} if "events" in row else {})

    features = {"story_key": datasets.Value("string")}
    features |= {name: feature for name, feature in rows.features.items() if name in _LABELS}
    if "events" in features:
        features["events"] = datasets.List({name: features["events"].feature[name] for name in _EVENT_LABELS})
    dropped = [name for name in rows.features if name not in _LABELS]
    return rows.map(without_text, remove_columns=dropped, features=datasets.Features(features), keep_in_memory=True)


def _card(splits: dict[str, Any], repo_id: str, license: str | None, own_text: str, is_rocstories: bool) -> str:
    files = [{"split": name, "path": f"data/{name}.parquet"} for name in splits]
    metadata = DatasetCardData(
        language="en",
        license=license or "unknown",
        annotations_creators="machine-generated",
        task_categories=["text-generation"],
        tags=["hf_storygen"],
        configs=[{"config_name": "default", "data_files": files}],
    )
    columns = list(next(iter(splits.values())).features)
    credits = [own_text.strip()] if own_text.strip() else []
    if not (credits or is_rocstories):
        credits.append("hf_storygen does not know who wrote the stories, or on what terms they may be shared.")
    if is_rocstories:
        credits += [
            "It draws on ROCStories and the Story Cloze Test (Mostafazadeh et al. 2016). Their authors give them out "
            "free but state no licence, so their text must not be made public."
        ]
    if "events" in columns:
        credits.append("Classes come from WordNet 3.0 and VerbNet 3.2.4. NOTICE has their terms.")
    sections = {
        "Use": f'```python\nfrom datasets import load_dataset\n\nprint(load_dataset("{repo_id}")["train"][0])\n```',
        "Splits": table(["Split", "Stories"], [[name, f"{len(rows):,}"] for name, rows in splits.items()]),
        "Columns": table(["Column", "Holds"], [[name, _COLUMNS.get(name, "Its maker's own")] for name in columns]),
        "Credits": "\n\n".join(credits),
        "Limits": "No person checked the labels that models and rules made, and some are wrong.",
    }
    what = "Stories with their labels" if "sentences" in columns else "Stories' labels, without their text"
    head = f"---\n{metadata.to_yaml()}\n---\n\n# {repo_id.split('/')[-1]}\n\n{what}, built with hf_storygen.\n"
    return page(head, sections)
