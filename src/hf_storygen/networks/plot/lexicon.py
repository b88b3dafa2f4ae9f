"""The table from words to classes, which is all that is needed of WordNet and VerbNet."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .events import ANYTHING

LEXICON_FILE = "lexicon.json"

_SUFFIXES = (("s", ""), ("es", ""), ("ies", "y"), ("ed", "e"), ("ed", ""), ("ied", "y"), ("ing", "e"), ("ing", ""))


def _owners(groups: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in groups.items() for word in words.split()}


@dataclass(frozen=True)
class Lexicon:
    """Lists of words are strings, parted by spaces."""

    verbs: dict[str, str]  # each lemma's class, or "" if it has none; the commonest first
    members: dict[str, str]  # each VerbNet class's verbs
    irregular: dict[str, str]  # each lemma's irregular forms
    nouns: dict[str, str]  # each noun class's nouns
    names: dict[str, str]  # the names that "he" and "she" follow
    notice: str = ""

    @classmethod
    def load(cls, file: str | Path) -> "Lexicon":
        return cls(**json.loads(Path(file).read_text("utf-8")))

    def to_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in self.__dataclass_fields__}, indent=0) + "\n"

    @cached_property
    def noun_classes(self) -> dict[str, str]:
        return _owners(self.nouns)

    @cached_property
    def genders(self) -> dict[str, str]:
        return _owners(self.names)

    @cached_property
    def _irregular_lemmas(self) -> dict[str, str]:
        return _owners(self.irregular)

    def verb_class(self, lemma: str) -> str:
        return self.verbs.get(lemma) or lemma

    def noun_class(self, *forms: str) -> str:
        return next((self.noun_classes[form] for form in forms if form in self.noun_classes), ANYTHING)

    def lemma(self, word: str) -> str | None:
        """Of a verb in any inflection. The commoner verb wins, so "saw" is "see"."""
        stems = {word, self._irregular_lemmas.get(word)}
        if word not in self.verbs:
            stems |= {word.removesuffix(suffix) + ending for suffix, ending in _SUFFIXES if word.endswith(suffix)}
            if word.endswith(("ed", "ing")) and (silent_e := re.sub("(ed|ing)$", "e", word)) in self.verbs:
                stems.discard(silent_e[:-1] if re.search("(^|[^aeiou])[aeiou][^aeiouwxy]e$", silent_e) else None)
        return next((lemma for lemma in self.verbs if lemma in stems), None)


def present_tense(lemma: str, plural: bool = False) -> str:
    if lemma == "be":
        return "are" if plural else "is"
    if plural:
        return lemma
    if lemma == "have":
        return "has"
    return re.sub(r"(?<=[^aeiou])y$", "ie", lemma) + ("es" if re.search(r"(s|x|z|ch|sh|[^aeiou]o)$", lemma) else "s")
