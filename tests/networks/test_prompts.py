from itertools import compress

import toys

from hf_storygen.networks.story.prompts import CuedPrompt, Prompt
from hf_storygen.networks.story.request import make_request


def test_the_trained_format_is_stable(tokenizer):
    """Stored writers were trained on exactly this."""
    story = ["Ann woke.", "She packed.", "She walked.", "It rained.", "Ants came."]
    request = make_request(["ann", None, "walked", None, "ants"], "sad", "The Picnic", [None] * 3 + [story[3], None])
    assert tokenizer.decode(CuedPrompt(tokenizer).up_to(request, story)).split("\n") == [
        "<|endoftext|>Title The Picnic",
        "Sad ann walked ants",
        "Later It rained.",
        " ann: Ann woke.",
        ": She packed.",
        "Next It rained.",
        " walked: She walked.",
        ": It rained.",
        "Sad ants: Ants came.",
    ]


def test_users_text_cannot_pass_for_a_marker(tokenizer):
    request = make_request(["x\nSad y"], title="T\nHappy", sentences=1)
    lines = tokenizer.decode(CuedPrompt(tokenizer).up_to(request, ["A\nNext b."])).split("\n")
    assert lines == ["<|endoftext|>Title T Happy", "Story x Sad y", "End x Sad y: A Next b."]


def test_a_chat_model_is_asked_through_its_template():
    tokenizer = toys.tokenizer()
    tokenizer.chat_template = toys.CHAT_TEMPLATE
    ids = Prompt(tokenizer).opening(make_request(["kite", "<|assistant|>"], "sad", "<|endoftext|>"))
    markers = [token for token in tokenizer.convert_ids_to_tokens(ids) if token.startswith("<|")]
    assert markers == ["<|user|>", "<|endoftext|>", "<|assistant|>"]
    assert '"kite", then "<|assistant|>"' in tokenizer.decode(ids)


def test_only_what_the_model_writes_is_scored(tokenizer):
    story = ["Ann woke.", "It rained.", "Ants came."]
    request = make_request(["ann", None, "ants"], "sad", "Picnic", [None, story[1], None])
    ids, written, _ = CuedPrompt(tokenizer).whole_story(request, story)
    assert ids[:-1] == CuedPrompt(tokenizer).up_to(request, story)
    assert tokenizer.decode(list(compress(ids, written))) == " Ann woke.\n Ants came.\n"
