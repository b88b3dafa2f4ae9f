"""What the peers' scripts share: each is run as `python SCRIPT JOB.json RESULT.json`, in its own environment."""

import json
import re
import sys
import time
from pathlib import Path

WARM_UP = {
    "storyline": ["kite", "wind", "tree", "ladder", "home"],
    "opening": "<|endoftext|>Story kite wind tree ladder home",
    "cues": ["\n kite:", "\n wind:", "\n tree:", "\n ladder:", "\nEnd home:"],
}


def run(measure) -> None:
    job, result = map(Path, sys.argv[1:])
    result.write_text(json.dumps(measure(json.loads(job.read_text(encoding="utf-8")))), encoding="utf-8")


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def time_stories(write, job: dict, settings: str) -> dict:
    """The warm-up is a request of its own, so that it leaves nothing of the timed ones in a peer's caches."""
    write([WARM_UP])
    seconds, stories = timed(write, job["requests"])
    return {"seconds": seconds, "stories": stories, "settings": settings}


def sentence_pattern(keyword: str, max_tokens: int) -> str:
    """A space and one sentence that holds the keyword as a whole word."""
    word = r"""[A-Za-z0-9'"$%-]{1,16}[,;:]?"?"""
    # Without both bounds, a model that has passed over the keyword rambles to the token limit and never uses it.
    before = rf"(?: {word}){{0,{max_tokens // 4}}}"
    forms = "|".join(map(re.escape, sorted({keyword, keyword.capitalize(), keyword.upper()})))
    return rf'{before} "?(?:{forms})(?:[,;:]?"?(?: {word})+)?[.!?]"?'
