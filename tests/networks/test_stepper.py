import random

import numpy as np
import pytest
import torch
import toys

from hf_storygen.networks.story.llama_tree import is_small_llama
from hf_storygen.networks.story.stepper import Stepper, run_scripts


def reading(chunks):
    seen = []
    for chunk in chunks:
        seen.append((yield chunk).log_probs)
    return seen


def check(model, scripts, found, tolerance=1e-3):
    for chunks, seen in zip(scripts, found, strict=True):
        assert len(seen) == len(chunks)
        for count, log_probs in enumerate(seen, 1):
            ids = torch.tensor([[token for chunk in chunks[:count] for token in chunk]])
            expected = model(ids).logits[0, -1].float().log_softmax(-1).detach()
            np.testing.assert_allclose(log_probs, expected, atol=tolerance)


@pytest.mark.parametrize("kind", ["llama", "mistral", "gpt2", "bloom", "mamba"])
def test_a_cached_batch_equals_each_script_run_afresh(tokenizer, kind):
    model = toys.language_model(tokenizer, kind)
    assert is_small_llama(model) == (kind == "llama")
    scripts = [
        [[5, 6, 7], [8], [9, 10, 11], [12, 13]],
        [[5, 6, 7], [], [20, 21]],
        [[5, 6, 7], [8], [9, 10, 14], [12]],
        [[30], [31, 32, 33], [34, 35, 36], [37]],
        [[40, 41, 42, 43, 44, 45]],
    ]
    check(model, scripts, run_scripts(model, list(map(reading, scripts)), 5, 64))


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-3), (torch.bfloat16, 0.3)])
@pytest.mark.parametrize("bias", [False, True])
def test_rows_that_join_late_and_share_prefixes_get_the_models_logits(tokenizer, monkeypatch, dtype, tolerance, bias):
    monkeypatch.setattr("hf_storygen.networks.story.llama_tree._FIRST_NODES", 4)
    sizes = {"num_attention_heads": 6, "num_key_value_heads": 2, "head_dim": 8, "hidden_size": 36}
    model = toys.language_model(tokenizer, attention_bias=bias, mlp_bias=bias, **sizes).to(dtype)
    for weight in model.parameters():
        weight.data += 0.05 * torch.randn_like(weight)
    rng, found = random.Random(0), []
    scripts = [[rng.choices([5, 6], k=rng.randint(1, 4)) for _ in range(rng.randint(1, 5))] for _ in range(30)]
    stepper = Stepper(model, 5, batch_size=7)
    stepper.submit(list(map(reading, scripts)), found.extend)
    stepper.run()
    check(model, scripts, found, tolerance)


def test_changed_weights_and_hooks_are_never_passed_over(tokenizer):
    model, scripts = toys.language_model(tokenizer), [[[5, 6], [7]]]
    layer = model.model.layers[0].mlp.up_proj
    for change in (int, lambda: layer.weight.data[3].add_(1), lambda: layer.register_forward_hook(lambda *a: -a[2])):
        change()
        check(model, scripts, run_scripts(model, list(map(reading, scripts)), 5, 64))
