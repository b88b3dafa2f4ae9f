"""A clause as a short sentence of its own, which is what the realiser learns to write for its event."""

from collections.abc import Callable

from ..networks.plot.events import PERSON
from .clauses import Clause, Token, children
from .people import name_tokens

_MAX_WORDS = 16
_COMPLEMENTS = ("dobj", "dative", "attr", "acomp", "oprd", "prep", "prt", "xcomp", "ccomp", "advmod", "npadvmod", "neg")
_ASIDES = ("appos", "parataxis", "dep", "intj")
# These mean nothing outside their own text.
_UNTELLABLE = {"i", "me", "my", "we", "us", "our", "you", "your", "film", "movie", "'s", "(", ")", '"', ":", ";"}
_POINTERS = {"that", "this", "these", "those", "which", "who", "whom", "what", "whatever", "himself", "herself"}


def plain_clause(clause: Clause, placeholder: Callable[[Token], str | None]) -> str | None:
    """None unless it is active, in the simple present, and names only what its event names."""
    verb, subject = clause.verb, clause.subject
    heads = [head for head in clause.heads if head is not None]
    helpers = children(verb, "aux")
    if clause.passive or subject is None or subject.i > verb.i or any(head.lower_ in _POINTERS for head in heads):
        return None
    if (helpers or [verb])[0].tag_ not in ("VBZ", "VBP") or any(each.lemma_ != "do" for each in helpers):
        return None
    if children(subject, "conj") or any(head.i < verb.i for head in heads[2:]):
        return None
    people = {head.i: name for head in heads if (name := placeholder(head))}
    if verb.dep_ == "relcl" or (subject.i in people and (helpers or [verb])[0].tag_ != "VBZ"):
        return None

    def phrase(token: Token) -> list[Token]:
        inside = [] if token.i in people else [each for each in token.children if not _is_aside(each)]
        return [token, *(each for child in inside for each in phrase(child))]

    before = [each for each in verb.lefts if each.i > subject.i and each.dep_ in ("aux", "neg", "advmod")]
    after = [each for each in verb.rights if each.dep_ in _COMPLEMENTS and not _is_aside(each)]
    tokens = sorted({verb, *(token for each in [subject, *before, *after] for token in phrase(each))})
    named = {token for head in heads if head.pos_ == "PROPN" for token in name_tokens(head)}
    if any((token.pos_ == "PROPN" or (token.i and token.text[0].isupper())) and token not in named for token in tokens):
        return None
    if not 3 <= len(tokens) <= _MAX_WORDS or not set(heads) <= set(tokens) or tokens[-1].dep_ in ("cc", "prep"):
        return None
    if any(token.lower_ in _UNTELLABLE or "<" in token.text for token in tokens):
        return None
    if clause.negated != any(token.lower_ == "not" and token.head == verb for token in tokens):
        return None
    text = ""
    for token in tokens:
        is_joined = token.i and not token.nbor(-1).whitespace_ and token.nbor(-1) in tokens
        text += ("" if is_joined else " ") + people.get(token.i, token.text)
    text = text.strip()
    return (text if PERSON.match(text) else text[0].upper() + text[1:]) + "."


def _is_aside(token: Token) -> bool:
    set_off = token.left_edge.i > token.head.i and token.left_edge.nbor(-1).text == ","
    joins_clauses = token.dep_ in ("cc", "conj") and token.head.pos_ in ("VERB", "AUX")
    return token.dep_ in _ASIDES or set_off or joins_clauses or (token.is_punct and token.tag_ != "HYPH")
