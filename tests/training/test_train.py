import json
from pathlib import Path

import pytest
import torch
import toys
import transformers
from peft import PeftModel

from hf_storygen import InputError, load_writer, pipeline, read_stories, train
from hf_storygen.evaluation.metrics import storylines_followed
from hf_storygen.networks.story.formats import prompt_for
from hf_storygen.networks.story.request import make_request
from hf_storygen.networks.story.speller import Speller
from hf_storygen.training import run_folder, writer
from hf_storygen.training.lora import load_with_adapter
from hf_storygen.training.recipe import load_recipe
from hf_storygen.training.story_loss import IGNORED, StoryLoss
from hf_storygen.training.writer import WriterTask

CPU = torch.device("cpu")
STATE = "checkpoint/state.safetensors"


def test_a_writer_learns_loads_and_trains_further(recipe, corpus, tmp_path, toy_writer):
    result = train(recipe(), corpus, tmp_path / "first")
    assert result["best"]["perplexity"] < result["history"][0]["perplexity"] / 2
    story = pipeline("story-generation", tmp_path / "first")(storyline=toys.THINGS[:5], seed=0)
    assert storylines_followed([story["sentences"]], [toys.THINGS[:5]]) == 1

    further = train(recipe(), corpus, tmp_path / "second", from_=tmp_path / "first", max_steps=2)
    assert further["step"] == 2
    assert further["history"][0]["perplexity"] == pytest.approx(result["best"]["perplexity"], rel=0.02)

    # However it is loaded, it is known as trained.
    model, tokenizer = load_writer(tmp_path / "second")
    toys.save(tmp_path / "merged", model, tokenizer)
    plain = transformers.AutoModelForCausalLM.from_pretrained
    models = [model, plain(tmp_path / "merged"), plain(tmp_path / "second")]
    models.append(PeftModel.from_pretrained(plain(toy_writer), tmp_path / "second"))
    assert [prompt_for(each, tokenizer).story_format for each in [*models, plain(toy_writer)]] == ["cued-1"] * 4 + [
        None
    ]


def test_a_classifier_learns_and_loads(recipe, tmp_path, tokenizer):
    base = toys.save(tmp_path / "encoder", toys.encoder(tokenizer), tokenizer)
    corpus = toys.write_corpus(tmp_path / "labelled.csv", 300)
    train(recipe(task="valence", base=base, epochs=12), corpus, tmp_path / "out")
    stories = list(read_stories(corpus))
    results = pipeline("story-analysis", tmp_path / "out")(stories)
    assert sum(result["valence"] == story.valence for result, story in zip(results, stories, strict=True)) > 280


def test_another_runs_folder_is_never_overwritten(recipe, corpus, tmp_path):
    with pytest.raises(InputError, match="not empty"):
        train(recipe(), corpus, tmp_path)
    train(recipe(), corpus, tmp_path / "out", max_steps=1)
    before = (tmp_path / "out" / STATE).read_bytes()
    with pytest.raises(InputError, match="another seed"):
        train(recipe(seed=1), corpus, tmp_path / "out")
    with pytest.raises(InputError, match="another corpus"):
        train(recipe(), toys.write_corpus(tmp_path / "other.csv", 50), tmp_path / "out")
    assert (tmp_path / "out" / STATE).read_bytes() == before


def test_checkpoints_keep_shared_storage_and_survive_a_full_disk(tmp_path, monkeypatch):
    def flat_model(start):
        weights = torch.arange(start, start + 4.0)  # one storage, as cuDNN lays out an LSTM
        model = torch.nn.ParameterList([torch.nn.Parameter(weights[:2]), torch.nn.Parameter(weights[2:])])
        return model, {"optimizer": torch.optim.AdamW(model.parameters())}

    def fill_disk(tensors, path, metadata):
        Path(path).write_bytes(b"half")
        raise OSError("No space left on device")

    folder = run_folder.RunFolder(tmp_path)
    folder.save_state(*flat_model(1), {"step": 1})
    monkeypatch.setattr(run_folder, "save_file", fill_disk)
    with pytest.raises(InputError, match="No space"):
        folder.save_state(*flat_model(5), {"step": 2})
    model, optimizers = flat_model(9)
    assert folder.restore_state(model, optimizers) == {"step": 1}
    assert torch.cat(list(model)).tolist() == [1, 2, 3, 4]


