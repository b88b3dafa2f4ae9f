"""The tasks, as transformers pipelines."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from transformers.pipelines import PIPELINE_REGISTRY

from .analysis.storyline import storyline
from .analysis.valence import ValenceAnalyzer
from .bundled import DEFAULT_ANALYZER, DEFAULT_PLOT_MODEL, DEFAULT_WRITER, SMALL_ANALYZER
from .corpora.layouts import story_sentences
from .corpora.story import VALENCES
from .errors import InputError
from .generation.endings import MET, AnalyzerJudge
from .generation.pipeline import StoryPipeline
from .generation.plots import PlotGenerationPipeline, load_sampler
from .generation.requests import KEYS, parse_request
from .generation.writer import load_writer
from .loading import LOAD_OPTIONS
from .networks.story.decoder import Draft, StoryDecoder
from .networks.story.formats import settings_for
from .networks.story.recurrent import LSTMConfig
from .networks.story.request import Request, RequestError, check_names
from .networks.story.sampling import MAX_STORIES, SETTINGS, check_number

logger = logging.getLogger(__name__)


def _chunks(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


class StoryGenerationPipeline(StoryPipeline):
    """Call with controls for one story, or with a list of requests for a batch. With `n`, each result is a list."""

    def __init__(self, *args: Any, analyzer: str | Path | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        is_lstm = isinstance(self.model.config, LSTMConfig)
        self.judge = AnalyzerJudge(analyzer or (SMALL_ANALYZER if is_lstm else DEFAULT_ANALYZER))
        if self._batch_size is not None:
            self._forward_params["batch_size"] = self._batch_size

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        check_names(options, (*KEYS, "n", "seed", "on_sentence", *SETTINGS), "option")
        given = {name: value for name, value in options.items() if value is not None}
        return {name: given.pop(name) for name in KEYS if name in given}, given, {}

    def __call__(self, inputs: Any = None, **options: Any) -> Any:
        is_batch = isinstance(inputs, Iterable) and not isinstance(inputs, str | Mapping)
        requests = list(inputs) if is_batch else [{} if inputs is None else inputs]
        controls, forward = self._options(options)
        decoder = self._decoder(forward)
        checked = []
        for number, fields in enumerate(requests, 1):  # all of them, before any slow work
            try:
                checked.append(self.preprocess(fields, decoder, **controls))
            except RequestError as error:
                if not is_batch:
                    raise
                raise RequestError(f"Request {number}: {error}") from None
        groups = [self.postprocess(group) for group in self._forward(dict(enumerate(checked)), decoder, forward)]
        results = groups if "n" in forward else [story for (story,) in groups]
        return results if is_batch else results[0]

    def stream(self, requests: Iterable[Any], **options: Any) -> Iterator[list[dict[str, Any]] | ValueError]:
        """Each request's stories in order, batch by batch. A bad request gives its error and spoils no other."""
        controls, forward = self._options(options)
        decoder = self._decoder(forward)
        size = max(decoder.settings.batch_size // forward.get("n", 1), 1)

        def written(chunk: list[tuple[int, Any]]) -> Iterator[list[dict[str, Any]] | ValueError]:
            results: dict[int, Any] = {}
            for place, fields in chunk:
                try:
                    is_error = isinstance(fields, ValueError)
                    results[place] = fields if is_error else self.preprocess(fields, decoder, **controls)
                except RequestError as error:
                    results[place] = error
            good = {place: each for place, each in results.items() if isinstance(each, Request)}
            try:
                results.update(zip(good, map(self.postprocess, self._forward(good, decoder, forward)), strict=True))
            except RequestError as error:  # some faults show only in the writing, so find whose it is
                for place, fields in chunk:
                    if place in good:
                        results[place] = error if len(good) == 1 else next(written([(place, fields)]))
            return iter(results.values())

        for chunk in _chunks(enumerate(requests), size):
            yield from written(chunk)

    def _options(self, options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        controls, forward, _ = self._sanitize_parameters(**options)
        forward = self._forward_params | forward
        check_number("n", forward.get("n", 1), 1, MAX_STORIES)
        return self._preprocess_params | controls, forward

    def _decoder(self, forward: dict[str, Any]) -> StoryDecoder:
        settings = settings_for(self.model, **{name: value for name, value in forward.items() if name in SETTINGS})
        return StoryDecoder(self.model, self.tokenizer, settings, self.judge)

    def preprocess(self, fields: Any, decoder: StoryDecoder, **controls: Any) -> Request:
        request = parse_request(fields, controls)
        decoder.check(request)
        if request.ending and request.fixed[-1] is not None:
            known = [sentence for sentence in request.fixed if sentence is not None]
            if self.judge([known], [request.ending])[0] < MET:
                raise RequestError(
                    f"The last sentence is fixed, and it does not read as a {request.ending} ending. "
                    "Leave it open, or leave out the ending."
                )
        return request

    def _forward(
        self, requests: dict[int, Request], decoder: StoryDecoder, forward: dict[str, Any]
    ) -> list[list[Draft]]:
        options = {name: forward[name] for name in ("n", "seed", "on_sentence") if name in forward}
        return decoder.write(list(requests.values()), places=list(requests), **options)

    def postprocess(self, drafts: list[Draft]) -> list[dict[str, Any]]:
        stories = []
        for draft in drafts:
            story: dict[str, Any] = {
                "text": " ".join(draft.sentences),
                "sentences": draft.sentences,
                "storyline": list(draft.request.keywords),
                "ending": draft.request.ending,
            }
            if draft.ending_score is not None:
                story["ending_met"] = draft.ending_score >= MET
                if not story["ending_met"]:
                    logger.warning(
                        "No clearly %s ending was found; the closest is %r. Try another seed or last keyword.",
                        draft.request.ending,
                        draft.sentences[-1],
                    )
            stories.append(story)
        return stories


class StoryAnalysisPipeline(StoryPipeline):
    """Call with a story's text, or with a list of stories: texts, lists of sentences, or what `read_stories` yields."""

    _STORIES_AT_A_TIME = 256

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.analyzer = ValenceAnalyzer(self.model, self.tokenizer)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if options:
            raise InputError(f"Story analysis takes no options. Leave out {next(iter(options))!r}.")
        return {}, {}, {}

    def __call__(self, inputs: Any) -> Any:
        is_batch = isinstance(inputs, Iterable) and not isinstance(inputs, str | Mapping)
        return list(self.stream(inputs)) if is_batch else next(self.stream([inputs]))

    def stream(self, stories: Iterable[Any]) -> Iterator[dict[str, Any]]:
        for chunk in _chunks(map(self.preprocess, stories), self._STORIES_AT_A_TIME):
            yield from map(self.postprocess, zip(chunk, self._forward(chunk), strict=True))

    def preprocess(self, story: Any) -> list[str]:
        return story_sentences(story)

    def _forward(self, stories: list[list[str]]) -> list[list[float]]:
        return self.analyzer.scores(stories).tolist()

    def postprocess(self, scored: tuple[list[str], list[float]]) -> dict[str, Any]:
        sentences, scores = scored[0], dict(zip(VALENCES, scored[1], strict=True))
        valence = max(scores, key=scores.__getitem__)
        return {"sentences": sentences, "storyline": storyline(sentences), "valence": valence, "scores": scores}


def _load_analyzer(name: str | Path, **options: Any) -> tuple[Any, Any]:
    analyzer = ValenceAnalyzer.from_pretrained(name, **options)
    return analyzer.model, analyzer.tokenizer


_TASKS: dict[str, tuple[type, Callable[..., tuple[Any, Any]], str]] = {
    "story-generation": (StoryGenerationPipeline, load_writer, DEFAULT_WRITER),
    "story-analysis": (StoryAnalysisPipeline, _load_analyzer, DEFAULT_ANALYZER),
    "plot-generation": (PlotGenerationPipeline, load_sampler, DEFAULT_PLOT_MODEL),
}


def pipeline(task: str, model: Any = None, *, tokenizer: Any = None, dtype: Any = None, **options: Any) -> Any:
    """The pipeline for a task. `model` is a bundled name, a folder, a Hub id, or a loaded model with `tokenizer`."""
    if task not in _TASKS:
        raise InputError(f"Unknown task {task!r}. Choose from: {', '.join(_TASKS)}.")
    pipeline_class, load, default = _TASKS[task]
    if model is None or isinstance(model, str | Path):
        hub_options = {key: options.pop(key) for key in LOAD_OPTIONS if key in options}
        model, own_tokenizer = load(default if model is None else model, dtype=dtype, **hub_options)
        tokenizer = tokenizer or own_tokenizer
    elif tokenizer is None:
        raise InputError("A loaded model needs its tokenizer. Pass `tokenizer=`.")
    return pipeline_class(model=model, tokenizer=tokenizer, task=task, **{"device": model.device} | options)


class _Loader:
    """Stands in for an Auto class in `transformers.pipeline`, so that adapters load as they do here."""

    task: ClassVar[str]

    @classmethod
    def from_pretrained(cls, name: str, dtype: Any = None, **options: Any) -> Any:
        hub_options = {key: options[key] for key in LOAD_OPTIONS if options.get(key)}
        return _TASKS[cls.task][1](name, dtype=None if dtype == "auto" else dtype, **hub_options)[0]


for _task, (_class, *_) in _TASKS.items():
    PIPELINE_REGISTRY.register_pipeline(_task, _class, type("Loader", (_Loader,), {"task": _task}), type="text")
