"""Stories cut to a length that a writer can train on."""

import logging
from dataclasses import replace
from itertools import accumulate

from ..corpora.story import Story
from ..errors import InputError
from ..networks.story.prompts import Prompt

logger = logging.getLogger(__name__)


def cut_stories(stories: list[Story], prompt: Prompt, max_tokens: int) -> list[Story]:
    """At a sentence end. Cut before labelling, so that an ending's label is of the last sentence that is kept."""
    kept = []
    for story in stories:
        count = len(story.sentences)
        if len(" ".join(story.sentences).encode()) >= max_tokens:  # a token is at least a byte
            totals = accumulate(len(prompt.sentence(sentence)) for sentence in story.sentences[:max_tokens])
            count = sum(total <= max_tokens for total in totals)
        is_whole = count == len(story.sentences)
        kept.append(story if is_whole else replace(story, sentences=story.sentences[:count], valence=None))
    if shortened := sum(len(new.sentences) < len(old.sentences) for new, old in zip(kept, stories, strict=True)):
        logger.warning("Cut %d of %d stories at a sentence end, to %d tokens.", shortened, len(stories), max_tokens)
    if endless := next((old for new, old in zip(kept, stories, strict=True) if not new.sentences), None):
        raise InputError(
            f"The story {endless.sentences[0][:40]!r}... has no sentence end in its first {max_tokens} tokens. "
            "Punctuate it, or raise the recipe's max_story_tokens."
        )
    return kept
