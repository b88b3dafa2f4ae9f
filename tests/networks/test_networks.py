import pytest
import torch
import toys
import transformers

from hf_storygen.models import AUTO_CLASSES
from hf_storygen.networks.story.formats import prompt_for
from hf_storygen.networks.story.request import RequestError, make_request
from hf_storygen.networks.story.story_lstm import StoryLSTM
from hf_storygen.networks.story.storyline_lstm import StorylineLSTM
from hf_storygen.networks.story.valence_bilstm import ValenceBiLSTM
from hf_storygen.training.tokenizer import train_tokenizer

TEXTS = ["Ada wanted a kite. One day", "Ben", "drum harbor lamp"]
MODES = {"greedy": {}, "sampling": {"do_sample": True}, "beams": {"num_beams": 3, "num_return_sequences": 2}}
GENERATORS = [StoryLSTM, StorylineLSTM]


@pytest.fixture(scope="module")
def tokenizer():
    return train_tokenizer((story for story, _ in toys.stories(100)), 400)


def network(kind, tokenizer, **options):
    torch.manual_seed(0)
    model = kind(kind.config_class(vocab_size=len(tokenizer), embedding_size=16, hidden_size=24, **options))
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.4)  # large, so that what came before changes what comes next
    if kind is StorylineLSTM:
        model.describe_tokens(tokenizer)
    return model.eval()


def generated(model, tokenizer, texts, **options):
    torch.manual_seed(0)
    ids = model.generate(**tokenizer(texts, padding=True, return_tensors="pt"), max_new_tokens=12, **options)
    return tokenizer.batch_decode(ids, skip_special_tokens=True)


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("mode", MODES)
def test_stock_generate_is_the_same_with_and_without_the_cache(kind, mode, tokenizer):
    model = network(kind, tokenizer)
    cached = generated(model, tokenizer, TEXTS, **MODES[mode])
    assert cached == generated(model, tokenizer, TEXTS, use_cache=False, **MODES[mode])
    assert len(set(cached)) >= len(TEXTS)


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("mode", ["greedy", "beams"])
def test_a_padded_batch_equals_its_rows_alone(kind, mode, tokenizer):
    model = network(kind, tokenizer)
    alone = [story for text in TEXTS for story in generated(model, tokenizer, [text], **MODES[mode])]
    assert generated(model, tokenizer, TEXTS, **MODES[mode]) == alone


def test_the_storyline_models_cache_follows_sentences_and_written_keywords(tokenizer):
    model, source = network(StorylineLSTM, tokenizer), tokenizer("kite harbor", return_tensors="pt")
    story = tokenizer("Ada wanted a kite.<br> The kite lay in the harbor.", return_tensors="pt").input_ids
    whole = model(**source, decoder_input_ids=story).logits
    cache, steps = None, []
    for piece in story.split(3, dim=1):
        output = model(**source, decoder_input_ids=piece, cache=cache)
        cache = output.cache
        steps.append(output.logits)
    torch.testing.assert_close(torch.cat(steps, 1), whole, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("side", ["left", "right"])
def test_the_classifier_pools_over_real_tokens_only(side, tokenizer):
    model = network(ValenceBiLSTM, tokenizer, num_labels=3)
    together = model(**tokenizer(TEXTS, padding=True, padding_side=side, return_tensors="pt")).logits
    alone = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in TEXTS])
    torch.testing.assert_close(together, alone)


@pytest.mark.parametrize("kind", [StoryLSTM, StorylineLSTM, ValenceBiLSTM])
def test_a_saved_network_loads_through_its_auto_class(kind, tokenizer, tmp_path):
    model = network(kind, tokenizer)
    folder = toys.save(tmp_path, model, tokenizer)
    inputs = dict(transformers.AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt"))
    inputs["labels"] = torch.tensor([0, 1, 1]) if kind is ValenceBiLSTM else inputs["input_ids"]
    before, after = model(**inputs), AUTO_CLASSES[kind].from_pretrained(folder)(**inputs)
    assert torch.equal(before.logits, after.logits) and before.loss == after.loss > 0


def test_the_valence_is_one_step_before_the_last_sentence_and_is_not_scored(tokenizer):
    prompt = prompt_for(network(StoryLSTM, tokenizer, story_format="valence-1"), tokenizer)
    ids, written, _ = prompt.whole_story(make_request(ending="sad", sentences=2), ["Ada walked.", "It broke."])
    assert tokenizer.decode(ids) == "<s> Ada walked.<sad> It broke.</s>"
    assert tokenizer.decode([token for token, counts in zip(ids, written, strict=True) if not counts]) == "<s><sad>"


def test_typed_markers_stay_text(tokenizer):
    prompt = prompt_for(network(StorylineLSTM, tokenizer), tokenizer)
    ids = prompt.up_to(make_request(["<s>", "</s>"], sentences=2), ["One <br> <sad> two."])
    assert [token for token in ids if token in tokenizer.all_special_ids or token < 9] == [1, 1]


@pytest.mark.parametrize(
    ("kind", "controls", "message"),
    [
        (StoryLSTM, {"storyline": ["kite"], "guarantee": False}, "cannot be given a storyline"),
        (StoryLSTM, {"title": "Kites"}, "cannot be given a title"),
        (StorylineLSTM, {"title": "Kites"}, "cannot be given a title"),
        (StorylineLSTM, {"ending": "sad"}, "not trained on endings"),
    ],
)
def test_a_control_that_cannot_be_honoured_is_refused(kind, controls, message, tokenizer):
    with pytest.raises(RequestError, match=message):
        network(kind, tokenizer).generate(tokenizer=tokenizer, **controls)
