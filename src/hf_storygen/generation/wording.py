"""Real words for an event's classes, drawn from those that the corpus uses in like events."""

import json
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..networks.plot.events import MODIFIER, NEGATED, OBJECT, SUBJECT, VERB, Event, is_class_id, person_number
from ..networks.plot.lexicon import Lexicon, present_tense

WORDINGS_FILE = "wordings.json"

_ROLES = (SUBJECT, OBJECT, MODIFIER)
_PERSON, _NOTHING, _PLURAL = "<PERSON>", "", "+"
_SMOOTHING = 5.0
_MIN_USES, _MIN_NAME_USES = 3, 12  # rarer words are often slips of the parser, and rarer names one film's own
_REUSE = 5.0  # how much likelier a noun is that the plot has used already

# By verb lemma, then by slot and token, how often each word stands there. A plural subject is marked with a plus.
Counts = dict[str, dict[str, dict[str, int]]]


@dataclass(frozen=True)
class Wording:
    """What a sentence must say, in this order."""

    subject: str
    verb: str  # in the present tense
    object: str | None = None
    modifier: str | None = None

    @property
    def keywords(self) -> list[str]:
        return [word for word in (self.subject, self.verb, self.object, self.modifier) if word]


def verb_words(lemma: str, plural: bool, negated: bool) -> str:
    if negated and lemma != "be":
        return f"{present_tense('do', plural)} not {lemma}"
    return present_tense(lemma, plural) + " not" * negated


def _key(slot: int, token: str | None) -> str:
    return f"{slot} {_PERSON if person_number(token) is not None else token or _NOTHING}"


def corpus_words(event: Mapping[str, Any]) -> list[str | None]:
    """As they stand inside a sentence."""
    return [
        word if word is None or token.startswith("<") else word.lower()
        for token, word in zip(event["event"], event["words"], strict=True)
    ]


def is_plural(event: Mapping[str, Any]) -> bool:
    if event["event"][VERB].startswith(NEGATED):
        return any(f" {word} not" in event["clause"] for word in ("do", "are"))
    return event["words"][VERB].lower() != present_tense(event["lemma"])


def count_wordings(events: Sequence[Mapping[str, Any]], lexicon: Lexicon) -> Counts:
    """A person, an empty slot and a word that cannot stand alone are counted with no word."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    uses = Counter(pair for event in events for pair in zip(event["event"], corpus_words(event), strict=True))

    def stands_alone(token: str, word: str, clause: str) -> bool:
        if not token.startswith("<"):
            return word.isalpha()
        is_name_end = re.search(rf"\s[A-Z]\w*\.? {re.escape(word)}", clause)  # "York"
        is_person = person_number(token) is not None or word in lexicon.genders
        return word.isalpha() and uses[token, word] >= _MIN_NAME_USES and not (is_person or is_name_end)

    for event in events:
        words = corpus_words(event)
        for slot in _ROLES:
            token, word = event["event"][slot], words[slot]
            is_kept = word and uses[token, word] >= _MIN_USES and stands_alone(token, word, event["clause"])
            marked = f"{word}{_PLURAL * (slot == SUBJECT and is_plural(event))}"
            counts[event["lemma"]][_key(slot, token)][marked if is_kept else _NOTHING] += 1
    return json.loads(json.dumps(counts))


class Worder:
    def __init__(self, counts: Counts, lexicon: Lexicon) -> None:
        self.counts, self.lexicon = counts, lexicon
        self.overall: dict[str, Counter[str]] = defaultdict(Counter)
        self.uses: dict[str, dict[str, float]] = defaultdict(dict)  # of each class's verbs
        for lemma, slots in counts.items():
            self.uses[lexicon.verb_class(lemma)][lemma] = sum(sum(words.values()) for words in slots.values()) / 3
            for key, words in slots.items():
                self.overall[key].update(words)
        self.total = sum(uses for lemmas in self.uses.values() for uses in lemmas.values())

    def __call__(
        self, event: Event, lemma: str | None, names: Sequence[str], earlier: set[str], rng: random.Random
    ) -> Wording:
        """`lemma` is the user's own verb, if this event is to have it."""
        verb = str(event[VERB])
        lemma = lemma or self._lemma(verb.removeprefix(NEGATED), event, rng)
        words: list[str | None] = []
        for slot in _ROLES:
            token = event[slot]
            if token is None or (event.index(token) < slot and person_number(token) is not None):
                words.append(None)
            elif (number := person_number(token)) is not None:
                words.append(names[number])
            else:
                words.append(self._noun(lemma, slot, token, earlier, set(words), rng))
        subject = words[0] or "someone"
        plural = subject not in names and self._is_plural(subject, event[SUBJECT])
        return Wording(subject, verb_words(lemma, plural, verb.startswith(NEGATED)), *words[1:])

    def _is_plural(self, noun: str, token: str | None) -> bool:
        """As most of its verbs have it, and failing any, by its spelling."""
        counts = self.overall.get(_key(SUBJECT, token), Counter())
        if lead := counts[noun + _PLURAL] - counts[noun]:
            return lead > 0
        return noun.endswith("s") and noun not in self.lexicon.noun_classes

    def _lemma(self, verb_class: str, event: Event, rng: random.Random) -> str:
        """By its frequency, and by how well each of the other slots goes with it."""
        if not is_class_id(verb_class):
            return verb_class
        if not (uses := self.uses.get(verb_class)):
            members = self.lexicon.members[verb_class].split()
            common = [lemma for lemma in self.lexicon.verbs if lemma in members]
            return max(common, key=lambda lemma: self.lexicon.verb_class(lemma) == verb_class)

        def fit(lemma: str, key: str) -> float:
            prior = (self.overall.get(key, Counter()).total() + 1) / self.total
            return (sum(self.counts[lemma].get(key, {}).values()) + _SMOOTHING * prior) / (uses[lemma] + _SMOOTHING)

        weights = [uses[each] * math.prod(fit(each, _key(slot, event[slot])) for slot in _ROLES) for each in uses]
        return rng.choices(list(uses), [weight**1.5 for weight in weights])[0]

    def _noun(
        self, lemma: str, slot: int, token: str, earlier: set[str], taken: set[str | None], rng: random.Random
    ) -> str:
        sources = [self.counts.get(lemma, {}).get(_key(slot, token), {})]
        sources += [self.overall.get(_key(each, token), {}) for each in (slot, OBJECT, MODIFIER)]
        for counts in sources:
            if words := [word for word in counts if word and word.rstrip(_PLURAL) not in taken]:
                weights = [counts[word] ** 1.5 * (_REUSE if word.rstrip(_PLURAL) in earlier else 1) for word in words]
                return rng.choices(words, weights)[0].rstrip(_PLURAL)
        if token.startswith("<"):
            return "something"
        return token.partition(".n.")[0].replace("_", " ")  # an adjective is its own class
