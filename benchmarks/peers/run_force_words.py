"""Stories by the constrained beam search of transformers 4, `force_words_ids`."""

import copy
from pathlib import Path

import torch
from protocol import run, time_stories
from transformers import AutoConfig, AutoModelForCausalLM, DynamicCache, PreTrainedTokenizerFast

BEAMS = 2  # the fewest that it takes


def load(folder: str, dtype: str):
    """Version 4 silently ignores version 5's `rope_parameters`, and fails on its tokenizer config."""
    config = AutoConfig.from_pretrained(folder)
    if hasattr(config, "rope_parameters"):
        config.rope_theta = config.rope_parameters["rope_theta"]
    model = AutoModelForCausalLM.from_pretrained(folder, config=config, torch_dtype=getattr(torch, dtype))
    return model, PreTrainedTokenizerFast(tokenizer_file=str(Path(folder, "tokenizer.json")))


def measure(job: dict) -> dict:
    model, tokenizer = load(job["model"], job["dtype"])
    # Whichever of these ends a beam, the search writes the first.
    stops = tokenizer.convert_tokens_to_ids([".", "!", "?", '."', '!"', '?"'])

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False)

    @torch.inference_mode()
    def story(request: dict) -> list[str]:
        ids, cache, sentences = encode(request["opening"]), DynamicCache(), []
        for keyword, cue in zip(request["storyline"], request["cues"], strict=True):
            ids += encode(cue)
            # The story so far is read once, not again for every sentence and beam.
            model.base_model(torch.tensor([ids[cache.get_seq_length() : -1]]), past_key_values=cache)
            beams = copy.deepcopy(cache)
            beams.batch_repeat_interleave(BEAMS)
            prompt = torch.tensor([ids])
            output = model.generate(
                prompt,
                attention_mask=torch.ones_like(prompt),
                past_key_values=beams,
                force_words_ids=[[encode(f" {form}") for form in sorted({keyword, keyword.capitalize()})]],
                num_beams=BEAMS,
                early_stopping=True,
                max_new_tokens=job["max_sentence_tokens"],
                eos_token_id=stops,
                pad_token_id=stops[0],
            )[0].tolist()
            sentences.append(tokenizer.decode(output[len(ids) :]).strip())
            ids = output
        return sentences

    # A batch shares one list of constraints, so requests cannot be batched.
    settings = f"{BEAMS} beams, no sampling, one sentence of one story at a time, prefix cached"
    return time_stories(lambda requests: [story(request) for request in requests], job, settings)


if __name__ == "__main__":
    run(measure)
