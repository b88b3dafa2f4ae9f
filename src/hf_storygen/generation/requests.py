"""Requests in their JSON form."""

from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from ..corpora.files import read_json
from ..corpora.sentences import split_sentences
from ..errors import InputError
from ..networks.story.request import (
    CONTROLS,
    MAX_FIXED_CHARACTERS,
    MAX_SENTENCES,
    Request,
    RequestError,
    check_names,
    make_request,
)

KEYS = (*CONTROLS, "begin")


def parse_request(fields: Any, defaults: Mapping[str, Any] | None = None) -> Request:
    """`defaults` give the controls that `fields` lacks."""
    if not isinstance(fields, Mapping):
        raise RequestError(
            f'A request must be an object such as {{"storyline": ["park", "wolf"]}}, not {fields!r:.60}.'
        )
    fields = {**(defaults or {}), **{name: value for name, value in fields.items() if value is not None}}
    check_names(fields, KEYS, "key")
    begin = fields.get("begin")
    opening = [] if begin is None else [begin]
    if isinstance(begin, str) and begin.strip() and len(begin) <= MAX_SENTENCES * MAX_FIXED_CHARACTERS:
        opening = split_sentences(begin)
    return make_request(**{**fields, "begin": opening})


def read_requests(path: Path) -> Iterator[tuple[str, Any]]:
    """Each request of a JSON Lines file after its place, parsed when its turn comes. A bad line gives its error."""
    requests = read_json(path)
    if first := next(requests, None):
        return chain([first], requests)
    raise InputError(f"{path} holds no requests. Put one JSON object on each line.")
