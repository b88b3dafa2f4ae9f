"""Who does what to whom in a parsed sentence. Tokens are spaCy's, with its English dependency labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

Token = Any

_NO_PREDICATE = {"aux", "auxpass", "amod", "compound"}
_RELATIVE = {"who", "whom", "which", "that"}
_TENSED = {"VBZ", "VBP", "VBD", "MD"}
_NOBODY = {"nobody", "none", "neither", "noone"}


@dataclass(frozen=True, slots=True)
class Clause:
    subject: Token | None  # the doer, in a passive too
    verb: Token
    object: Token | None
    modifier: Token | None
    negated: bool
    passive: bool

    @property
    def heads(self) -> tuple[Token | None, ...]:
        return self.subject, self.verb, self.object, self.modifier


def children(token: Token, *labels: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def clauses(sentence: Any) -> Iterator[Clause]:
    """One for each subject, verb and object. A verb with no subject, as in "refuses to marry", tells of no event."""
    for verb in sentence:
        if verb.pos_ not in ("VERB", "AUX") or verb.dep_ in _NO_PREDICATE or not (subjects := _subjects(verb)):
            continue
        passive, objects = _is_passive(verb), _objects(verb, subjects)
        modifier = _modifier(verb)
        if passive:
            agents = [doer for by in children(verb, "agent") for doer in children(by, "pobj")]
            subjects, objects, modifier = agents, subjects, next(iter(objects), modifier)
        for subject, target in product(_referents(subjects), _referents(objects)):
            negated = _is_negated(verb) or _is_nobody(subject, any_noun=True) or _is_nobody(target, any_noun=passive)
            yield Clause(subject, verb, target, modifier and _antecedent(modifier), negated, passive)


def _own_subjects(verb: Token) -> list[Token]:
    return children(verb, "attr") if children(verb, "expl") else children(verb, "nsubj", "nsubjpass")[-1:]


def _shares_subject(verb: Token) -> bool:
    return verb.dep_ == "conj" and not children(verb, "nsubj", "nsubjpass", "expl")


def _subjects(verb: Token) -> list[Token]:
    while _shares_subject(verb):
        verb = verb.head
        if verb.dep_ == "xcomp" and not _own_subjects(verb):
            return []
    return _own_subjects(verb)


def _is_passive(verb: Token) -> bool:
    if children(verb, "auxpass", "nsubjpass"):
        return True
    return _shares_subject(verb) and verb.tag_ == "VBN" and not children(verb, "aux", "dobj") and _is_passive(verb.head)


def _objects(verb: Token, subjects: list[Token]) -> list[Token]:
    complements = [each for each in children(verb, "attr", "acomp") if each not in subjects]
    complements += [each for each in children(verb, "oprd") if each.pos_ == "PROPN"]  # "and called Bo"
    if found := children(verb, "dobj")[-1:] or complements[-1:]:
        return found
    # "Ann loves and marries Bo"
    shared = [each for each in children(verb, "conj") if each.i == verb.i + 2 and _shares_subject(each)]
    if shared and verb.nbor().dep_ == "cc":
        return children(shared[0], "dobj")[:1]
    # "makes him leave", "finds her asleep"
    untensed = (each for each in children(verb, "ccomp") if each.i > verb.i and not _is_tensed(each))
    return [doer for each in untensed for doer in children(each, "nsubj", "nsubjpass")][:1]


def _is_tensed(verb: Token) -> bool:
    return any(each.tag_ in _TENSED for each in [verb, *children(verb, "aux", "auxpass")]) or bool(
        children(verb, "mark")
    )


def _modifier(verb: Token) -> Token | None:
    phrases = children(verb, "dative") + [
        phrase for owner in [*children(verb, "acomp", "advmod"), verb] for phrase in children(owner, "prep")
    ]
    for phrase in sorted(phrases, key=lambda each: (each.dep_ != "dative", each.i < verb.i, each.i)):
        if phrase.dep_ == "dative" and phrase.pos_ != "ADP":
            return phrase
        for inner in [phrase, *children(phrase, "prep")]:  # "out of the house"
            if found := children(inner, "pobj"):
                return found[0]
    return None


def _antecedent(token: Token) -> Token:
    if token.lower_ not in _RELATIVE:
        return token
    verb = next((each for each in token.ancestors if each.pos_ in ("VERB", "AUX")), token)
    return verb.head if verb.dep_ == "relcl" else token


def _referents(heads: list[Token]) -> list[Token | None]:
    """With what is conjoined to them."""
    found = list(heads)
    for head in found:
        found += [each for each in children(head, "conj") if each.pos_ not in ("VERB", "AUX")]
    return [_antecedent(each) for each in found] or [None]


def _is_negated(verb: Token) -> bool:
    for child in verb.children:
        following = verb.doc[child.i + 1 : child.i + 2].text.lower()
        if (child.dep_ == "neg" and following not in ("only", "just")) or child.lower_ in ("neither", "nor"):
            return child.lower_ != "nor" or child.i < verb.i
        if child.dep_ == "advmod" and verb.doc[child.i - 1].lower_ == "no" and child.lower_ in ("longer", "more"):
            return True
    # "never meets or marries", "does not stay and marry"
    if not _shares_subject(verb) or children(verb, "aux", "auxpass"):
        return False
    links = {each.lower_ for each in children(verb.head, "cc")}
    return bool(links & {"or", "nor"} or (verb.tag_ == "VB" and "but" not in links)) and _is_negated(verb.head)


def _is_nobody(token: Token | None, any_noun: bool) -> bool:
    if token is None:
        return False
    denied = any(each.lower_ in ("no", "neither") for each in token.lefts)
    if token.dep_ == "conj" and any_noun:
        denied = denied or _is_nobody(token.head, any_noun)
    return token.lower_ in _NOBODY or (denied and (any_noun or token.lower_ == "one"))
