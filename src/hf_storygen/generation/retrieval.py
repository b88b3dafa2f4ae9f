"""The paper's retrieval baselines (section 4.2): human sentences, ranked by an uncontrolled language model."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..analysis.valence import ValenceAnalyzer
from ..bundled import DEFAULT_ANALYZER, DEFAULT_RANKER
from ..corpora.labelled import label_splits
from ..corpora.reader import read_all
from ..corpora.story import ENDING_OF_VALENCE, VALENCES, Story
from ..corpora.valence_labels import labelled_stories
from ..networks.story.formats import prompt_for
from ..networks.story.request import Request, RequestError
from ..networks.story.stepper import Script, run_scripts
from ..networks.story.words import as_whole_word, words
from .requests import parse_request
from .writer import load_writer

logger = logging.getLogger(__name__)

_BATCH_VALUES = 4_000_000  # log-probabilities at a step, which sets how many sentences a batch holds


class Retriever:
    """Call with a storyline, or with a beginning and an ending; or with a list of such requests."""

    def __init__(
        self,
        corpus: str | Path | Iterable[str | Path] | Sequence[Story],
        model: str | Path = DEFAULT_RANKER,
        *,
        analyzer: str | Path = DEFAULT_ANALYZER,
        text_column: str | None = None,
    ) -> None:
        sources: list[Any] = [corpus] if isinstance(corpus, str | Path) else list(corpus)
        self.stories = sources if sources and isinstance(sources[0], Story) else read_all(sources, text_column)
        self.model, tokenizer = load_writer(model)
        self.prompt, self._analyzer = prompt_for(self.model, tokenizer), analyzer
        self._tokens: dict[str, list[int]] = {}

    @cached_property
    def _sentences_with(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for sentence in dict.fromkeys(sentence for story in self.stories for sentence in story.sentences):
            for word in set(words(sentence)):
                index[word].append(sentence)
        return index

    @cached_property
    def _endings(self) -> dict[str, list[str]]:
        """As in the paper, of the stories that have a label. An analyzer labels a corpus in which none has."""
        pairs = [(story.valence, story.sentences) for story in labelled_stories(self.stories).values()]
        if not pairs:
            rows = label_splits({"all": self.stories}, [ValenceAnalyzer.from_pretrained(self._analyzer)])["all"]
            pairs = [(VALENCES[row["valence"]], row["sentences"]) for row in rows.to_list()]
        return {
            ending: list(dict.fromkeys(sentences[-1] for label, sentences in pairs if label == valence))
            for valence, ending in ENDING_OF_VALENCE.items()
        }

    def __call__(self, inputs: Any = None, **controls: Any) -> Any:
        is_batch = isinstance(inputs, Iterable) and not isinstance(inputs, str | Mapping)
        given = inputs if is_batch else [{} if inputs is None else inputs]
        requests = [_checked(fields, controls) for fields in given]  # all of them, before any slow work
        stories = list(map(self._story, requests))
        return stories if is_batch else stories[0]

    def stream(self, requests: Iterable[Any], **controls: Any) -> Iterator[list[dict[str, Any]] | ValueError]:
        """As a writer's: for each request in order, a list that holds its story, or its error."""
        for fields in requests:
            try:
                yield fields if isinstance(fields, ValueError) else [self._story(_checked(fields, controls))]
            except RequestError as error:
                yield error

    def _story(self, request: Request) -> dict[str, Any]:
        sentences, skipped = [], []
        for index, (keyword, fixed) in enumerate(zip(request.keywords, request.fixed, strict=True)):
            ending = request.ending if index == len(request.fixed) - 1 else None
            if fixed is not None:
                sentences.append(fixed)
            elif candidates := [each for each in self._candidates(keyword, ending) if each not in sentences]:
                sentences.append(self._likeliest(sentences, candidates))
            elif ending:
                having = f" with {keyword!r}" if keyword else ""
                raise RequestError(f"The corpus has no {ending} ending{having}. Give a larger corpus.")
            else:
                skipped.append(keyword)  # as the paper does
        if not sentences:
            raise RequestError("The corpus holds none of the keywords. Give others, or a larger corpus.")
        if skipped:
            logger.warning("Skipped what the corpus has no sentence for: %s.", ", ".join(map(repr, skipped)))
        story = {"text": " ".join(sentences), "sentences": sentences, "storyline": list(request.keywords)}
        return story | {"ending": request.ending, "skipped": skipped}

    def _candidates(self, keyword: str | None, ending: str | None) -> list[str]:
        if ending:
            found = self._endings[ending]
        else:
            found = min((self._sentences_with.get(word, []) for word in words(keyword or "")), key=len, default=[])
        return list(filter(as_whole_word(keyword).search, found)) if keyword else found

    def _likeliest(self, earlier: list[str], candidates: list[str]) -> str:
        """By mean log-probability per token. A sentence leaves its batch once it can no longer win."""
        request = Request.blank(len(earlier) + 1)
        context = self.prompt.up_to(request, earlier) + self.prompt.cue(request, len(earlier))
        best = -math.inf, ""

        def score(sentence: str) -> Script[None]:
            nonlocal best
            if sentence not in self._tokens:
                self._tokens[sentence] = self.prompt.sentence(sentence)
            tokens, unread, mean = self._tokens[sentence], context, 0.0
            for token in tokens:
                mean += float((yield unread).log_probs[token]) / len(tokens)
                if mean < best[0]:
                    return
                unread = [token]
            best = max(best, (mean, sentence))

        candidates = sorted(candidates)  # neighbours then share the rows of their first words
        size = max(_BATCH_VALUES // max(self.prompt.speller.size, 8000), 1)
        run_scripts(self.model, list(map(score, candidates)), top_k=0, batch_size=size)
        return best[1]


def _checked(fields: Any, controls: Mapping[str, Any]) -> Request:
    request = parse_request(fields, controls)
    if request.title or request.avoid or request.unfinished:
        raise RequestError("Retrieval takes no title, words to avoid or unfinished sentence. Leave them out.")
    last = len(request.fixed) - 1
    if request.ending and request.fixed[last] is not None:
        raise RequestError("The last sentence is fixed, so no ending can be retrieved. Leave it open.")
    if not any(request.keywords[index] or (index == last and request.ending) for index in request.free):
        raise RequestError("There is nothing to retrieve by. Give keywords, or an ending.")
    # A sentence that nothing is asked of is left out.
    kept = [i for i in range(last + 1) if request.fixed[i] or request.keywords[i] or (i == last and request.ending)]
    return Request(tuple(request.keywords[i] for i in kept), tuple(request.fixed[i] for i in kept), request.ending)
