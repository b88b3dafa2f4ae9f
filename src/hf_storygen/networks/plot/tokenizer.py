"""The event tokenizer: one token a slot, with the lexicon saved beside it."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import torch
from transformers import PreTrainedTokenizer

from .events import ANY_PERSON, ANYTHING, MAX_CAST, NEGATED, SLOTS, VERB, Event, PlotError, person, person_number
from .lexicon import LEXICON_FILE, Lexicon

UNKNOWN, EMPTY = "<unk>", "<empty>"
START_ID, EMPTY_ID, FIRST_PERSON_ID = 0, 1, 2  # the unknown token also stands before a plot
_VOCABULARY_FILE = "vocab.json"
_PEOPLE_SHARE = 0.35


def slot_ranges(config: Any) -> list[slice]:
    """The ids that each slot can hold. Verbs come after all other tokens."""
    others = slice(EMPTY_ID, config.first_verb_id)
    return [others, slice(config.first_verb_id, config.vocab_size), others, others]


class EventTokenizer(PreTrainedTokenizer):
    """As text, a plot is its slots in order, parted by spaces."""

    vocab_files_names: ClassVar[dict[str, str]] = {"vocab_file": _VOCABULARY_FILE, "lexicon_file": LEXICON_FILE}
    model_input_names: ClassVar[list[str]] = ["input_ids"]

    def __init__(self, vocab_file: str | dict[str, list[str]], lexicon_file: str | Lexicon, **options: Any) -> None:
        parts = vocab_file if isinstance(vocab_file, dict) else json.loads(Path(vocab_file).read_text("utf-8"))
        self.lexicon = lexicon_file if isinstance(lexicon_file, Lexicon) else Lexicon.load(lexicon_file)
        self.arguments, self.verbs = parts["arguments"], parts["verbs"]
        self.done_to_people = parts["done_to_people"]  # lemmas, such as "marry"
        self.tokens = [UNKNOWN, *self.arguments, *self.verbs]
        self.ids = {token: index for index, token in enumerate(self.tokens)}
        self.first_verb_id = 1 + len(self.arguments)
        super().__init__(**{"unk_token": UNKNOWN} | options)

    @classmethod
    def from_events(cls, events: Iterable[tuple[str, Event]], lexicon: Lexicon, min_count: int) -> "EventTokenizer":
        """The tokens that occur `min_count` times, and every VerbNet class. Each event follows its verb's lemma."""
        verbs, arguments, uses, on_people = (Counter[Any]() for _ in range(4))
        for lemma, (subject, verb, *others) in events:
            if person_number(subject) is not None:
                uses[lemma] += 1
                on_people[lemma] += person_number(others[0]) is not None
            verbs[verb] += 1
            arguments.update(token for token in (subject, *others) if token and person_number(token) is None)
        real = {*lexicon.verbs, *lexicon.members}  # the others are slips of the parser
        frequent = {verb for verb, count in verbs.items() if count >= min_count and verb.removeprefix(NEGATED) in real}
        known = sorted(frequent | set(lexicon.members))
        common = {token for token, count in arguments.items() if count >= min_count} | {ANY_PERSON, ANYTHING}
        cast = map(person, range(MAX_CAST))
        personal = sorted(lemma for lemma, count in on_people.items() if count >= max(_PEOPLE_SHARE * uses[lemma], 3))
        others = [EMPTY, *cast, *sorted(common - set(known))]
        return cls({"arguments": others, "verbs": known, "done_to_people": personal}, lexicon)

    @property
    def vocab_size(self) -> int:
        return len(self.tokens)

    def get_vocab(self) -> dict[str, int]:
        return dict(self.ids)

    def _tokenize(self, text: str, **_: Any) -> list[str]:
        return text.split()

    def _convert_token_to_id(self, token: str) -> int:
        return self.ids.get(token, START_ID)

    def _convert_id_to_token(self, index: int) -> str:
        return self.tokens[index]

    def save_vocabulary(self, save_directory: str, filename_prefix: str | None = None) -> tuple[str, ...]:
        parts = {"arguments": self.arguments, "verbs": self.verbs, "done_to_people": self.done_to_people}
        vocabulary = json.dumps(parts, indent=0) + "\n"
        prefix, saved = f"{filename_prefix}-" if filename_prefix else "", []
        for name, text in {_VOCABULARY_FILE: vocabulary, LEXICON_FILE: self.lexicon.to_json()}.items():
            saved.append(str(path := Path(save_directory, prefix + name)))
            path.write_text(text, "utf-8")
        return tuple(saved)

    def knows_verb(self, token: str | None) -> bool:
        return self.ids.get(token or "", START_ID) >= self.first_verb_id

    def argument_id(self, token: str | None) -> int:
        """A rare class becomes the most general one."""
        found = self.ids.get(token or EMPTY, START_ID)
        if EMPTY_ID <= found < self.first_verb_id:
            return found
        return self.ids[ANYTHING if person_number(token) is None else ANY_PERSON]

    def encode_events(self, events: Sequence[Event]) -> list[list[int]]:
        if any(isinstance(event, str) or len(event) != SLOTS for event in events):
            raise PlotError("An event is a list of four slots: subject, verb, object and modifier.")
        verbs = (self.ids[event[VERB] or ""] if self.knows_verb(event[VERB]) else START_ID for event in events)
        return [
            [verb if slot == VERB else self.argument_id(token) for slot, token in enumerate(event)]
            for verb, event in zip(verbs, events, strict=True)
        ]

    def decode_events(self, ids: torch.Tensor) -> list[Event]:
        """Of one plot."""
        events = ids.reshape(-1, SLOTS).tolist()
        return [[None if index == EMPTY_ID else self.tokens[index] for index in event] for event in events]
