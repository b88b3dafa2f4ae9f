"""How a request is put to a model: an opening, then a cue before each sentence."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from .request import CONTROLS, Request
from .speller import Speller
from .words import one_line

CUED_FORMAT = "cued-1"  # the `story_format` of a model trained on `CuedPrompt`


class Prompt:
    """For a model that was not trained on controls: a description or a chat turn, then running prose."""

    story_format: ClassVar[str | None] = None
    learned: ClassVar[frozenset[str]] = frozenset()  # the controls that the model was trained to follow
    told: ClassVar[frozenset[str]] = frozenset(CONTROLS)  # those that it is worth giving with nothing to enforce them
    settings: ClassVar[Mapping[str, float]] = {}  # where such models need other defaults than those of `Settings`

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self.speller = Speller(tokenizer)
        start = tokenizer.bos_token_id if tokenizer.bos_token_id is not None else tokenizer.eos_token_id
        self.start = [] if start is None else [start]

    def opening(self, request: Request) -> list[int]:
        story = "very short story"
        story += f' called "{request.title}"' if request.title else ""
        story += f" with a {request.ending} ending" if request.ending else ""
        if not getattr(self.tokenizer, "chat_template", None):
            # No keywords: shown a list, a base model copies it out.
            return self.start + self.speller.encode_start(f"Here is a {story}, told in simple words.\n\nThe story:")
        wish = f"Tell a {story} in simple sentences."
        if keywords := [f'"{keyword}"' for keyword in request.keywords if keyword]:
            wish += f" It should mention {', then '.join(keywords)}."
        return self._chat_turn(wish) + self.speller.encode_start("Here is what happened one day:")

    def _chat_turn(self, message: str) -> list[int]:
        """The template's own markers become special tokens, and the user's text never does."""
        slot = "\ue000"
        turn = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": slot}], tokenize=False, add_generation_prompt=True, enable_thinking=False
        )
        before, after = (self.speller.encode_start(part, trusted=True) for part in turn.split(slot, 1))
        return before + self.speller.encode_start(message) + after

    def cue(self, request: Request, index: int) -> list[int]:
        return []

    def closing(self, is_last: bool) -> list[int]:
        """The mark that the model was trained to write after a sentence. It is how the next cue begins."""
        return []

    def sentence(self, text: str) -> list[int]:
        return self.speller.encode(" " + one_line(text)) if text else []

    def up_to(self, request: Request, written: Sequence[str]) -> list[int]:
        """The opening and these first sentences, each after its cue."""
        ids = self.opening(request)
        for index, text in enumerate(written):
            ids += self.cue(request, index) + self.sentence(text)
        return ids

    def whole_story(self, request: Request, sentences: Sequence[str]) -> tuple[list[int], list[bool], list[int]]:
        """Its tokens; which the model writes (free sentences, and the mark after each); where sentences start."""
        ids = self.opening(request)
        written = [False] * len(ids)
        closing: list[int] = []
        starts = []
        for index, text in enumerate(sentences):
            cue, sentence, free = self.cue(request, index), self.sentence(text), request.fixed[index] is None
            starts.append(len(ids) + len(cue))
            ids += cue + sentence
            written += [place < len(closing) for place in range(len(cue))] + [free] * len(sentence)
            closing = self.closing(index == len(sentences) - 1) if free else []
        return ids + closing, written + [True] * len(closing), starts


class CuedPrompt(Prompt):
    """The format that writers are trained on, with each control beside the sentence that it governs:

        Title The Picnic
        Sad ann basket ants
         ann: Ann planned a picnic.
        Next She left it on the grass.
         basket: She packed a basket.
        : She left it on the grass.
        Sad ants: Ants ate all of it.

    A marker begins its line, and users' text, always on one line and after a space, cannot pass for one.
    """

    story_format = CUED_FORMAT
    learned = frozenset(CONTROLS)

    def opening(self, request: Request) -> list[int]:
        title = f"Title {request.title}\n" if request.title else ""
        plan = "".join(f" {keyword}" for keyword in request.keywords if keyword)
        return self.start + self.speller.encode_start(title + (request.ending or "story").capitalize() + plan)

    def cue(self, request: Request, index: int) -> list[int]:
        keyword = request.keywords[index] if request.fixed[index] is None else None
        marker = (request.ending or "end").capitalize() if index == len(request.fixed) - 1 else ""
        return self.speller.encode(f"{self._preview(request, index)}\n{marker}{f' {keyword}' if keyword else ''}:")

    def closing(self, is_last: bool) -> list[int]:
        return self.speller.encode("\n")[:1]

    @staticmethod
    def _preview(request: Request, index: int) -> str:
        """The fixed sentence that a run of free ones must lead to, shown before the run's first and last."""
        ahead = next((text for text in request.fixed[index:] if text is not None), None)
        if ahead is None or request.fixed[index] is not None:
            return ""
        if request.fixed[index + 1] is not None:
            return f"\nNext {one_line(ahead)}"
        return f"\nLater {one_line(ahead)}" if index == 0 or request.fixed[index - 1] is not None else ""
