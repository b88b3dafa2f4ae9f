"""One step of a pattern, read from a verb, a class id or a few words such as "Ann meets Bo"."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from .events import MAX_CAST, PlotError, in_class, is_class_id, person
from .tokenizer import EMPTY, EventTokenizer

MAX_STEP_CHARACTERS = 200

_DETERMINERS = {"a", "an", "the", "his", "her", "their", "some"}
_PRONOUNS = {"i", "you", "he", "she", "it", "we", "they", "me", "him", "us", "them", "someone"}
_PREPOSITIONS = {
    *("about", "after", "against", "at", "away", "back", "by", "down", "for", "from", "in", "into", "of", "off", "on"),
    *("out", "over", "to", "up", "with"),
}
# Over one letter a word: Name, Determiner, Preposition, or another word.
_SHAPE = re.compile(
    r"(?P<subject>N*)(?P<verb>[wP])(?P<object>N+|D?w)?(?:P+(?P<modifier>N+|D?w)?(?:P+(?P<second>N+))?)?"
)
_EXAMPLES = 'Give a verb, a VerbNet class id, or capitalised names around a verb, as in "Ann meets Bo".'


@dataclass(frozen=True)
class Step:
    verb_class: str
    lemma: str | None = None  # the user's own verb
    subject: str | None = None  # each a token, or None where any will do
    object: str | None = None
    modifier: str | None = None
    rest: str = ""  # the user's words after the verb


def check_name(name: object) -> str:
    text = " ".join(name.split()) if isinstance(name, str) else ""
    if not re.search(r"\w", text) or len(text) > 60 or any(unicodedata.category(each)[0] == "C" for each in text):
        raise PlotError(f"{name!r} cannot be a name. Give up to 60 printable characters, with a letter or digit.")
    return text


def read_step(text: Any, tokenizer: EventTokenizer, cast: list[str]) -> Step:
    """New names are added to `cast`, whose first is the protagonist."""
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_STEP_CHARACTERS:
        raise PlotError(f"A step must be a text of 1 to {MAX_STEP_CHARACTERS} characters. {_EXAMPLES}")
    words = text.strip().rstrip(".!?…").split()
    if len(words) == 1:
        words = [words[0].lower()]
        if is_class_id(words[0]):
            return Step(_known_class(words[0], tokenizer))
    if any(word in ("not", "never") or word.endswith(("n't", "n’t")) for word in words):
        raise PlotError(f"The step {text!r} is negated. A step must be something that happens.")
    shape = _SHAPE.fullmatch("".join(map(_kind, words)))
    if not shape or (shape["second"] and (shape["object"] or not shape["modifier"])):
        raise PlotError(f"Cannot read the step {text!r}. {_EXAMPLES}")

    def token(part: str) -> str | None:
        said = words[slice(*shape.span(part))]
        if not shape[part]:
            return None
        return _member(" ".join(said), cast) if shape[part][0] == "N" else _noun(said[-1], tokenizer)

    lemma = _known_verb(words[shape.start("verb")], tokenizer)
    if lemma == "be" and "by" in words:
        raise PlotError(f"The step {text!r} is passive. Put the one who does it first.")
    if not (shape["subject"] or cast) and "N" in shape[0]:
        raise PlotError(f"The step {text!r} has no subject. Name one, or give a cast.")
    subject, target, modifier = token("subject") or person(0), token("object"), token("modifier")
    if shape["second"]:  # "falls in love with Bo"
        target, modifier = None, token("second")
    if len(words) == 1 and lemma in tokenizer.done_to_people:
        target = person(1)  # so that it is the one who was met who is married
    people = [each for each in (subject, target, modifier) if each and each.startswith("<PERSON>")]
    if len(set(people)) < len(people):
        raise PlotError(f"One person has two roles in {text!r}. Name a different person for each.")
    rest = " ".join(words[shape.end("verb") :])
    return Step(
        tokenizer.lexicon.verb_class(lemma), lemma, subject, target or (EMPTY if rest else None), modifier, rest
    )


def _kind(word: str) -> str:
    if word.lower() in _PRONOUNS or (word.lower() in _DETERMINERS and not word.islower()):
        return "?"
    return "D" if word in _DETERMINERS else "P" if word in _PREPOSITIONS else "w" if word[0].islower() else "N"


def _member(name: str, cast: list[str]) -> str:
    if check_name(name).casefold() not in map(str.casefold, cast):
        cast.append(name)
    if len(cast) > MAX_CAST:
        raise PlotError(f"The plot has more than {MAX_CAST} people. Name fewer.")
    return person([each.casefold() for each in cast].index(name.casefold()))


def _noun(word: str, tokenizer: EventTokenizer) -> str:
    lexicon, forms = tokenizer.lexicon, (word, word.removesuffix("s"), word.removesuffix("es"))
    if word in tokenizer.arguments:
        return word
    if not any(form in lexicon.noun_classes for form in forms):
        raise PlotError(f"Unknown noun {word!r}. If it is a name, capitalise it.")
    return tokenizer.tokens[tokenizer.argument_id(lexicon.noun_class(*forms))]


def _unknown(what: str, word: str, nearest: list[str]) -> PlotError:
    return PlotError(f"Unknown {what} {word!r}. The nearest known are: {', '.join(nearest)}.")


def _known_class(text: str, tokenizer: EventTokenizer) -> str:
    name = re.sub(r"-(?=[a-z])", "_", text)  # the paper writes transfer-mesg
    if any(in_class(verb, name) for verb in tokenizer.verbs):
        return name
    raise _unknown("verb class", text, get_close_matches(name, tokenizer.lexicon.members, 5, 0))


def _known_verb(word: str, tokenizer: EventTokenizer) -> str:
    lexicon = tokenizer.lexicon
    lemma = lexicon.lemma(word) or word
    if tokenizer.knows_verb(lexicon.verb_class(lemma)):
        return lemma
    known = [each for each in lexicon.verbs if tokenizer.knows_verb(lexicon.verb_class(each))]
    raise _unknown("verb", word, get_close_matches(lemma, known, 5, 0))
