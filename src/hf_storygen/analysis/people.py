"""The people of a story: which names are one person's, and whom "he" and "she" stand for."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .clauses import Token, children


def _by_word(he: str, she: str) -> dict[str, str]:
    return dict.fromkeys(he.split(), "he") | dict.fromkeys(she.split(), "she")


PRONOUNS = _by_word("he him his himself", "she her hers herself")
_GENDERED = _by_word(
    "mr sir lord king prince uncle man boy father dad son brother husband boyfriend grandfather",
    "mrs ms miss madame lady queen princess aunt woman girl mother mom daughter sister wife girlfriend grandmother",
)
_TITLES = {*_GENDERED, "dr", "doctor", "captain", "professor", "colonel", "major", "general", "inspector", "count"}
# The parser often takes a rare name for a place or a firm, and those do not do these things.
_HUMAN_VERBS = {
    *("admit", "ask", "believe", "cry", "decide", "die", "feel", "find", "go", "hate", "kill", "kiss", "know", "laugh"),
    *("learn", "leave", "love", "marry", "meet", "realize", "see", "smile", "tell", "think", "try", "visit", "want"),
}
_PLACE_PREPOSITIONS = {"in", "at", "into", "near", "across", "outside"}
_FADING, _FORGOTTEN = 0.5, 0.05  # of salience, from one sentence to the next


@dataclass(eq=False)
class Referent:
    words: frozenset[str]
    gender: str | None
    mentions: list[Token] = field(default_factory=list)
    is_named_person: bool = False


def name_tokens(head: Token) -> list[Token]:
    start = head.i
    while start and head.doc[start - 1].dep_ == "compound" and head.doc[start - 1].text[0].isupper():
        start -= 1
    return list(head.doc[start : head.i + 1])


def given_name(head: Token) -> Token:
    """The word that heads a person's name is its first, as in Universal Dependencies, not counting titles."""
    named = (each for each in name_tokens(head) if each.ent_type_ == "PERSON" == head.ent_type_)
    return next((each for each in named if each.lower_.rstrip(".") not in _TITLES), head)


def _is_subject(token: Token) -> bool:
    return token.dep_ in ("nsubj", "nsubjpass") or (token.dep_ in ("conj", "appos") and _is_subject(token.head))


def _names(sentences: Sequence[Any], genders: Mapping[str, str]) -> list[Referent]:
    """ "John Smith", "John" and "Mr. Smith" are one, and "Mrs. Smith" is another."""
    proper = {token.text for sentence in sentences for token in sentence if token.pos_ == "PROPN"}
    referents: list[Referent] = []
    for head in (token for sentence in sentences for token in sentence if token.text[0].isupper()):
        is_name = head.pos_ == "PROPN" or (head.pos_ == "NOUN" and (head.text in proper or head.ent_type_ == "PERSON"))
        if not is_name or head.dep_ == "compound":
            continue
        spelled = [token.lower_.rstrip(".") for token in name_tokens(head)]
        bare = [word for word in spelled if word not in _TITLES] or spelled
        words, gender = frozenset(bare), _GENDERED.get(spelled[0]) or genders.get(bare[0].capitalize())
        same = (each for each in referents if words <= each.words or each.words <= words)
        titled = spelled[0] in _GENDERED
        known = next((each for each in same if not titled or each.gender in (gender, None)), None)
        if known is None:
            referents.append(known := Referent(words, gender))
        known.words, known.gender = known.words | words, known.gender or gender
        known.mentions.append(head)
    return referents


def _is_person(mentions: list[Token], genders: Mapping[str, str]) -> bool:
    def is_thing(head: Token) -> bool:
        is_place = head.dep_ == "pobj" and head.head.lower_ in _PLACE_PREPOSITIONS and head.ent_type_ != "PERSON"
        return is_place or head.tag_ == "NNPS" or bool(children(head, "det") and not children(head, "amod"))

    def is_human(head: Token) -> bool:
        first = name_tokens(head)[0]
        acts = _is_subject(head) and head.head.lemma_ in _HUMAN_VERBS
        is_known = first.text in genders and head.ent_type_ not in ("DATE", "TIME")
        return head.ent_type_ in ("PERSON", "") or acts or is_known or first.lower_.rstrip(".") in _TITLES

    if 2 * sum(map(is_thing, mentions)) > len(mentions):
        return False
    return any(map(is_human, mentions)) or sum(map(_is_subject, mentions)) > 1


def find_people(sentences: Sequence[Any], genders: Mapping[str, str]) -> dict[tuple[int, int], Referent]:
    """The named person at each sentence and token that mentions one.

    A pronoun takes the most salient referent that agrees with it (after Lappin and Leass 1994).
    """
    numbers = {id(sentence): number for number, sentence in enumerate(sentences)}
    found: dict[tuple[int, int], Referent] = {}
    for referent in _names(sentences, genders):
        if _is_person(referent.mentions, genders):
            referent.is_named_person = True
            found |= {(numbers[id(head.doc)], head.i): referent for head in referent.mentions}
    salience = Counter[Referent]()
    for number, sentence in enumerate(sentences):
        for token in sentence:
            if token.lower_ in PRONOUNS:
                subjects = {found.get((number, each.i)) for each in _ruled_out(token)}
                if (meant := _most_salient(salience, PRONOUNS[token.lower_], subjects)) is not None:
                    found[number, token.i] = meant
            elif token.lower_ in _GENDERED and token.pos_ == "NOUN" and _is_nameless(token):
                found[number, token.i] = Referent(frozenset(), _GENDERED[token.lower_])
            if (mentioned := found.get((number, token.i))) is not None:
                salience[mentioned] += 2 if _is_subject(token) else 1
        faded = {each: _FADING * value for each, value in salience.items() if value > _FORGOTTEN}
        salience = Counter(faded)
    return {place: referent for place, referent in found.items() if referent.is_named_person}


def _is_nameless(noun: Token) -> bool:
    return noun.dep_ not in ("appos", "attr", "compound") and not children(noun, "appos")


def _ruled_out(pronoun: Token) -> list[Token]:
    """In "Ann loves her", she is not Ann."""
    if pronoun.dep_ not in ("dobj", "dative", "pobj") or pronoun.lower_.endswith("self"):
        return []
    verbs = (each for each in pronoun.ancestors if each.pos_ in ("VERB", "AUX"))
    return next(filter(None, (children(verb, "nsubj", "nsubjpass") for verb in verbs)), [])


def _most_salient(salience: Mapping[Referent, float], gender: str, ruled_out: set[Referent | None]) -> Referent | None:
    agreeing = [each for each in salience if each.gender in (gender, None) and each not in ruled_out]
    meant = max(agreeing, key=lambda each: salience[each] * (1 if each.gender else 0.5), default=None)
    if meant is not None:
        meant.gender = gender
    return meant
