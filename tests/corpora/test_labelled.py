import datasets
import pytest
import toys

from hf_storygen import InputError, build_dataset, read_stories
from hf_storygen.corpora import labelled
from hf_storygen.corpora.splits import split_stories
from hf_storygen.corpora.story import Story, story_key
from hf_storygen.corpora.valence_labels import model_labels, valence_splits

STORIES = [Story(sentences, valence=valence) for sentences, valence in toys.stories(120)]


class Lengths:
    """A further control factor, which can be made to fail part of the way."""

    fingerprint = "lengths"

    def __init__(self, limit=None):
        self.features = {"length": datasets.Value("int32")}
        self.seen, self.limit = 0, limit

    def __call__(self, stories):
        if self.seen == self.limit:
            raise KeyboardInterrupt
        self.seen += len(stories)
        return {"length": [len(" ".join(story)) for story in stories]}


def test_features_are_typed_and_the_saved_set_reads_back(corpus, toy_analyzer, tmp_path):
    dataset = build_dataset(corpus, analyzer=toy_analyzer, output=tmp_path / "built")
    assert {split: len(rows) for split, rows in dataset.items()} == {"train": 102, "validation": 12, "test": 6}
    assert dataset["train"].features["valence"].names == ["happyEnding", "sadEnding", "cannotTell"]
    row = dataset["train"][0]
    assert row["title"] == row["sentences"][0][:-1]
    assert all(word in sentence.lower() for word, sentence in zip(row["storyline"], row["sentences"], strict=True))
    names = dataset["train"].features["valence"].names
    assert all(toys.ENDINGS[names[each["valence"]]] == each["sentences"][-1] for each in dataset["train"])
    again = split_stories(read_stories(tmp_path / "built"))
    assert [story.sentences for story in again["test"]] == list(dataset["test"]["sentences"])
    with pytest.raises(InputError, match="not empty"):
        build_dataset(corpus, analyzer=toy_analyzer, output=tmp_path / "built")


def test_unlabelled_stories_get_the_analyzers_label(tmp_path, toy_analyzer):
    (tmp_path / "plain.txt").write_text("\n".join(" ".join(story.sentences) for story in STORIES))
    rows = build_dataset(tmp_path / "plain.txt", analyzer=toy_analyzer)["train"]
    assert all(row["valence_scores"][row["valence"]] == max(row["valence_scores"]) for row in rows)


def test_a_stopped_build_resumes(corpus, toy_analyzer, monkeypatch):
    monkeypatch.setattr(labelled, "SHARD_STORIES", 20)
    with pytest.raises(KeyboardInterrupt):
        build_dataset(corpus, analyzer=toy_analyzer, more_analyzers=[Lengths(limit=40)])
    resumed = Lengths()
    dataset = build_dataset(corpus, analyzer=toy_analyzer, more_analyzers=[resumed])
    assert resumed.seen == 80
    assert all(row["length"] == len(" ".join(row["sentences"])) for row in dataset["train"])


def test_named_splits_are_kept_and_never_trained_on():
    held_out = [Story(STORIES[0].sentences, split="validation"), Story(STORIES[1].sentences, split="test")]
    shouted = Story([sentence.upper() for sentence in STORIES[2].sentences])
    splits = split_stories([*STORIES[:10], shouted, *held_out])
    assert splits == {"train": STORIES[2:10], "validation": held_out[:1], "test": held_out[1:]}


def test_too_few_stories():
    assert all(split_stories(STORIES[:3]).values())
    with pytest.raises(InputError, match="Only 1 different"):
        split_stories(STORIES[:1] * 5)


def test_the_valence_split_depends_on_the_text_alone():
    whole, part = valence_splits(STORIES), valence_splits(STORIES[:30:-1])
    assert all(story in whole[split] for split, stories in part.items() for story in stories)
    assert story_key(["Ben dug a well."]) == story_key(["ben dug", "a well ."]) == "24ffd54dc394d39d"
    assert len(model_labels()) == 8997
