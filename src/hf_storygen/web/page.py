"""The page's layout, and what each control calls."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from typing import Any

import gradio as gr

from ..errors import InputError
from ..networks.plot.events import PlotError
from ..networks.story.request import RequestError
from .actions import MAX_EVENTS, MAX_KEYWORD, MAX_LINE, MAX_SENTENCE, MAX_SENTENCES, MAX_STORY, Actions, Sheet

STYLE = """
.gradio-container { max-width: 1040px !important; margin: auto; }
.html-container { padding: 0 !important; }
.row.sentence { align-items: center; gap: 8px; }
.row.sentence .lock { flex: none !important; width: auto; border: none !important; padding: 0 4px; }
textarea[rows="1"] { field-sizing: content; height: auto !important; }
.row.sentence > .form { display: contents; }
@media (max-width: 700px) {
  .row.sentence .text { order: 1; flex: 1 0 100% !important; margin-bottom: 8px; }
  .row.sentence .keyword { flex: 1 1 0 !important; min-width: 0 !important; }
}
"""
# An edit locks its sentence. Gradio's own `input` event misses pasting, deleting and phones' keyboards.
HEAD = """<script>
document.addEventListener("input", ({ target }) => {
  const lock = target.closest(".sentence .text")?.closest(".sentence").querySelector(".lock input");
  if (lock && lock.checked !== Boolean(target.value.trim())) lock.click();
});
</script>"""
_FIRST_KEYWORDS = ["lighthouse", "storm", "boat", "rope", "morning"]
_STORYLINES = [
    ["Mia", "puppy", "park", "leash", "home", "happy"],
    ["Tom", "exam", "alarm", "bus", "", "sad"],
    ["", "cake", "", "oven", "party", "any"],
]
_BEGINNINGS = [
    "Mina entered a baking contest. She practiced all month. She brought her best pie. The judges tried it.",
    "Owen saved all year for a bike. He rode it to school. He left it by the gate. At three he came outside.",
]
_STORIES = [
    "Mary meets John at a dance. He writes her a letter. She loses it in the rain. John leaves the town. "
    "Years later, Mary finds him and marries him.",
    "Sam planted tomatoes. He watered them every day. A frost came in May. It killed every plant.",
]
_WIDE = {"scale": 4, "min_width": 280}
_ONE_QUEUE = {"concurrency_id": "models", "concurrency_limit": 2}


@contextmanager
def _readable_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, PlotError, RequestError) as error:
        raise gr.Error(escape(str(error)), title="Cannot do that", print_exception=False) from None  # shown as HTML


def _seed() -> Any:
    return gr.Textbox(label="Seed", placeholder="random", max_lines=1, min_width=110)  # an empty Number reads as 0


def _answers(action: Callable[..., str], button: str, name: str, inputs: list[Any], examples: list[str]) -> None:
    """A button, examples for the first input, and a place for the result."""
    pressed = gr.Button(button, variant="primary")
    gr.Examples(examples, inputs[0], cache_examples=False)
    result = gr.HTML(elem_id=name, min_height=40)
    gr.on([pressed.click, inputs[0].submit], _readable_errors()(action), inputs, result, api_name=name, **_ONE_QUEUE)


def _write_tab(actions: Actions) -> None:
    shown = len(_FIRST_KEYWORDS)
    story = gr.HTML(Sheet([], [], [], None, None).preview(), elem_id="story")
    with gr.Row():
        write_button = gr.Button("Write", variant="primary", scale=2, min_width=90)
        suggest_button = gr.Button("Suggest keywords", min_width=200)
    rows, keywords, sentences, locks, rewrites = [], [], [], [], []
    for index, keyword in enumerate([*_FIRST_KEYWORDS, *[""] * (MAX_SENTENCES - shown)]):
        bare = {"container": False, "interactive": True}
        with gr.Row(visible=index < shown, elem_classes="sentence") as row:
            options = {"placeholder": "keyword", "max_length": MAX_KEYWORD, "elem_classes": "keyword", "max_lines": 1}
            keywords.append(
                gr.Textbox(keyword, label=f"Keyword {index + 1}", scale=0, min_width=140, **options, **bare)
            )
            options = {"placeholder": "Your own sentence, or the model's", "max_length": MAX_SENTENCE, "max_lines": 4}
            sentences.append(gr.Textbox(label=f"Sentence {index + 1}", elem_classes="text", **options, **bare))
            locks.append(gr.Checkbox(label="Lock", elem_classes="lock", scale=0, min_width=70, **bare))
            rewrites.append(gr.Button("Rewrite", size="md", scale=0, min_width=90))
        rows.append(row)
    with gr.Row():
        ending = gr.Radio(["any", "happy", "sad", "neutral"], value="any", label="Ending", scale=3, min_width=260)
        count = gr.Slider(1, MAX_SENTENCES, shown, step=1, precision=0, label="Sentences", scale=2)
        seed = _seed()
    labels = [", ".join(filter(None, each[:-1])) for each in _STORYLINES]
    gr.Examples(_STORYLINES, [*keywords[:shown], ending], example_labels=labels, cache_examples=False)
    cells = [count, ending, seed, *keywords, *sentences, *locks]

    def write(rewritten: int | None, *values: Any) -> Iterator[dict[Any, Any]]:
        with _readable_errors():
            sheet = Sheet.read(*values)
            for card, result in actions.write(sheet, rewritten):
                if result.get("ending_met") is False:
                    gr.Warning(f"No clearly {result['ending']} ending was found. Rewrite the last sentence.")
                new = zip(sentences, result.get("sentences", ()), sheet.sentences, strict=False)
                yield {story: card} | {box: text for box, text, old in new if text != old}

    @_readable_errors()
    def suggest(*values: Any) -> dict[Any, str]:
        return dict(zip(keywords, actions.suggest(Sheet.read(*values)), strict=False))

    @_readable_errors()
    def preview(*values: Any) -> str:
        return Sheet.read(*values).preview()

    queued = {"show_progress": "minimal", "show_progress_on": story, **_ONE_QUEUE}
    at_once = {"queue": False, "show_progress": "hidden", "api_visibility": "private"}
    write_button.click(partial(write, None), cells, [story, *sentences], api_name="write", **queued)
    suggest_button.click(suggest, cells, keywords, api_name="suggest", **queued)
    for index, button in enumerate(rewrites):
        button.click(partial(write, index), cells, [story, *sentences], api_name=f"rewrite_{index + 1}", **queued)
    edits = [count.change, *(box.change for box in sentences)]
    gr.on(edits, preview, cells, story, trigger_mode="always_last", **at_once)
    count.change(lambda size: [gr.Row(visible=each < size) for each in range(MAX_SENTENCES)], count, rows, **at_once)


def build_page(actions: Actions) -> Any:
    with gr.Blocks(title="hf_storygen", analytics_enabled=False) as page:
        gr.Markdown(
            "# hf_storygen\nEach keyword lands in its own sentence, every time. Edit any sentence to keep it, and "
            "rewrite the rest around it. The models are small, and nothing filters their words."
        )
        with gr.Tab("Write"):
            _write_tab(actions)
        with gr.Tab("Compare"):
            with gr.Row():
                text = gr.Textbox("john, angry, meeting, park, wolf", label="Keywords", max_length=MAX_LINE, **_WIDE)
                seed = _seed()
            examples = ["mia, puppy, park, leash, home", "tom, ice cream, sun"]
            _answers(actions.compare_storylines, "Compare writers", "writers", [text, seed], examples)
            text = gr.Textbox(_BEGINNINGS[0], label="Beginning", max_length=MAX_LINE)
            _answers(actions.compare_endings, "Compare endings", "endings", [text, seed], _BEGINNINGS)
        with gr.Tab("Analyze"):
            text = gr.Textbox(_STORIES[0], label="Story", lines=4, max_length=MAX_STORY)
            _answers(actions.analyze, "Analyze story", "analysis", [text], _STORIES)
        with gr.Tab("Plot"):
            with gr.Row():
                text = gr.Textbox("meet, love, marry", label="Verbs, in order", max_length=MAX_LINE, **_WIDE)
                events = gr.Slider(1, MAX_EVENTS, 8, step=1, precision=0, label="Events", scale=2)
                seed = _seed()
            examples = ["meet, betray, forgive", "Ann meets Bo, Bo buys a ring, Ann leaves Bo"]
            _answers(actions.plot, "Make plot", "plot", [text, events, seed], examples)
    return page.queue(max_size=32)
