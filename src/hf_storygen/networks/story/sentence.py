"""Writing one sentence, token by token, so that it keeps its rules and always ends."""

import math
import operator
import random
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .constraints import SentenceRules, Stop, carries_on, spellings, stop_at_end
from .request import RequestError
from .sampling import Settings, draws
from .speller import Speller
from .stepper import NextToken, Script
from .words import words

_EXTRA_TOKEN_COST = 4.0  # a spelling in more tokens than the shortest is seldom the right one
_BEGUN_PULL = 6.0  # or a rare name that is begun comes out misspelled
_WIDEST_SEARCH = 2000  # tokens looked at when none of the likeliest is allowed
_STOP_PULL = 8.0  # added to a full stop's log-probability over the last third of the token budget


@dataclass(frozen=True)
class Pull:
    """The bonus on the keyword's log-probability. It grows along the sentence, so the keyword lands where it fits."""

    start: float
    per_word: float
    insists: bool  # refuse a stop before the keyword; otherwise give up there


@dataclass(frozen=True)
class Sentence:
    text: str
    fluency: float  # the unforced model's mean log-probability per token
    unread: list[int]  # its last tokens, which the model has not been shown


def spelled_keyword(speller: Speller, keyword: str) -> list[list[int]]:
    """The tokens of each spelling that the tokenizer gives back unchanged."""
    encoded = {form: speller.encode(" " + form) for form in spellings(keyword)}
    forms = [ids for form, ids in encoded.items() if speller.decode(ids) == " " + form]
    if not forms:
        raise RequestError(f"This model's tokenizer cannot spell {keyword!r}. Respell it, or choose another model.")
    return forms


@dataclass
class SentenceWriter:
    speller: Speller
    rules: SentenceRules
    settings: Settings
    budget: int  # in tokens
    pull: Pull
    rng: random.Random

    def __post_init__(self) -> None:
        self.forms = {keyword: spelled_keyword(self.speller, keyword) for keyword in self.rules.keywords}
        self.full_stop = self.speller.encode(".")[-1]
        self.ids: list[int] = []
        self.text = self.rules.lead
        self.log_prob = 0.0

    def write(self, unread: list[int]) -> Script[Sentence | None]:
        """Show the model `unread` and write on. Returns None if the pull does not insist and the keyword is missed."""
        while stop_at_end(self.text) is not Stop.YES or not self._may_end(self.text):
            out_of_tokens = len(self.ids) >= self.budget
            if out_of_tokens and self.rules.has_keyword(self.text):
                break
            following = yield unread
            unread = []
            choice = None if out_of_tokens else self._choose(following)
            if not choice and not self.rules.has_keyword(self.text):
                if not self.pull.insists:
                    return None
                choice = max(self._keyword_choices(following), default=(0.0, []))[1]
            if not choice:
                break
            for token in choice:
                if unread:
                    following = yield unread
                self.log_prob += float(following.log_probs[token])
                unread = [token]
            self.text = self._with(choice)
            self.ids += choice
        return self._result(unread)

    def _result(self, unread: list[int]) -> Sentence:
        text, fluency = self.rules.finished(self.text), self.log_prob / max(len(self.ids), 1)
        if not self.rules.has_keyword(text):  # there, it would have completed a phrase to avoid
            parts = filter(None, [self.rules.lead, *self.rules.missing(self.rules.lead)])
            text, fluency = self.rules.finished(", ".join(parts)), -math.inf
        if self.rules.has_avoided(text) or text == ".":
            raise RequestError("The words to avoid leave the model no sentence to write. Avoid fewer words.")
        if stop_at_end(self.text) is Stop.NO:
            return Sentence(text, fluency - 1, [*unread, self.full_stop])  # cut short, so the last resort
        return Sentence(text, fluency, unread)

    def _with(self, tokens: list[int]) -> str:
        return self.rules.lead + self.speller.decode(self.ids + tokens)

    def _may_end(self, text: str) -> bool:
        return self.rules.has_keyword(text) and self.rules.is_enough(text)

    def _keyword_choices(self, following: NextToken) -> list[tuple[float, list[int]]]:
        """The spellings that may come next, or the rest of one that is begun, each weighed by its first token."""
        if not (missing := self.rules.missing(self.text)):
            return []
        forms = self.forms[missing[0]]
        shortest = min(map(len, forms))
        choices = []
        for form in forms:
            begun = max(count for count in range(len(form)) if count == 0 or self.ids[-count:] == form[:count])
            rest = form[begun:]
            longer = self._with(rest)
            if len(self.rules.missing(longer)) < len(missing) and not self.rules.has_avoided(longer):
                prior = _BEGUN_PULL if begun else -_EXTRA_TOKEN_COST * (len(form) - shortest)
                choices.append((float(following.log_probs[rest[0]]) + prior, rest))
        return choices

    def _choose(self, following: NextToken) -> list[int] | None:
        """The next token, or the whole keyword. None when the sentence ends here, rightly or not."""
        bonus = self.pull.start + self.pull.per_word * len(words(self.text))
        choices = [(weight + bonus, form) for weight, form in self._keyword_choices(following)]
        keyword_tokens = [form for _, form in choices]
        lateness = 3 * len(self.ids) / self.budget - 2
        if lateness > 0 and self.rules.has_keyword(self.text):
            choices.append((float(following.log_probs[self.full_stop]) + _STOP_PULL * lateness, [self.full_stop]))
        at_stop = stop_at_end(self.text) is not Stop.NO
        for choice in self._draws(following, choices):
            if choice in keyword_tokens and not at_stop:
                return choice
            is_special = choice[0] in self.speller.special_ids or choice[0] >= self.speller.size
            longer = self.text if is_special else self._with(choice)
            if at_stop and not carries_on(longer[len(self.text) :]):
                if self._may_end(self.text) or not (self.pull.insists or self.rules.has_keyword(self.text)):
                    return None
                continue
            if not self.rules.allows(self.text, longer):
                continue
            stop = stop_at_end(longer)
            # Before the keyword, a stop that may be a decimal point or an initial is let through only as a gamble.
            if stop is Stop.NO or self._may_end(longer) or (stop is Stop.MAYBE and not self.pull.insists):
                return choice
            if not self.rules.has_keyword(longer):
                if not self.pull.insists:
                    return None
                self.pull = replace(self.pull, start=self.pull.start + self.pull.per_word)
        return None

    def _draws(self, following: NextToken, extra: list[tuple[float, list[int]]]) -> Iterator[list[int]]:
        def among(tokens: np.ndarray, others: list[tuple[float, list[int]]]) -> Iterator[list[int]]:
            weights, choices = following.log_probs[tokens].tolist(), tokens.tolist()
            for weight, choice in others:
                place = bisect_right(weights, -weight, key=operator.neg)
                weights.insert(place, weight)
                choices.insert(place, choice)
            drawn = draws(weights, choices, self.settings, self.rng)
            return (choice if isinstance(choice, list) else [choice] for choice in drawn)

        yield from among(following.likeliest, extra)
        rest = (-following.log_probs).argsort()[len(following.likeliest) : _WIDEST_SEARCH]
        for start in range(0, len(rest), 50):
            yield from among(rest[start : start + 50], [])
