import pytest
import torch
import toys
from safetensors.torch import load_file

from hf_storygen import InputError, load_writer, pipeline, read_stories, train
from hf_storygen.corpora.valence_labels import FOLDS, valence_splits
from hf_storygen.evaluation.metrics import keywords_held
from hf_storygen.training.lstm_writer import LstmWriterTask
from hf_storygen.training.muon import orthogonalised
from hf_storygen.training.recipe import load_recipe
from hf_storygen.training.tokenizer import train_tokenizer
from hf_storygen.training.valence import ValenceTask


def test_the_tokenizer_keeps_case_and_spells_anything():
    tokenizer = train_tokenizer((story for story, _ in toys.stories(50)), 400)
    for text in ["Ada wanted a KITE.", "Zoë 雪 🐺", "ada"]:
        assert tokenizer.decode(tokenizer.encode(text), skip_special_tokens=True) == text
    assert tokenizer.is_fast and tokenizer.unk_token is None


def test_the_storyline_model_learns_to_use_keywords_unaided(lstm_recipe, tmp_path):
    corpus = toys.write_corpus(tmp_path / "stories.csv", 300)
    train(
        lstm_recipe(control="storyline", rake_share=0, embedding_size=32, muon_learning_rate=0.01, epochs=12),
        corpus,
        tmp_path / "out",
    )
    storylines = [[thing, place, None, None, None] for thing in toys.THINGS for place in toys.PLACES]
    write = pipeline("story-generation", tmp_path / "out", guarantee=False, temperature=0)
    stories = [story["sentences"] for story in write([{"storyline": each} for each in storylines])]
    assert keywords_held(stories, storylines) > 0.8  # by chance, 0.15


def test_a_plain_model_is_trained_further_to_take_endings(lstm_recipe, tmp_path, monkeypatch, toy_analyzer):
    monkeypatch.setattr(
        "hf_storygen.training.lstm_writer.clear_ending",
        lambda story, _: ["happy", "sad", "neutral"][story["valence"]],  # the toy analyzer is sure of nothing
    )
    corpus = toys.write_corpus(tmp_path / "stories.csv", 300)
    plain = train(lstm_recipe(epochs=3), corpus, tmp_path / "plain")
    recipe = lstm_recipe(control="ending", analyzer=toy_analyzer, epochs=8)
    further = train(recipe, corpus, tmp_path / "out", from_=tmp_path / "plain")
    assert further["history"][0]["perplexity"] < plain["history"][0]["perplexity"] / 10
    write = pipeline("story-generation", tmp_path / "out", choose_ending=False, temperature=0)
    body = next(toys.stories(1))[0][:4]
    endings = [write(sentences=body, ending=ending)["sentences"][-1] for ending in ("happy", "sad", "neutral")]
    assert endings == list(toys.ENDINGS.values())
    assert {each.dtype for each in load_file(tmp_path / "out/model.safetensors").values()} == {torch.float16}
    with pytest.raises(InputError, match="this recipe trains a storyline_lstm"):
        train(lstm_recipe(control="storyline"), corpus, tmp_path / "other", from_=tmp_path / "plain")


def test_the_saved_weights_can_lean_back_to_their_base(lstm_recipe, corpus, tmp_path):
    train(lstm_recipe(), corpus, tmp_path / "base", max_steps=2)
    for name, share in {"whole": 0, "leaning": 0.25}.items():
        train(lstm_recipe(base_share=share), corpus, tmp_path / name, from_=tmp_path / "base", max_steps=3)
    base, whole, leaning = (load_file(tmp_path / name / "model.safetensors") for name in ("base", "whole", "leaning"))
    for name, weight in leaning.items():
        assert not base[name].equal(whole[name])
        torch.testing.assert_close(weight, whole[name].lerp(base[name], 0.25), atol=2e-3, rtol=2e-3)


