import pytest
import torch

from hf_storygen import RequestError, load_writer, story_decoder
from hf_storygen.evaluation.metrics import storylines_followed

STORYLINE = ["kite", "Zoë", "ice cream"]
CONTROLS = {"storyline": STORYLINE, "sentences": 3, "seed": 0, "max_new_tokens": 120}


def test_generate_on_a_loaded_writer_and_custom_generate_agree(toy_writer, toy_model):
    model, tokenizer = load_writer(toy_writer, dtype=torch.float32)
    output = model.generate(tokenizer=tokenizer, num_return_sequences=2, return_dict_in_generate=True, **CONTROLS)
    assert storylines_followed(output.sentences, [STORYLINE] * 2) == 1
    assert tokenizer.batch_decode(output.sequences, skip_special_tokens=True) == [*map(" ".join, output.sentences)]
    assert output.sequences.shape[1] <= 120
    custom = toy_model.generate(custom_generate=story_decoder(tokenizer), num_return_sequences=2, **CONTROLS)
    assert torch.equal(custom, output.sequences)


def test_without_controls_generate_is_the_stock_one(toy_writer, toy_model):
    model, _ = load_writer(toy_writer, dtype=torch.float32)
    ids = torch.tensor([[5, 6]])
    assert torch.equal(model.generate(ids, max_new_tokens=5), toy_model.generate(ids, max_new_tokens=5))


def test_each_row_of_input_begins_its_story(toy_model, tokenizer):
    inputs = tokenizer(["Ada wanted a kite.", "One day"], padding=True, padding_side="left", return_tensors="pt")
    requests = [{"storyline": ["drum"]}, {"storyline": ["bell"]}]
    ids = toy_model.generate(
        **inputs, custom_generate=story_decoder(tokenizer), requests=requests, sentences=2, max_new_tokens=60
    )
    first, second = tokenizer.batch_decode(ids, skip_special_tokens=True)
    assert first.startswith("Ada wanted a kite. ") and "drum" in first.lower()
    assert second.startswith("One day") and "bell" in second.lower()


def test_options_that_would_be_ignored_are_refused(toy_model, tokenizer, toy_writer):
    with pytest.raises(RequestError, match="num_beams"):
        toy_model.generate(custom_generate=story_decoder(tokenizer), num_beams=3, **CONTROLS)
    with pytest.raises(RequestError, match="`max_new_tokens` is 10"):
        toy_model.generate(custom_generate=story_decoder(tokenizer), **CONTROLS | {"max_new_tokens": 10})
    with pytest.raises(RequestError, match="tokenizer="):
        load_writer(toy_writer)[0].generate(**CONTROLS)
