"""Every model class gives the same outputs when saved and loaded, here and where this package is not installed."""

import json
import shutil
from pathlib import Path

import pytest
import toy_plots
import toys
import transformers
from processes import WITHOUT_PEFT_EITHER, in_a_new_process

from hf_storygen import InputError, load_writer, model_path, pipeline
from hf_storygen.evaluation.metrics import storylines_followed
from hf_storygen.models import AUTO_CLASSES

STORYLINE = ["Zoë", "ice cream", "<s>"]
OUTPUTS = f"""
import torch

@torch.no_grad()
def outputs(model, tokenizer):
    kind, events = model.config.model_type, torch.tensor([[[2, 3, 1, 1], [1, 4, 2, 1], [2, 4, 2, 1], [1, 3, 1, 1]]])
    if kind == "plot":
        return [*map(tokenizer.decode_events, model.generate(["meet", "love"], tokenizer=tokenizer, num_events=3,
                                                             num_return_sequences=4, seed=0))]
    if kind == "valence_bilstm":
        return model(**tokenizer("Ann won.", return_tensors="pt")).logits.tolist()
    inputs = dict(word_chain=[events], event_succession=[events[0]] * 2, skipping_rnn=[events, torch.tensor([4])])
    if kind in inputs:
        return model(*inputs[kind]).logits.tolist()
    options = dict(storyline={STORYLINE}, sentences=3, seed=0, max_sentence_tokens=12, return_dict_in_generate=True)
    stock = model.generate(tokenizer("Ann", return_tensors="pt").input_ids, max_new_tokens=4, do_sample=False)
    return [model.generate(tokenizer=tokenizer, **options).sentences, stock.tolist()]
"""
ELSEWHERE = """
import json, transformers
found = {}
for folder, auto in json.loads(sys.argv[1]).items():
    model = getattr(transformers, auto).from_pretrained(folder, trust_remote_code=True)
    found[folder] = outputs(model, transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=True))
    model.save_pretrained(folder + "-again")
print(json.dumps(found))
"""


def test_every_class_gives_the_same_outputs_everywhere(tmp_path, toy_writer):
    exec(OUTPUTS, here := {})
    plot_model, event_tokenizer = toy_plots.plot_model()
    pairs = [(each, event_tokenizer) for each in (plot_model, *plot_model.children())]
    pairs += map(load_writer, ["story-lstm", "storyline-lstm"])
    pairs += [(each.model, each.tokenizer) for each in [pipeline("story-analysis", "valence-bilstm")]]
    assert {type(model) for model, _ in pairs} == set(AUTO_CLASSES)
    expected, autos = {}, {}
    for model, tokenizer in pairs:
        folder, auto = toys.save(tmp_path / type(model).__name__, model.float(), tokenizer), AUTO_CLASSES[type(model)]
        expected[folder], autos[folder] = here["outputs"](model, tokenizer), auto.__name__
        loaded = auto.from_pretrained(folder), transformers.AutoTokenizer.from_pretrained(folder)
        assert type(loaded[0]) is type(model) and here["outputs"](*loaded) == expected[folder]
        assert {file.suffix for file in Path(folder).iterdir()} == {".json", ".py", ".safetensors"}
    model, tokenizer = load_writer(toy_writer, dtype="float32")  # any other writer carries `custom_generate`
    folder = model.push_to_hub("me/any", dry_run=tmp_path / "any")
    expected[folder], autos[folder] = here["outputs"](model, tokenizer), "AutoModelForCausalLM"

    script = WITHOUT_PEFT_EITHER + OUTPUTS + ELSEWHERE
    done = in_a_new_process("-c", script, json.dumps(autos), HF_HOME=tmp_path / "home")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == expected
    stories = [expected[each][0][0] for each, auto in autos.items() if auto.endswith("LM")]
    assert len(stories) == 3 and storylines_followed(stories, [STORYLINE] * 3) == 1
    for plot in expected[str(tmp_path / "PlotModel")]:
        verbs = iter(event[1] for event in plot)
        assert "meet-36.3-1" in verbs and "admire-31.2-1" in verbs
    assert (tmp_path / "PlotModel-again" / "plot_model.py").exists()


def test_importing_the_models_registers_them():
    script = (
        "import hf_storygen.models, sys, transformers; print(type(transformers.AutoModel.from_pretrained(sys.argv[1])))"
    )
    assert "PlotModel" in in_a_new_process("-c", script, model_path("plot-romance")).stdout


def test_a_saved_pipeline_loads_again(tmp_path):
    write = pipeline("story-generation", "storyline-lstm")
    write.save_pretrained(tmp_path)
    assert transformers.pipeline("story-generation", str(tmp_path))(seed=0) == write(seed=0)


@pytest.mark.parametrize(
    ("name", "weights", "pickled"),
    [("story-135m", "adapter_model", "adapter_model.bin"), ("story-lstm", "model", "pytorch_model.bin")],
)
def test_nothing_is_unpickled(tmp_path, monkeypatch, name, weights, pickled):
    folder = shutil.copytree(model_path(name), tmp_path / "copy")
    (folder / f"{weights}.safetensors").rename(folder / pickled)
    monkeypatch.setattr("torch.load", lambda *_, **__: pytest.fail("unpickled"))
    with pytest.raises(InputError, match="safetensors"):
        load_writer(folder)


def test_a_models_code_runs_only_when_the_user_says_so(storygen, toy_writer, tmp_path):
    folder, mark = Path(shutil.copytree(toy_writer, tmp_path / "theirs")), tmp_path / "ran"
    code = f"import pathlib, transformers\npathlib.Path({str(mark)!r}).touch()\n"
    code += "class Config(transformers.LlamaConfig):\n    model_type = 'theirs'\n"
    (folder / "theirs.py").write_text(code + "class Model(transformers.LlamaForCausalLM):\n    config_class = Config\n")
    auto_map = {"AutoConfig": "theirs.Config", "AutoModelForCausalLM": "theirs.Model"}
    config = json.loads((folder / "config.json").read_text()) | {"model_type": "theirs", "auto_map": auto_map}
    (folder / "config.json").write_text(json.dumps(config))
    arguments = ["write", "kite", "--sentences", 1, "--model", folder]
    status, _, err = storygen(*arguments)
    assert status == 2 and "--trust-remote-code" in err and not mark.exists()
    done = in_a_new_process("-m", "hf_storygen", *arguments, "--trust-remote-code", HF_HOME=tmp_path / "home")
    assert "kite" in done.stdout.lower() and mark.exists()
