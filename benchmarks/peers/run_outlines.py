"""Stories by Outlines, each held to one regular expression."""

import re

import outlines
import torch
from outlines.backends import LLGuidanceBackend
from outlines.processors import OutlinesLogitsProcessor
from protocol import run, sentence_pattern, time_stories
from transformers import AutoModelForCausalLM, AutoTokenizer

BATCH = 64


class EachRow(OutlinesLogitsProcessor):
    """Outlines gives a whole batch one pattern. This gives each row its own, so that requests can be batched."""

    def __init__(self, processors: list):
        super().__init__("torch")
        self.processors = processors

    def process_logits(self, input_ids, logits):
        rows = zip(self.processors, input_ids.split(1), logits.split(1), strict=True)
        return torch.cat([processor.process_logits(ids, row) for processor, ids, row in rows])


def story_pattern(request: dict, max_tokens: int) -> str:
    """The first cue is in the prompt, and the pattern spells out the others."""
    cues = ["", *(re.escape(cue).replace("\\\n", r"\n").replace(r"\ ", " ") for cue in request["cues"][1:])]
    pairs = zip(cues, request["storyline"], strict=True)
    return "".join(cue + sentence_pattern(keyword, max_tokens) for cue, keyword in pairs)


def sentences_of(text: str, cues: list[str]) -> list[str]:
    lines = (cues[0] + text).split("\n")[1:]
    return [line.removeprefix(cue[1:]).strip() for line, cue in zip(lines, cues, strict=False)]


def measure(job: dict) -> dict:
    tokenizer = AutoTokenizer.from_pretrained(job["model"])
    model = outlines.from_transformers(
        AutoModelForCausalLM.from_pretrained(job["model"], dtype=getattr(torch, job["dtype"])), tokenizer
    )
    # The other backends compile each pattern first, which is slower for a pattern used once. This one is made once,
    # since `Generator(model, pattern)` would index the vocabulary again for every request.
    backend = LLGuidanceBackend(model)
    limit = job["max_sentence_tokens"]
    options = {name: job[name] for name in ("temperature", "top_p", "top_k", "min_p")}
    options |= {"do_sample": True, "pad_token_id": tokenizer.eos_token_id}

    def batch(requests: list[dict]) -> list[list[str]]:
        processor = EachRow([backend.get_regex_logits_processor(story_pattern(each, limit)) for each in requests])
        prompts = [each["opening"] + each["cues"][0] for each in requests]
        length = limit * max(len(each["cues"]) for each in requests)
        texts = outlines.Generator(model, processor=processor).batch(prompts, max_new_tokens=length, **options)
        return [sentences_of(text, each["cues"]) for text, each in zip(texts, requests, strict=True)]

    @torch.inference_mode()
    def write(requests: list[dict]) -> list[list[str]]:
        torch.manual_seed(job["seed"])
        return [story for start in range(0, len(requests), BATCH) for story in batch(requests[start : start + BATCH])]

    return time_stories(write, job, f"llguidance backend, one regex a story, up to {BATCH} stories a batch")


if __name__ == "__main__":
    run(measure)