def test_an_ending_is_also_scored_under_the_opposite_valence(lstm_recipe, corpus, toy_analyzer, monkeypatch):
    endings = iter(["sad", None, "neutral"])
    monkeypatch.setattr("hf_storygen.training.lstm_writer.clear_ending", lambda *_: next(endings))
    recipe = load_recipe(lstm_recipe(control="ending", analyzer=toy_analyzer))
    task = LstmWriterTask(recipe, read_stories(corpus), torch.device("cpu"))
    batch = task.collate([task._example(story, None) for story in task.splits["train"][:3]])
    first, *_, opposed = texts = task.tokenizer.batch_decode(batch["input_ids"])
    assert len(texts) == 4 and first.replace("<sad>", "<happy>") == opposed != first
    weighted = task.tokenizer.decode(batch["labels"][0][batch["weights"][0] > 1])
    assert weighted == task.splits["train"][0]["sentences"][-1] + "</s>"
    without = batch | {"input_ids": batch["input_ids"][:3], "opposed": batch["opposed"][:0]}
    with_contrast, plain = task.model.eval()(**batch), task.model(**without)
    assert with_contrast["loss"] > plain["loss"] + 1
    torch.testing.assert_close(with_contrast["surprisal"], plain["surprisal"])


def test_the_classifier_starts_from_a_language_model_and_learns(lstm_recipe, tmp_path, toy_writer):
    corpus = toys.write_corpus(tmp_path / "stories.csv", 300)
    train(lstm_recipe(), corpus, tmp_path / "plain", max_steps=2)
    recipe = load_recipe(lstm_recipe(task="bilstm-valence", language_model=str(tmp_path / "plain"), epochs=3))
    stories = list(read_stories(corpus))
    start = ValenceTask(recipe, stories, torch.device("cpu")).classifier
    donor, _ = load_writer(tmp_path / "plain", dtype=torch.float32)
    assert torch.equal(start.embed_tokens.weight, donor.embed_tokens.weight)
    assert torch.equal(start.bilstm.forwards.weight_hh_l0, donor.layers[0].weight_hh_l0)
    train(recipe, corpus, tmp_path / "out")
    results = pipeline("story-analysis", tmp_path / "out")(stories)
    assert [result["valence"] for result in results] == [story.valence for story in stories]
    with pytest.raises(InputError, match="not an LSTM language model"):
        train(load_recipe(recipe, language_model=toy_writer), corpus, tmp_path / "other")


def test_a_stronger_classifier_labels_only_unlabelled_training_stories(lstm_recipe, corpus, tmp_path, toy_analyzer):
    unlabelled = tmp_path / "more.txt"
    unlabelled.write_text("\n".join(" ".join(story) for story, _ in toys.stories(200)))  # the corpus's 120, and 80 more
    stories = [*read_stories(corpus), *read_stories(unlabelled)]
    recipe = load_recipe(lstm_recipe(task="bilstm-valence", analyzer=toy_analyzer, max_analyzed_stories=30))
    splits, given = ValenceTask(recipe, stories, torch.device("cpu")).splits, valence_splits(stories)
    added = splits["train"][len(given["train"]) :]
    assert len(added) == 30 and all(0 < max(scores) < 1 for _, scores in added)
    assert not {tuple(story) for story, _ in added} & {tuple(story.sentences) for story in read_stories(corpus)}


def test_each_story_is_tested_in_one_fold_and_not_trained_on_there(corpus):
    stories = list(read_stories(corpus))
    folds = [valence_splits(stories, fold) for fold in range(FOLDS)]
    assert sorted(story.sentences for fold in folds for story in fold["test"]) == sorted(s.sentences for s in stories)
    assert not any(story in fold["train"] + fold["validation"] for fold in folds for story in fold["test"])


def test_training_stops_when_validation_stops_improving(lstm_recipe, corpus, tmp_path):
    recipe = lstm_recipe(task="bilstm-valence", epochs=40, validations=40, patience=3)
    result = train(recipe, corpus, tmp_path / "out")
    assert result["history"][-4] == result["best"] and len(result["history"]) < 40
    assert train(recipe, corpus, tmp_path / "out") == result


@pytest.mark.parametrize("shape", [(96, 24), (24, 96)])
def test_muon_evens_out_singular_values_and_keeps_directions(shape):
    left, _, right = torch.linalg.svd(torch.randn(shape, generator=torch.Generator().manual_seed(0)), False)
    found = left.T @ orthogonalised(left * torch.linspace(1, 20, 24) @ right) @ right.T
    torch.testing.assert_close(found, found.diagonal().diag(), atol=2e-3, rtol=0)
    assert 0.6 < found.diagonal().min() < found.diagonal().max() < 1.25