def test_trackers_get_the_measures(recipe, corpus, tmp_path):
    with pytest.raises(InputError, match="'nowhere' is not installed"):
        train(recipe(), corpus, tmp_path / "out", tracker="nowhere")
    train(recipe(), corpus, tmp_path / "out", max_steps=2, tracker="tensorboard")
    (events,) = (tmp_path / "out/checkpoint/storygen").glob("events.*")
    assert b"train/loss" in events.read_bytes() and b"validation/perplexity" in events.read_bytes()


def test_long_stories_are_cut_at_a_sentence_end(recipe, corpus):
    task = WriterTask(load_recipe(recipe(max_story_tokens=20)), read_stories(corpus), CPU)
    openings = [sentences[:3] for sentences, _ in toys.stories(120)]
    assert all(sentences in openings for sentences in task.dataset["train"]["sentences"])


def test_the_fast_adapter_layer_matches_peft(recipe):
    model, _ = load_with_adapter(transformers.AutoModelForCausalLM, "CAUSAL_LM", load_recipe(recipe()), CPU)
    weights = list(run_folder.trainable(model.float()).values())
    for weight in weights:
        torch.nn.init.normal_(weight, std=0.1)
    ids = torch.arange(5, 25).view(2, 10)
    fast = torch.autograd.grad(model(ids, labels=ids).loss, weights)
    replaced = [module for module in model.modules() if vars(module).pop("forward", None) is not None]
    assert sum(hasattr(module, "lora_A") for module in replaced) == 14
    torch.testing.assert_close(fast, torch.autograd.grad(model(ids, labels=ids).loss, weights), atol=1e-4, rtol=1e-3)


@pytest.mark.parametrize(("change", "message"), [({"epoks": 2}, "epoks"), ({"epochs": 0}, "epochs.*greater than 0")])
def test_bad_recipes(recipe, change, message):
    with pytest.raises(InputError, match=message):
        load_recipe(recipe(**change))


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "storygen_config.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="newer hf_storygen"):
        load_writer(tmp_path)


def test_a_keyword_is_due_from_the_start_of_its_sentence(recipe, corpus, monkeypatch):
    task = WriterTask(load_recipe(recipe()), read_stories(corpus), CPU)
    monkeypatch.setattr(writer, "random_request", lambda *_: make_request(["ada", "old kite"], sentences=2))
    example = task._example({"sentences": ["Ada walked.", "Ben wanted an old kite there."]}, None)
    decode = task.prompt.speller.decode
    assert decode([token for token in example.due if token >= 0]).startswith(" Ada old old old")
    assert (
        decode([due for due, token in zip(example.due, example.input_ids, strict=True) if due == token])
        == " Ada old kite"
    )


def test_stops_and_look_alikes_count_as_losing_a_keyword():
    model, tokenizer = load_writer("story-135m")
    loss = StoryLoss(model, Speller(tokenizer))
    (losing,) = loss.losing_tokens(tokenizer.encode(" turn"))
    texts = {tokenizer.decode(token) for token in losing}
    assert {".", " turned", " turns"} <= texts and not {" turn", " in", " the"} & texts

    ids = torch.tensor([tokenizer.encode("At last they chose to turn back.")])
    labels = ids.index_fill(1, torch.tensor([0]), IGNORED)
    plain = loss(ids, labels, torch.full_like(ids, IGNORED))
    keyed = loss(ids, labels, torch.tensor([[IGNORED, *[ids[0, 5]] * 5, IGNORED, IGNORED]]))
    assert plain["loss"] == plain["surprisal"] == keyed["surprisal"] < keyed["loss"]
    assert (plain["loss"] / plain["count"]).item() == pytest.approx(model(ids, labels=ids).loss.item(), rel=0.02)
