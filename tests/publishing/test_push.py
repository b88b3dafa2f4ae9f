"""The real huggingface_hub client, against a stand-in Hub."""

import io
import json
import shutil
import traceback
from pathlib import Path

import datasets
import pytest
import toy_plots
import toys
from huggingface_hub import DatasetCard, ModelCard, constants
from processes import WITHOUT_THE_PACKAGE, in_a_new_process
from pyarrow import parquet
from stand_in_hub import READ_TOKEN, TOKEN, Repository

from hf_storygen import (
    InputError,
    adapt,
    build_dataset,
    build_event_dataset,
    load_writer,
    pipeline,
    push,
    story_key,
    train,
)
from hf_storygen.bundled import MODELS, model_names
from hf_storygen.corpora import rocstories
from hf_storygen.publishing.model_card import bundled_card, for_repository, texts

ROOT = Path(__file__).parents[2]


def files_in(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", model_names())
def test_a_bundled_card_is_current_and_its_figures_are_the_manuals(name):
    text, facts = (ROOT / "model_cards" / f"{name}.md").read_text("utf-8"), texts("bundled_models")[name]
    assert text == bundled_card(name), "Run: python -m hf_storygen.publishing.model_card model_cards"
    data, page = ModelCard(text).data, (ROOT / "docs" / facts["page"]).read_text("utf-8")
    assert data.license in ("apache-2.0", "cc-by-sa-4.0") and data.pipeline_tag and len(data.eval_results) > 1
    assert bool(data.base_model) == (MODELS / name / "adapter_config.json").exists()
    assert [value for *_, value in facts["results"] if f" {value}" not in page] == []


def test_all_bundled_models_load_by_id_as_their_cards_say(hub, examples, tmp_path):
    cache = tmp_path / "hub"
    cache.mkdir()
    load_writer(), pipeline("story-analysis")
    for backbone in ("models--HuggingFaceTB--SmolLM2-135M", "models--FacebookAI--roberta-base"):
        (snapshot,) = Path(constants.HF_HUB_CACHE, backbone, "snapshots").iterdir()
        hub.repositories["model", backbone[8:].replace("--", "/")] = Repository(False, files_in(snapshot))
    settings = {"HF_ENDPOINT": hub.address, "HF_TOKEN": TOKEN, "HF_HOME": tmp_path, "HF_HUB_DISABLE_XET": 1}
    done = in_a_new_process("-m", "hf_storygen", "push", "all", "me", **settings)
    assert done.stdout.count("Published privately") == len(model_names()), done.stderr

    blocks = []
    for name in model_names():
        repository = hub.repositories["model", f"me/{name}"]
        assert repository.private and repository.commits == 1
        assert {"README.md", "NOTICE", "tokenizer_config.json"} <= set(repository.files)
        assert ("generation_config.json" in repository.files) == name.endswith(("-lstm", "-135m"))
        card = repository.files["README.md"].decode()
        assert card == for_repository(bundled_card(name), f"me/{name}")
        blocks += examples(card)
    ours, plain = ([each for each in blocks if ("hf_storygen" in each) == wanted] for wanted in (True, False))
    for start, chosen in (("", ours), (WITHOUT_THE_PACKAGE, plain)):
        done = in_a_new_process("-c", start + "\n".join(chosen), **settings)
        assert done.returncode == 0, done.stderr
        printed = dict(zip(model_names(), done.stdout.lower().splitlines(), strict=True))
        for name in ("story-135m", "story-lstm", "storyline-lstm", "valence-lstm"):
            assert printed[name].index("kite") < printed[name].index("storm")
        assert printed["valence-roberta"] == printed["valence-bilstm"] == "happyending"
        assert "marr" in printed["plot-romance"] and "meets" in printed["realiser-135m"]


def test_a_dry_run_writes_exactly_what_is_pushed(logged_in, storygen, tmp_path):
    assert storygen("push", "storyline-lstm", "me/mine", "--dry-run", tmp_path / "out")[0] == 0
    assert logged_in.asked == []
    assert push("storyline-lstm", "mine", public=True) == [f"{logged_in.address}/me/mine"]
    repository = logged_in.repositories["model", "me/mine"]
    assert repository.files == files_in(tmp_path / "out") and not repository.private
    assert "not empty" in storygen("push", "story-lstm", "me/mine", "--dry-run", tmp_path / "out")[2]


def test_what_is_not_asked_to_be_public_is_not(logged_in):
    logged_in.repositories["model", "me/open"] = Repository(private=False)
    with pytest.raises(InputError, match="exists and is public"):
        push("story-lstm", "me/open")
    assert logged_in.repositories["model", "me/open"].commits == 0


@pytest.mark.parametrize(
    ("token", "repo_id", "message"),
    [
        ("", "me/x", "needs a Hub token"),
        ("hf_wrongSecret", "me/x", "does not accept the token"),
        ("hf_split Secret", "me/x", "odd character"),
        (READ_TOKEN, "me/x", "No permission to write to me/x"),
        (TOKEN, "you/x", "No permission to write to you/x"),
        (TOKEN, "a/b/c", "cannot name a repository"),
    ],
)
def test_refusals_are_clear_and_keep_the_token_secret(logged_in, storygen, monkeypatch, token, repo_id, message):
    monkeypatch.setenv("HF_TOKEN", token)
    status, out, err = storygen("push", "story-lstm", repo_id)
    assert status == 2 and message in err and "Secret" not in out + err and not logged_in.repositories
    with pytest.raises(InputError) as raised:
        push("story-lstm", repo_id)
    assert "Secret" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("stage", ["/lfs/", "/commit/"])
def test_an_interrupted_upload_loses_nothing(logged_in, storygen, monkeypatch, caplog, stage):
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)
    push("storyline-lstm", "me/x")
    repository = logged_in.repositories["model", "me/x"]
    before, logged_in.breaks_at = dict(repository.files), stage
    status, out, err = storygen("push", "story-lstm", "me/x")
    assert status == 2 and "broke off" in err and TOKEN not in out + err + caplog.text
    assert repository.files == before
    logged_in.breaks_at = None
    assert storygen("push", "story-lstm", "me/x")[0] == 0 and b"StoryLSTM" in repository.files["config.json"]


