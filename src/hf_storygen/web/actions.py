"""What the page's buttons do. All that a visitor has typed stays in their browser, so nothing here keeps state."""

import io
import re
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any

from ..analysis.eventify import with_summary
from ..analysis.events import Eventifier, load_parser
from ..analysis.storyline import storyline
from ..bundled import DEFAULT_WRITER
from ..errors import InputError
from ..networks.story.sampling import check_number
from ..pipelines import pipeline
from . import markup

MAX_SENTENCES, MAX_EVENTS = 8, 15
MAX_KEYWORD, MAX_SENTENCE, MAX_LINE, MAX_STORY = 40, 300, 600, 5000  # characters
_SUMMARY_EVENTS = 3


def _text(value: Any, name: str, limit: int) -> str | None:
    if len(text := str(value or "").strip()) > limit:
        raise InputError(f"{name} has {len(text):,} characters. Shorten it to {limit:,}.")
    return text or None


def _seed(value: Any) -> int | None:
    if (text := _text(value, "The seed", 18)) and not text.isdecimal():
        raise InputError(f"The seed is {text!r}. Give a whole number from 0, or leave it empty.")
    return int(text) if text else None


def _listed(value: Any, name: str, limit: int) -> list[str]:
    """Parted by commas, or with none by spaces, unless that would take "Ann meets Bo" apart."""
    text = _text(value, f"The list of {name}", MAX_LINE) or ""
    has_roles = name == "steps" and not text.islower()
    items = [each.strip() for each in re.split("[,;\n]" if has_roles or re.search("[,;\n]", text) else " ", text)]
    if len(items := list(filter(None, items))) > limit:
        raise InputError(f"That is {len(items)} {name}. Give at most {limit}.")
    return items


@dataclass(frozen=True)
class Sheet:
    """The Write tab's rows."""

    keywords: list[str | None]
    sentences: list[str | None]
    locked: list[bool]
    ending: str | None
    seed: int | None

    @classmethod
    def read(cls, count: int, ending: str, seed: str, *cells: Any) -> "Sheet":
        check_number("sentences", count, 1, MAX_SENTENCES)
        keywords, sentences, locked = (cells[start : start + count] for start in range(0, len(cells), MAX_SENTENCES))
        return cls(
            [_text(each, "A keyword", MAX_KEYWORD) for each in keywords],
            [_text(each, "A sentence", MAX_SENTENCE) for each in sentences],
            list(map(bool, locked)),
            None if ending == "any" else ending,
            _seed(seed),
        )

    def request(self, rewritten: int | None = None) -> dict[str, Any]:
        """A sentence that is kept outranks its keyword, and a last one the ending."""
        kept = self.locked if rewritten is None else [index != rewritten for index in range(len(self.locked))]
        fixed = [text if keep else None for text, keep in zip(self.sentences, kept, strict=True)]
        if None not in fixed:
            raise InputError("Every sentence is locked. Unlock one, or add a sentence.")
        seed = self.seed
        if seed is not None and rewritten is not None:  # or the same sentence would come again
            seed += 1 + zlib.crc32(ascii(self.sentences[rewritten]).encode())
        keywords = [None if text else keyword for keyword, text in zip(self.keywords, fixed, strict=True)]
        return {"storyline": keywords, "sentences": fixed, "ending": None if fixed[-1] else self.ending, "seed": seed}

    def preview(self) -> str:
        story = markup.story([text or "" for text in self.sentences], self.keywords)
        hint = markup.note("Fill in some keywords, or none, and press Write.")
        return markup.card("Your story", story if any(self.sentences) else hint)


