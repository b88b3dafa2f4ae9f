"""The realiser: a plot's events to English, one sentence each, under the guaranteed decoder."""

import json
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from transformers import AutoModelForCausalLM

from ..bundled import DEFAULT_REALISER
from ..errors import InputError
from ..hardware import best_device
from ..loading import load_model, model_file, read_settings
from ..networks.plot.events import SUBJECT, Event, person_number
from ..networks.plot.lexicon import Lexicon
from ..networks.plot.steps import Step
from ..networks.story.constraints import SentenceRules
from ..networks.story.request import Request
from ..networks.story.sampling import Settings
from ..networks.story.sentence import Pull, SentenceWriter
from ..networks.story.stepper import Script, run_scripts
from .realiser_prompt import RealiserPrompt, full_cast
from .wording import WORDINGS_FILE, Worder, Wording

_SETTINGS = Settings(temperature=0.6, top_k=40, min_p=0.1, max_sentence_tokens=24)
_PULL = Pull(start=0.0, per_word=0.3, insists=True)


@dataclass(frozen=True)
class Plot:
    events: Sequence[Event]
    cast: Sequence[str] = ()  # the names of the first placeholders
    steps: Mapping[int, Step] = field(default_factory=dict)  # by the event that meets each


class _EventRules(SentenceRules):
    """The event's words come in order, and no name but theirs."""

    def __init__(self, wording: Wording, lead: str, earlier: Sequence[str]) -> None:
        super().__init__(Request.blank(len(earlier) + 1), len(earlier), earlier, _SETTINGS.no_repeat_ngram_size, True)
        self.keywords, self.lead = wording.keywords, lead

    def allows(self, text: str, longer: str) -> bool:
        piece = longer[len(text) :]
        is_odd = (text.strip() and piece != piece.lower()) or re.search(r'["“(:;]', piece)
        return not is_odd and super().allows(text, longer)


class Realiser:
    def __init__(self, name: str | Path, lexicon: Lexicon, **options: Any) -> None:
        if read_settings(name, **options).get("task") != "realiser":
            raise InputError(f"{name} is not a realiser. Try {DEFAULT_REALISER}.")
        model, tokenizer = load_model(AutoModelForCausalLM, name, **options)
        self.model, self.prompt = model.to(best_device()), RealiserPrompt(tokenizer)
        if not (wordings := model_file(name, WORDINGS_FILE, **options)):
            raise InputError(f"The realiser {name} lacks its {WORDINGS_FILE}. Copy its whole folder.")
        counts = json.loads(Path(wordings).read_text("utf-8"))
        self.worder, self.genders = Worder(counts, lexicon), lexicon.genders

    def __call__(self, plots: Sequence[Plot], seed: int | None = None) -> list[dict[str, Any]]:
        """Each plot's `sentences` and `text`, and its `cast` by placeholder."""
        rngs = (random.Random(None if seed is None else f"{seed}/{place}") for place in range(len(plots)))
        return run_scripts(self.model, list(map(self._told, plots, rngs)), _SETTINGS.top_k, _SETTINGS.batch_size)

    def _told(self, plot: Plot, rng: random.Random) -> Script[dict[str, Any]]:
        people = {
            token: number for event in plot.events for token in event if (number := person_number(token)) is not None
        }
        names = full_cast(plot.cast, max(people.values(), default=0) + 1, self.genders, rng)
        sentences: list[str] = []
        unread, used = list(self.prompt.start), set[str]()
        for place, event in enumerate(plot.events):
            step = plot.steps.get(place, Step(""))
            wording = self.worder(event, step.lemma, names, used, rng)
            lead = wording.subject if event[SUBJECT] in people else ""
            if step.lemma:  # given, so that no word can come between the roles and their verb
                if step.rest:
                    wording = replace(wording, object=step.rest, modifier=None if step.modifier else wording.modifier)
                lead = " ".join(wording.keywords[: 3 if step.object else 2])
            rules = _EventRules(wording, lead, sentences)
            writer = SentenceWriter(self.prompt.speller, rules, _SETTINGS, _SETTINGS.max_sentence_tokens, _PULL, rng)
            sentence = yield from writer.write(unread + self.prompt.event_cue(wording) + self.prompt.sentence(lead))
            assert sentence is not None  # the pull insists
            sentences.append(sentence.text)
            unread = sentence.unread
            used.update(wording.keywords)
        cast = {token: names[people[token]] for token in sorted(people, key=people.__getitem__)}
        return {"sentences": sentences, "text": " ".join(sentences), "cast": cast}