def test_a_card_that_the_hub_refuses(logged_in):
    with pytest.raises(InputError, match="license must be a known one"):
        push("story-lstm", "me/x", license="no-such-licence")


def test_push_to_hub_is_whole_and_private(logged_in):
    load_writer("story-lstm")[0].push_to_hub("me/model")
    pipeline("plot-generation").push_to_hub("me/pipeline")
    for repository in logged_in.repositories.values():
        assert repository.private and repository.commits == 1
        assert {"tokenizer_config.json", "model.safetensors", "LICENSE-CODE"} <= set(repository.files)
        card = ModelCard(repository.files["README.md"].decode())
        assert "not measured again" in card.text and "It builds on" in card.text and not card.data.eval_results
    assert len(logged_in.repositories) == 2


def test_a_training_run_has_a_card_and_publishes_nothing_private(
    logged_in, storygen, recipe, corpus, tmp_path, examples
):
    arguments = ["train", recipe(), "--data", corpus, "--output", tmp_path / "run", "--max-steps", 2, "--push"]
    logged_in.repositories["model", "me/x"] = old = Repository(True, {"adapter_config.json": b"{}", "mine.txt": b"hi"})
    status, _, err = storygen(*arguments, "you/x")
    assert status == 2 and "The model is saved in" in err
    card = ModelCard.load(tmp_path / "run" / "README.md")
    assert "model-labelled" in card.text and "ROCStories" not in card.text and card.data.eval_results
    (tmp_path / "run" / "diary.json").write_text("{}")
    status, out, _ = storygen(*arguments, "me/x")
    assert status == 0 and f"Published at {logged_in.address}/me/x" in out
    # Its backbone is a local folder, so it is published merged.
    assert {"model.safetensors", "custom_generate/generate.py", "mine.txt"} <= set(old.files)
    assert [name for name in old.files if name.startswith(("adapter", "checkpoint", "diary"))] == []
    assert [name for name, data in old.files.items() if str(tmp_path.parent).encode() in data] == []
    assert json.loads(old.files["config.json"])["story_format"] == "cued-1"
    assert 'repo = "me/x"' in examples(old.files["README.md"].decode())[0]


def test_training_checks_the_token_first(logged_in, monkeypatch, recipe, tmp_path):
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(InputError, match="needs a Hub token"):
        train(recipe(), "unread.csv", tmp_path / "run", push="me/x")


def test_an_edited_card_is_kept(lstm_recipe, corpus, tmp_path):
    train(lstm_recipe(), corpus, tmp_path / "run", max_steps=1)
    with (tmp_path / "run" / "README.md").open("a") as card:
        card.write("\nMy own words.\n")
    push(tmp_path / "run", "me/x", dry_run=tmp_path / "out", license="mit")
    card = ModelCard.load(tmp_path / "out" / "README.md")
    assert "My own words." in card.text and 'repo = "me/x"' in card.text and card.data.license == "mit"