class Actions:
    """Everything is loaded at the start, so that no visitor waits for a download."""

    def __init__(self) -> None:
        names = (DEFAULT_WRITER, "storyline-lstm", "story-lstm", "valence-lstm")
        self.writers = {name: pipeline("story-generation", name) for name in names}
        analyzer = self.writers[DEFAULT_WRITER].judge.analyzer
        self.analyzer = pipeline("story-analysis", analyzer.model, tokenizer=analyzer.tokenizer)
        self.plotter = pipeline("plot-generation")
        self.plotter(["meet"], events=1)  # loads the realiser

    def write(self, sheet: Sheet, rewritten: int | None = None) -> Iterator[tuple[str, dict[str, Any]]]:
        """The story's card as each sentence is written, and at last with the result."""
        request, drafts = sheet.request(rewritten), SimpleQueue[Sequence[str] | None]()
        with ThreadPoolExecutor(1) as pool:
            writing = pool.submit(self.writers[DEFAULT_WRITER], **request, on_sentence=drafts.put)
            writing.add_done_callback(lambda _: drafts.put(None))
            for sentences in iter(drafts.get, None):
                yield markup.card("Writing", markup.story(sentences, sheet.keywords, unfinished=True)), {}
            story = writing.result()
        yield markup.card("Your story", markup.story(story["sentences"], sheet.keywords)), story

    def suggest(self, sheet: Sheet) -> list[str]:
        """For each empty slot, the keyword of its sentence in a quick draft."""
        if all(sheet.keywords):
            raise InputError("Every slot has a keyword. Clear those that you want suggestions for.")
        found = storyline(self.writers["storyline-lstm"](**sheet.request() | {"ending": None})["sentences"])
        return [own or suggested for own, suggested in zip(sheet.keywords, found, strict=True)]

    def compare_storylines(self, text: str, seed: str) -> str:
        keywords = _listed(text, "keywords", MAX_SENTENCES)
        titles = {
            DEFAULT_WRITER: "The default writer",
            "storyline-lstm": "The paper's storyline LSTM",
            "story-lstm": "The paper's plain LSTM, with keywords forced in",
        }
        stories = {title: self.writers[name](storyline=keywords, seed=_seed(seed)) for name, title in titles.items()}
        return markup.side_by_side(
            [markup.card(title, markup.story(each["sentences"], each["storyline"])) for title, each in stories.items()]
        )

    def compare_endings(self, text: str, seed: str) -> str:
        if not (begin := _text(text, "The beginning", MAX_LINE)):
            raise InputError("Write a sentence or more for the story to begin with.")
        rows = []
        for name, title in {DEFAULT_WRITER: "The default writer", "valence-lstm": "The paper's valence LSTM"}.items():
            endings = [{"ending": "happy"}, {"ending": "sad"}]
            cards = []
            for story in self.writers[name](endings, begin=begin, seed=_seed(seed), drafts=1):
                *body, last = story["sentences"]
                missed = "" if story["ending_met"] else markup.note(f"No clearly {story['ending']} ending was found.")
                told = markup.story([*body, last], [*[None] * len(body), last])
                cards.append(markup.card(f"{title}: {story['ending']}", told + missed))
            rows.append(markup.side_by_side(cards))
        return "".join(rows)

    def analyze(self, text: str) -> str:
        if not (story := _text(text, "The story", MAX_STORY)):
            raise InputError("Paste a story first.")
        result = self.analyzer(story)
        try:
            load_parser()
        except InputError as error:
            return markup.analysis(result) + markup.card("Events", markup.note(str(error)))
        (events,) = Eventifier(self.plotter.tokenizer.lexicon)([result["sentences"]])
        found = with_summary(events, self.plotter.model, self.plotter.tokenizer, _SUMMARY_EVENTS)
        return markup.analysis(result) + markup.events(found)

    def plot(self, text: str, events: int, seed: str) -> str:
        check_number("events", events, 1, MAX_EVENTS)
        steps, trace = _listed(text, "steps", MAX_EVENTS), io.BytesIO()
        result = self.plotter(steps or None, events=events, seed=_seed(seed), trace=trace)
        return markup.plot(result, trace.getvalue())
