"""Results as HTML. Every text passes through `escape`."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from ..corpora.story import ENDING_OF_VALENCE
from ..networks.story.words import as_any_mention

STYLE = """
.card { border: 1px solid var(--border-color-primary); border-radius: 12px; padding: 14px 18px;
  background: var(--block-background-fill); overflow-wrap: anywhere; }
.card + .card, .cards + div { margin-top: 12px; }
.cards { display: grid; gap: 12px; grid-template-columns: repeat(auto-fit, minmax(240px, 1fr)); }
.cards .card + .card { margin-top: 0; }
.card h3 { margin: 0 0 6px; font-size: 0.9rem; opacity: 0.7; }
.story { font: 1.15rem/1.7 Georgia, serif; margin: 0; }
.card mark { background: #fde68a; color: #1c1917; border-radius: 4px; padding: 0 3px; }
.card .quiet { opacity: 0.7; font-size: 0.9rem; }
.card .line { display: flex; flex-wrap: wrap; gap: 2px 16px; align-items: baseline; padding: 5px 0; }
.card .line + .line { border-top: 1px solid var(--border-color-primary); }
.card .line > * { flex: 1 1 260px; margin: 0; }
.card .slot { display: inline-block; margin: 1px 4px 1px 0; padding: 0 7px; border-radius: 9px; font-size: 0.85rem;
  background: var(--background-fill-secondary); border: 1px solid var(--border-color-primary); }
.card meter { width: 100%; }
.card img { width: 100%; max-width: 600px; border-radius: 8px; }
"""


def card(title: str, body: str) -> str:
    return f'<div class="card"><h3>{escape(title)}</h3>{body}</div>'


def side_by_side(cards: Sequence[str]) -> str:
    return f'<div class="cards">{"".join(cards)}</div>'


def note(text: str) -> str:
    return f'<p class="quiet">{escape(text)}</p>'


def story(sentences: Sequence[str], keywords: Sequence[str | None] = (), unfinished: bool = False) -> str:
    marked = map(_highlighted, sentences, [*keywords, *[None] * len(sentences)])
    return f'<p class="story">{" ".join(marked)}{" …" * unfinished}</p>'


def _highlighted(sentence: str, keyword: str | None) -> str:
    if not keyword or not (found := as_any_mention([keyword]).search(sentence)):
        return escape(sentence)
    return f"{escape(sentence[: found.start()])}<mark>{escape(found[0])}</mark>{escape(sentence[found.end() :])}"


def _slots(words: Sequence[str | None]) -> str:
    return "".join(f'<span class="slot">{escape(word)}</span>' for word in words if word)


def _lines(pairs: Sequence[tuple[str, str]]) -> str:
    return "".join(f'<div class="line"><div>{left}</div><div>{right}</div></div>' for left, right in pairs)


def analysis(result: Mapping[str, Any]) -> str:
    meters = "".join(
        f'<div>{ENDING_OF_VALENCE[name].capitalize()} {score:.0%}<meter value="{score:.3f}"></meter></div>'
        for name, score in result["scores"].items()
    )
    storyline = story(result["sentences"], result["storyline"]) + _slots(result["storyline"])
    ending = f"Ending: {ENDING_OF_VALENCE[result['valence']]}"
    return side_by_side([card("Storyline", storyline), card(ending, meters)])


def events(found: Mapping[str, Any]) -> str:
    def told(event: Mapping[str, Any]) -> str:
        return " · ".join(filter(None, event["words"]))

    if not found["events"]:
        return card("Events", note("No verb with a subject was found."))
    summary = story([" → ".join(told(found["events"][place]) for place in found["summary"])])
    lines = _lines([(escape(told(each)), _slots(each["event"])) for each in found["events"]])
    return card("Summary, by the Skipping RNN", summary) + card("Events", lines)


def plot(result: Mapping[str, Any], trace: bytes) -> str:
    sentences = [
        f"<mark>{escape(text)}</mark>" if place in result["positions"] else escape(text)
        for place, text in enumerate(result["sentences"])
    ]
    slots = (_slots([result["cast"].get(token, token) for token in event]) for event in result["events"])
    lines = _lines([(f'<p class="story">{text}</p>', each) for text, each in zip(sentences, slots, strict=True)])
    picture = f'<img alt="Each chain\'s score by sweep" src="data:image/png;base64,{b64encode(trace).decode()}">'
    about = note(f"{result['acceptance_rate']:.0%} of the moves were accepted. The plot is one chain's last state.")
    return card("Sentences and their events", lines) + card("The sampler's trace", picture + about)
