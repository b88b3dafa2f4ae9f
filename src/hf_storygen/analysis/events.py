"""The eventifier: stories to events (Martin et al. 2018), with a cast that holds through each story."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from ..bundled import DEFAULT_PLOT_MODEL
from ..corpora.markup import without_markup
from ..errors import InputError
from ..loading import model_file
from ..networks.plot.events import ANY_PERSON, ANYTHING, NEGATED, person
from ..networks.plot.lexicon import LEXICON_FILE, Lexicon
from .clauses import Clause, Token, clauses
from .people import PRONOUNS, Referent, find_people, given_name
from .plain_clause import plain_clause

PARSER = "en_core_web_sm"
RULES_VERSION = 1  # part of the cache's key

_PRONOUN_CLASSES = {
    **{word: {"he": "male.n.02", "she": "female.n.02"}[gender] for word, gender in PRONOUNS.items()},
    **dict.fromkeys(["i", "me", "myself", "we", "us", "ourselves"], ANY_PERSON),
    **dict.fromkeys(["they", "them", "themselves"], "physical_entity.n.01"),
}
_STORIES_AT_A_TIME = 32


@cache
def load_parser() -> Any:
    download = f"python -m spacy download {PARSER}"
    try:
        import_module("spacy")
        return import_module(PARSER).load()
    except ModuleNotFoundError as error:
        if error.name == PARSER:
            raise InputError(f"Eventifying needs spaCy's English parser. Run: {download}") from error
        raise InputError(
            f'Eventifying needs spaCy. In the checkout, run: pip install ".[events]" && {download}'
        ) from error


def load_lexicon(source: str | Path) -> Lexicon:
    """From a lexicon file, or from the plot model that holds one."""
    file = source if Path(source).is_file() else model_file(source, LEXICON_FILE)
    try:
        return Lexicon.load(file or "")
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"{source} holds no lexicon. Name a plot model such as {DEFAULT_PLOT_MODEL}, "
            "or a file from `storygen lexicon`."
        ) from error


class Eventifier:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    @property
    def fingerprint(self) -> str:
        parts = [RULES_VERSION, load_parser().meta["version"], self.lexicon.to_json()]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def __call__(self, stories: Iterable[Sequence[str]]) -> Iterator[list[dict[str, Any]]]:
        """The events of each story, given as its sentences."""
        remaining = iter(stories)
        while chunk := list(islice(remaining, _STORIES_AT_A_TIME)):
            parsed = load_parser().pipe((without_markup(each) for story in chunk for each in story), batch_size=128)
            yield from (self.events(list(islice(parsed, len(story)))) for story in chunk)

    def events(self, sentences: Sequence[Any]) -> list[dict[str, Any]]:
        """Of one story's parsed sentences."""
        people = find_people(sentences, self.lexicon.genders)
        cast: dict[Referent, str] = {}
        events: list[dict[str, Any]] = []
        for number, sentence in enumerate(sentences):

            def placeholder(token: Token, number: int = number) -> str | None:
                referent = people.get((number, token.i))
                return None if referent is None else cast.setdefault(referent, person(len(cast)))

            for clause in clauses(sentence):
                subject, *others = (
                    None if head is None else placeholder(head) or self._generalised(head)
                    for head in (clause.subject, clause.object, clause.modifier)
                )
                lemma = self._lemma(clause)
                events.append(
                    {
                        "event": [subject, NEGATED * clause.negated + self.lexicon.verb_class(lemma), *others],
                        "words": [None if head is None else given_name(head).text for head in clause.heads],
                        "sentence": number,
                        "lemma": lemma,
                        "clause": plain_clause(clause, placeholder),
                    }
                )
        genders = {token: referent.gender for referent, token in cast.items()}
        return [event | {"genders": [genders.get(token) for token in event["event"]]} for event in events]

    def _lemma(self, clause: Clause) -> str:
        lemma = clause.verb.lemma_.lower()
        return lemma if lemma in self.lexicon.verbs else self.lexicon.lemma(clause.verb.lower_) or lemma

    def _generalised(self, token: Token) -> str:
        if token.pos_ in ("PRON", "DET") or token.lower_ in _PRONOUN_CLASSES:
            return _PRONOUN_CLASSES.get(token.lower_, ANYTHING)
        if token.ent_type_:
            return ANY_PERSON if token.ent_type_ == "PERSON" else f"<{token.ent_type_}>"
        if token.pos_ in ("ADJ", "VERB", "ADV") and token.is_alpha:
            return token.lower_
        return self.lexicon.noun_class(token.lemma_.lower(), token.lower_)
