"""How a request is put to the paper's generators."""

from collections.abc import Sequence
from types import MappingProxyType

from .prompts import Prompt
from .request import ENDINGS, Request

PLAIN_FORMAT, VALENCE_FORMAT, STORYLINE_FORMAT = "plain-1", "valence-1", "storyline-1"

PAD, START, END, BREAK, JOIN, OPEN_SLOT = "<pad>", "<s>", "</s>", "<br>", "<join>", "<open>"
ENDING_TOKENS = {ending: f"<{ending}>" for ending in ENDINGS}
SPECIAL_TOKENS = (PAD, START, END, BREAK, JOIN, OPEN_SLOT, *ENDING_TOKENS.values())  # in the order of their ids


def _ids(*tokens: str) -> list[int]:
    return [SPECIAL_TOKENS.index(token) for token in tokens]


class PlainPrompt(Prompt):
    """`<s> Ann planned a picnic. Ants ate it.</s>`"""

    story_format = PLAIN_FORMAT
    told = frozenset[str]()
    settings = MappingProxyType({"temperature": 0.8})  # hotter, such small models lose their grammar

    def opening(self, request: Request) -> list[int]:
        return _ids(START)

    def closing(self, is_last: bool) -> list[int]:
        return _ids(END) if is_last else []


class ValencePrompt(PlainPrompt):
    """`<s> Ann planned a picnic.<sad> Ants ate it.</s>`"""

    story_format = VALENCE_FORMAT
    told = learned = frozenset({"ending"})

    def cue(self, request: Request, index: int) -> list[int]:
        return _ids(ENDING_TOKENS[request.ending]) if request.ending and index == len(request.fixed) - 1 else []


class StorylinePrompt(PlainPrompt):
    """`<s> Ann<open> red<join> ants` for the encoder, then `<s> Ann planned a picnic.<br> It was hot.<br> ...`"""

    story_format = STORYLINE_FORMAT
    told = learned = frozenset({"storyline"})

    def opening(self, request: Request) -> list[int]:
        ids = _ids(START)
        for keyword in request.keywords:
            ids += self._slot(keyword.split()) if keyword else _ids(OPEN_SLOT)
        return ids + _ids(START)

    def _slot(self, words: Sequence[str]) -> list[int]:
        return [token for word in words for token in _ids(JOIN) + self.spelling(word)][1:]

    def spelling(self, word: str) -> list[int]:
        """A word that takes fewer tokens with a capital is a name, and the decoder can then copy those tokens."""
        return min(self.sentence(word), self.sentence(word[0].upper() + word[1:]), key=len)

    def cue(self, request: Request, index: int) -> list[int]:
        return _ids(BREAK) if index else []

    def closing(self, is_last: bool) -> list[int]:
        return _ids(END if is_last else BREAK)
