"""Stories by genlm-control's adaptive rejection sampler, a sentence at a time."""

import asyncio
import math

import regex
import torch
from genlm.control import AWRS, EOS, Potential, PromptedLLM
from protocol import run, sentence_pattern, time_stories

TEMPERATURE = 0.7  # it has no top-p, top-k or min-p, and without them the job's temperature gives nonsense


def text_of(tokens: list) -> str:
    return b"".join(token for token in tokens if token is not EOS).decode(errors="replace")


class Matches(Potential):
    """Partial matching needs no automaton, and a new `pattern` needs no new sampler."""

    pattern: regex.Pattern

    async def prefix(self, context):
        return 0.0 if self.pattern.fullmatch(text_of(context), partial=True) else -math.inf

    async def complete(self, context):
        return 0.0 if self.is_met(context) else -math.inf

    def is_met(self, context) -> bool:
        return bool(self.pattern.fullmatch(text_of(context)))


def measure(job: dict) -> dict:
    # With a batch size of 1, the backend does not wait on its timer for more queries.
    options = {"hf_opts": {"torch_dtype": getattr(torch, job["dtype"])}, "batch_size": 1}
    llm = PromptedLLM.from_name(job["model"], backend="hf", temperature=TEMPERATURE, **options)
    condition = Matches(llm.vocab, tables=llm.tables)
    # A lone particle is never resampled, so it needs no weight.
    sampler = AWRS(llm, condition, seed=job["seed"], prune_logws=False, proper_weights=False, autobatch=False)
    limit = job["max_sentence_tokens"]

    async def story(request: dict) -> list[str]:
        text, sentences = request["opening"], []
        for keyword, cue in zip(request["storyline"], request["cues"], strict=True):
            text += cue
            llm.set_prompt_from_str(text)
            llm.model.cache_kv(llm.prompt_ids)
            condition.pattern = regex.compile(sentence_pattern(keyword, limit))
            particles = await sampler.smc(1, ess_threshold=0, max_tokens=limit, terminate_when=condition.is_met)
            sentence = text_of(particles.contexts[0])
            text += sentence
            sentences.append(sentence.strip())
        return sentences

    # `cache_kv` evicts any prompt that starts with the same token, so concurrent stories would run with no cache.
    def write(requests: list[dict]) -> list[list[str]]:
        with torch.inference_mode():
            return [asyncio.run(story(request)) for request in requests]

    settings = f"AWRS, 1 particle, temperature {TEMPERATURE}, one sentence of one story at a time, prefix cached"
    return time_stories(write, job, settings)


if __name__ == "__main__":
    run(measure)
