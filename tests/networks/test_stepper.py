import numpy as np
import pytest
import torch
import toys

from hf_storygen.networks.story.stepper import run_scripts


def reading(chunks):
    seen = []
    for chunk in chunks:
        seen.append((yield chunk).log_probs)
    return seen


@pytest.mark.parametrize("kind", ["llama", "gpt2", "bloom", "mamba"])
def test_a_cached_batch_equals_each_script_run_afresh(tokenizer, kind):
    model = toys.language_model(tokenizer, kind)
    scripts = [
        [[5, 6, 7], [8], [9, 10, 11], [12, 13]],
        [[5, 6, 7], [], [20, 21]],
        [[5, 6, 7], [8], [9, 10, 14], [12]],
        [[30], [31, 32, 33], [34, 35, 36], [37]],
        [[40, 41, 42, 43, 44, 45]],
    ]
    for chunks, seen in zip(scripts, run_scripts(model, list(map(reading, scripts)), 5), strict=True):
        assert len(seen) == len(chunks)
        for count, log_probs in enumerate(seen, 1):
            ids = torch.tensor([[token for chunk in chunks[:count] for token in chunk]])
            np.testing.assert_allclose(log_probs, model(ids).logits[0, -1].log_softmax(-1).detach(), atol=1e-3)
