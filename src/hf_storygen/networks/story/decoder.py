"""The controlled decoder: from requests to stories that keep them, on any causal language model.

Stories are written in passes, which share batches. In a pass, a story either drafts on by itself as far as it can,
or draws several candidates for one hard sentence: one whose keyword the draft missed, or one that must bring about an
ending or lead into a fixed sentence.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .constraints import SentenceRules
from .formats import prompt_for
from .request import Request, RequestError
from .sampling import MAX_STORIES, Settings, check_number
from .sentence import Pull, Sentence, SentenceWriter, spelled_keyword
from .stepper import Script, Stepper

# How well each story has the ending asked of it, from 0 to 1.
EndingJudge = Callable[[Sequence[Sequence[str]], Sequence[str]], Sequence[float]]

CLEAR_ENDING = 0.99  # a score that ends the search
_FAIR_ENDING = 0.8  # among whole stories with such an ending, fluency decides
_COOLING = 0.7
_ENDING_ROUNDS = 4
_DUPLICATE_ROUNDS = 20
_MIN_SENTENCE_TOKENS = 16
_DRAFT_PULL = Pull(start=-3.0, per_word=0.3, insists=False)
_CANDIDATE_PULL = Pull(start=1.0, per_word=0.6, insists=True)


@dataclass
class Draft:
    request: Request
    rng: random.Random
    budget: int  # tokens a sentence
    settings: Settings
    sentences: list[str] = field(default_factory=list)
    fluencies: list[float] = field(default_factory=list)  # of the sentences that the model wrote
    ending_rounds: int = _ENDING_ROUNDS
    ending_score: float | None = None
    endings: list[tuple[float, Sentence]] = field(default_factory=list)  # tried so far, with their scores
    on_sentence: Callable[[list[str]], object] | None = None
    told: int = 0  # sentences that `on_sentence` has had

    @property
    def done(self) -> bool:
        return len(self.sentences) == len(self.request.fixed)

    def add(self, sentences: Sequence[Sentence]) -> None:
        """Append these, and the fixed sentences that follow them."""
        for sentence in sentences:
            if self.request.fixed[len(self.sentences)] is None:
                self.fluencies.append(sentence.fluency)
            self.sentences.append(sentence.text)
        while not self.done and (fixed := self.request.fixed[len(self.sentences)]) is not None:
            self.sentences.append(fixed)
        self.tell()

    def tell(self, drafted: Sequence[Sentence] = ()) -> None:
        if self.on_sentence and len(self.sentences) + len(drafted) > self.told:
            self.told = len(self.sentences) + len(drafted)
            self.on_sentence([*self.sentences, *(each.text for each in drafted)])


class StoryDecoder:
    def __init__(self, model: Any, tokenizer: Any, settings: Settings, judge: EndingJudge | None = None) -> None:
        self.model, self.settings = model, settings
        self.judge = judge if settings.choose_ending else None
        self.prompt = prompt_for(model, tokenizer)
        if model.config.is_encoder_decoder and self.prompt.story_format is None:
            raise RequestError("This is an encoder-decoder that was not trained on storylines. Choose a causal LM.")

    def check(self, request: Request) -> int:
        """Refuse a request that this model cannot meet. Returns the tokens that each free sentence may take."""
        self._check_controls(request)
        speller, free = self.prompt.speller, request.free
        keywords = [keyword for index in free if (keyword := request.keywords[index])]
        forced = sum(max(map(len, spelled_keyword(speller, keyword))) for keyword in keywords) + 3 * len(free)
        given = len(self.prompt.up_to(request, [text or request.lead(i) for i, text in enumerate(request.fixed)]))
        context = getattr(self.model.config.get_text_config(), "max_position_embeddings", None)
        needed = forced + _MIN_SENTENCE_TOKENS * len(free)
        if context and given + needed > context:
            raise RequestError(
                f"The request needs {given + needed} tokens, and the model's context holds {context}. "
                "Ask for fewer sentences, shorten the fixed text, or choose a model with a longer context."
            )
        if (limit := self.settings.max_new_tokens) and needed > limit:
            raise RequestError(f"The request needs {needed} new tokens, and `max_new_tokens` is {limit}. Raise it.")
        rooms = [room for room in (context and context - given, limit) if room]
        return min([self.settings.max_sentence_tokens, *((room - forced) // max(len(free), 1) for room in rooms)])

    def _check_controls(self, request: Request) -> None:
        if request.ending and "ending" not in self.prompt.learned and self.judge is None:
            raise RequestError(
                "This model was not trained on endings, so an analyzer must choose among its candidates. "
                "Leave `choose_ending` on, and outside the pipeline pass `judge=hf_storygen.AnalyzerJudge()`."
            )
        if request.title and "title" not in self.prompt.told:
            raise RequestError("This model cannot be given a title. Leave it out, or choose another model.")
        if any(request.keywords) and "storyline" not in self.prompt.told and not self.settings.guarantee:
            raise RequestError(
                "This model cannot be given a storyline, so only the guarantee can bring the keywords in. "
                "Leave the guarantee on, or choose another model."
            )

    def write(
        self,
        requests: Sequence[Request],
        n: int = 1,
        seed: int | None = None,
        places: Sequence[int] | None = None,
        on_sentence: Callable[[list[str]], object] | None = None,
    ) -> list[list[Draft]]:
        """`n` different stories for each request. Each draws from a generator of its own, seeded by `seed` and its
        place, which is its index unless `places` says otherwise."""
        check_number("n", n, 1, MAX_STORIES)
        if n > 1 and self.settings.temperature == 0:
            raise RequestError("Greedy decoding gives one story only. Raise the temperature, or leave out `n`.")
        places = places or range(len(requests))
        if self.settings.temperature == 0:
            seed, places = 0, [0] * len(requests)
        elif seed is None:
            seed = random.SystemRandom().getrandbits(63)
        check_number("seed", seed, -(2**63), 2**64)
        groups = [
            [Draft(request, random.Random(f"{seed}/{place}/{copy}"), budget, self.settings) for copy in range(n)]
            for place, request, budget in zip(places, requests, map(self.check, requests), strict=True)
        ]
        if on_sentence:
            if len(groups) * n != 1:
                raise RequestError("`on_sentence` follows one story. Give one request, and leave out `n`.")
            groups[0][0].on_sentence = on_sentence
        for _ in range(_DUPLICATE_ROUNDS):
            rivals = [[self._rivals(draft) for draft in group] for group in groups]
            drafts = [rival for group in rivals for each in group for rival in each]
            for start in range(0, len(drafts), self.settings.batch_size):
                self._finish(drafts[start : start + self.settings.batch_size])
            groups = [[_best(each) for each in group] for group in rivals]
            if not sum(_restart_duplicates(group, self.settings) for group in groups):
                return groups
        raise RequestError(
            f"The request leaves no room for {n} different stories. Raise the temperature, or lower `n`."
        )

    def _rivals(self, draft: Draft) -> list[Draft]:
        """What comes before must prepare an ending, so where that is free too, whole stories compete."""
        request, count = draft.request, self.settings.drafts
        leads_up = len(request.free) > 1 and self._is_judged(request, request.free[-1])
        can_choose = "ending" in self.prompt.learned and self.settings.temperature and not draft.on_sentence
        if draft.done or not (leads_up and can_choose):
            return [draft]
        rivals = []
        for number in range(count):  # from the temperature asked for down to cautious ones
            settings = replace(self.settings, temperature=self.settings.temperature * (1 - _COOLING * number / count))
            rng = random.Random(draft.rng.getrandbits(63))
            rivals.append(Draft(request, rng, draft.budget, settings, ending_rounds=max(_ENDING_ROUNDS // count, 1)))
        return rivals

    def _finish(self, drafts: list[Draft]) -> None:
        """Each draft goes on to its next pass as soon as one is done. Only endings wait, to be judged together."""
        stepper = Stepper(self.model, self.settings.top_k, self.settings.batch_size)
        endings: list[tuple[Draft, list[Sentence]]] = []

        def go_on(draft: Draft, sentences: Sequence[Sentence] = (), missed: bool = False) -> None:
            draft.add(sentences)
            if draft.done:
                return
            if self._is_judged(draft.request, len(draft.sentences)):
                stepper.submit(self._candidates(draft), lambda found: endings.append((draft, found)))
            elif missed or self._is_hard(draft.request, len(draft.sentences)):
                stepper.submit(self._candidates(draft), lambda found: go_on(draft, [max(found, key=_fluency)]))
            else:
                stepper.submit([self._drafting(draft)], lambda found: go_on(draft, found[0], missed=True))

        while drafts := [draft for draft in drafts if not draft.done]:
            for draft in drafts:
                go_on(draft)
            stepper.run()
            self._choose_endings(endings)
            endings.clear()

    def _is_judged(self, request: Request, index: int) -> bool:
        return self.judge is not None and request.ending is not None and index == len(request.fixed) - 1

    def _leads_into(self, request: Request, index: int) -> str | None:
        """The fixed sentence that comes next, for a model that was not trained to be told of it."""
        return (
            None if "sentences" in self.prompt.learned or index + 1 == len(request.fixed) else request.fixed[index + 1]
        )

    def _is_hard(self, request: Request, index: int) -> bool:
        unlearned_keyword = (
            self.settings.guarantee and "storyline" not in self.prompt.learned and request.keywords[index]
        )
        return bool(unlearned_keyword or self._leads_into(request, index) or self._is_judged(request, index))

    def _sentence(
        self, draft: Draft, earlier: Sequence[str], unread: list[int], pull: Pull, settings: Settings
    ) -> Script[Sentence | None]:
        request, index = draft.request, len(earlier)
        rules = SentenceRules(request, index, earlier, settings.no_repeat_ngram_size, settings.guarantee)
        writer = SentenceWriter(self.prompt.speller, rules, settings, draft.budget, pull, draft.rng)
        return writer.write(unread + self.prompt.cue(request, index) + self.prompt.sentence(rules.lead))

    def _drafting(self, draft: Draft) -> Script[list[Sentence]]:
        """Sentence after sentence, up to a missed keyword or a hard sentence."""
        request = draft.request
        written: list[Sentence] = []
        unread = self.prompt.up_to(request, draft.sentences)
        for index in range(len(draft.sentences), len(request.fixed)):
            sentence: Sentence | None = None
            if (fixed := request.fixed[index]) is not None:
                sentence = Sentence(fixed, 0.0, unread + self.prompt.cue(request, index) + self.prompt.sentence(fixed))
            elif not self._is_hard(request, index):
                earlier = draft.sentences + [each.text for each in written]
                sentence = yield from self._sentence(draft, earlier, unread, _DRAFT_PULL, draft.settings)
            if sentence is None:
                break
            written.append(sentence)
            draft.tell(written)
            unread = sentence.unread
        return written

    def _candidates(self, draft: Draft) -> list[Script[Sentence]]:
        # Greedy candidates would all be the same, so all but the first are sampled, from a fixed seed.
        sampled = replace(draft.settings, temperature=draft.settings.temperature or Settings.temperature)
        prefix = self.prompt.up_to(draft.request, draft.sentences)
        copies = [replace(draft, rng=random.Random(draft.rng.getrandbits(63))) for _ in range(self.settings.candidates)]
        return [
            self._candidate(copy, prefix, sampled if number else draft.settings) for number, copy in enumerate(copies)
        ]

    def _candidate(self, draft: Draft, prefix: list[int], settings: Settings) -> Script[Sentence]:
        sentence = yield from self._sentence(draft, draft.sentences, prefix, _CANDIDATE_PULL, settings)
        assert sentence is not None  # the pull insists
        unread, fit = sentence.unread, 0.0
        for token in self.prompt.sentence(self._leads_into(draft.request, len(draft.sentences)) or "")[:32]:
            fit += float((yield unread).log_probs[token])
            unread = [token]
        return replace(sentence, fluency=sentence.fluency + fit)

    def _choose_endings(self, endings: list[tuple[Draft, list[Sentence]]]) -> None:
        """The most fluent clear ending; failing one after some rounds, the clearest."""
        tried = [(draft, sentence) for draft, found in endings for sentence in found]
        if self.judge is None or not tried:
            return
        stories = [[*draft.sentences, sentence.text] for draft, sentence in tried]
        scores = self.judge(stories, [str(draft.request.ending) for draft, _ in tried])
        for (draft, sentence), score in zip(tried, scores, strict=True):
            draft.endings.append((score, sentence))
        for draft, _ in endings:
            score, sentence = max(draft.endings, key=lambda each: (min(each[0], CLEAR_ENDING), each[1].fluency))
            if score >= CLEAR_ENDING or len(draft.endings) >= draft.ending_rounds * self.settings.candidates:
                draft.add([sentence])
                draft.ending_score = score


def _fluency(sentence: Sentence) -> float:
    return sentence.fluency


def _best(rivals: list[Draft]) -> Draft:
    return max(rivals, key=lambda each: (min(each.ending_score or 0, _FAIR_ENDING), sum(each.fluencies)))


def _restart_duplicates(group: list[Draft], settings: Settings) -> int:
    seen = set()
    for number, draft in enumerate(group):
        if (story := tuple(draft.sentences)) in seen:
            group[number] = Draft(draft.request, draft.rng, draft.budget, settings)
        seen.add(story)
    return len(group) - len(seen)