def test_a_card_as_people_save_it(tmp_path):
    folder = shutil.copytree(MODELS / "story-lstm", tmp_path / "mine")
    for number, encoding in enumerate(["cp1252", "utf-16"]):
        (folder / "README.md").write_text("Written at the café.\r\n", encoding)
        (out,) = push(folder, "me/x", dry_run=tmp_path / str(number))
        card = ModelCard.load(Path(out, "README.md"))
        assert card.text.strip() == "Written at the café." and card.data.pipeline_tag == "text-generation"
    for broken in ("---\nlicense: mit\nMine.", "---\nlanguage: en: [x\n---\n", "---\n- a\n---\n"):
        (folder / "README.md").write_text(broken)
        with pytest.raises(InputError, match=r"top of .*README.md is not valid"):
            push(folder, "me/x", dry_run=tmp_path / "out")
    with pytest.raises(InputError, match="Give a new folder"):
        push(folder, "me/x", dry_run=True)


def test_an_adapted_chains_card_tells_its_pattern_and_its_origin(tmp_path):
    result = adapt(["meet"], tmp_path / "chain", acceptances=8, events=2, seed=0)
    card = ModelCard.load(Path(push(tmp_path / "chain", "me/x", dry_run=tmp_path / "out")[0], "README.md"))
    assert f"`meet-36.3-1`, which {result.probability:.1%}" in card.text
    assert "Wikipedia" in card.text and card.data.license == "cc-by-sa-4.0"


def test_a_plot_model_must_name_a_realiser_that_others_can_load(tmp_path):
    model, tokenizer = toy_plots.plot_model()
    model.config.realiser = str(tmp_path)
    folder = toys.save(tmp_path / "plot", model, tokenizer)
    with pytest.raises(InputError, match="--realiser"):
        push(folder, "me/x", dry_run=tmp_path / "out")
    push(folder, "me/x", dry_run=tmp_path / "out", realiser="me/teller")
    assert json.loads((tmp_path / "out" / "config.json").read_text())["realiser"] == "me/teller"


def test_rocstories_goes_public_only_without_its_text(logged_in, corpus, toy_analyzer, tmp_path, monkeypatch):
    built = build_dataset(corpus, output=tmp_path / "set", analyzer=toy_analyzer)
    (tmp_path / "set" / "README.md").write_text("---\nlicense: mit\n---\nMy own stories.")
    push(tmp_path / "set", "me/own", public=True)
    own = DatasetCard(logged_in.repositories["dataset", "me/own"].files["README.md"].decode())
    assert own.data.license == "mit" and "My own stories." in own.text
    assert len(rocstories._KEYS.read_bytes()) > 80_000 * 8
    one = " ".join(built["test"][0]["sentences"]).upper()  # a single known story is enough, however it is cased
    (tmp_path / "keys").write_bytes(bytes.fromhex(story_key([one])))
    monkeypatch.setattr(rocstories, "_KEYS", tmp_path / "keys")
    for options in ({}, {"dry_run": tmp_path / "out"}):
        with pytest.raises(InputError, match="no licence to redistribute"):
            push(tmp_path / "set", "me/roc", public=True, **options)
    assert ("dataset", "me/roc") not in logged_in.repositories and not (tmp_path / "out").exists()
    push(tmp_path / "set", "me/private")
    assert logged_in.repositories["dataset", "me/private"].private

    push(tmp_path / "set", "me/labels", public=True, labels_only=True)
    files = logged_in.repositories["dataset", "me/labels"].files
    rows = parquet.read_table(io.BytesIO(files["data/test.parquet"])).to_pylist()
    assert set(rows[0]) == {"story_key", "storyline", "valence", "valence_scores"}
    assert [row["story_key"] for row in rows] == list(map(story_key, built["test"]["sentences"]))
    assert "Mostafazadeh" in DatasetCard(files["README.md"].decode()).text


def test_an_event_data_set_loads_as_published(tmp_path):
    built = build_event_dataset(toy_plots.write_plots(tmp_path / "plots.jsonl", 8), output=tmp_path / "set")
    for labels_only in (False, True):
        (folder,) = push(tmp_path / "set", "me/x", dry_run=tmp_path / str(labels_only), labels_only=labels_only)
        loaded = datasets.load_dataset(folder)
        assert {name: len(rows) for name, rows in loaded.items()} == {name: len(rows) for name, rows in built.items()}
        assert ("clause" in loaded["train"][0]["events"][0]) == ("title" in loaded["train"].features) != labels_only
