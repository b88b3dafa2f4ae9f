import random
from functools import partial

import pytest
import torch
import toy_plots
from transformers import AutoModel, AutoTokenizer

from hf_storygen import Avoid, PlotError, Rule
from hf_storygen.networks.plot.adaptive import adapt_chain, sample_mixture
from hf_storygen.networks.plot.criteria import ClearCast, FreshVerbs, NoRepeats
from hf_storygen.networks.plot.drawing import generator_for
from hf_storygen.networks.plot.exact import ExactSampler
from hf_storygen.networks.plot.metropolis import Chains
from hf_storygen.networks.plot.pattern import Pattern
from hf_storygen.networks.plot.skipping import SkippingRNN, SkippingRNNConfig, padded_stories

STEPS = ["meet", "admire-31.2"]


@pytest.fixture(scope="module")
def toy():
    return toy_plots.plot_model()


def holds(events):
    """The pattern `STEPS`, spelled out."""
    meetings = [place for place, event in enumerate(events) if event[:2] == ["<PERSON>0", "meet-36.3-1"]]
    return bool(meetings) and any(event[1] == "admire-31.2-1" for event in events[meetings[0] + 1 :])


def test_the_exact_sampler_draws_from_the_chain_given_the_pattern(toy):
    model, tokenizer = toy
    plots = toy_plots.all_plots(tokenizer, 3)
    probabilities = model.chain(plots).logits.sum(1).exp()
    assert float(probabilities.sum()) == pytest.approx(1, abs=1e-4)
    wanted = probabilities * torch.tensor([holds(tokenizer.decode_events(plot)) for plot in plots])
    sampler = ExactSampler(model.chain, Pattern(STEPS, tokenizer), 3)
    assert sampler.probability == pytest.approx(float(wanted.sum()), rel=1e-4)
    samples = sampler.sample(500_000, generator_for(0, model.device))
    assert toy_plots.total_variation(samples, plots, wanted) < 0.02


def test_free_samples_follow_the_chain(toy):
    model, tokenizer = toy
    plots, samples = (
        toy_plots.all_plots(tokenizer, 2),
        model.chain.generate(num_events=2, num_return_sequences=200_000, seed=0),
    )
    assert toy_plots.total_variation(samples, plots, model.chain(plots).logits.sum(1).exp()) < 0.02


CRITERIA, TEMPERATURE = NoRepeats() * FreshVerbs() * ClearCast(), 0.7


def distance_from_enumeration(toy, samples, events):
    model, tokenizer = toy
    plots = toy_plots.all_plots(tokenizer, events)
    weights = 4 * events * model.succession.score(plots) / TEMPERATURE + CRITERIA.log_weights(plots, tokenizer).sum(1)
    holding = torch.tensor([holds(tokenizer.decode_events(plot)) for plot in plots])
    distance = toy_plots.total_variation(samples, plots, weights.exp() * holding)
    print(f"Total variation with {events} events: {distance:.4f}")
    return distance


def test_scores_on_shared_prefixes_are_the_networks_own(monkeypatch):
    monkeypatch.setattr("hf_storygen.networks.plot.succession._PAIRS_AT_A_TIME", 50)
    model, tokenizer = toy_plots.plot_model()
    before, events = toy_plots.all_plots(tokenizer, 2).flip(0).unbind(1)
    torch.testing.assert_close(
        model.succession.log_probs(before, events), model.succession(before, events).logits.sum(1)
    )


def test_generated_plots_match_enumeration(toy):
    options = {"criteria": CRITERIA, "default_criteria": False, "temperature": TEMPERATURE, "num_events": 2}
    calls = [
        toy[0].generate(STEPS, tokenizer=toy[1], num_return_sequences=10_000, seed=seed, **options) for seed in (0, 1)
    ]
    assert distance_from_enumeration(toy, torch.cat(calls), 2) < 0.02


@torch.no_grad()
def test_chains_whose_steps_can_move_match_enumeration(toy):
    """Three events allow so many plots that the states of many sweeps must be pooled."""
    model, tokenizer = toy
    pattern, generator = Pattern(STEPS, tokenizer), generator_for(0, model.device)
    starts, weigh = (
        ExactSampler(model.chain, pattern, 3).sample(3000, generator),
        partial(CRITERIA.log_weights, tokenizer=tokenizer),
    )
    assert distance_from_enumeration(toy, starts, 3) > 0.5
    chains, states = (
        Chains(starts, model.succession, pattern, weigh, CRITERIA.hints(tokenizer), TEMPERATURE, generator),
        [],
    )
    for _ in range(66):
        chains.sweep()
        states.append(chains.plots.clone())
    assert distance_from_enumeration(toy, torch.cat(states[6:]), 3) < 0.02


def test_a_hard_rule_always_holds_and_a_soft_one_leans(toy):
    model, tokenizer = toy

    def share(criteria):
        options = {"num_events": 3, "num_return_sequences": 300, "default_criteria": False, "seed": 0}
        plots = model.generate(STEPS, tokenizer=tokenizer, criteria=criteria, **options)
        return sum(tokenizer.decode_events(plot)[-1][3] is None for plot in plots) / len(plots)

    assert share(Rule(lambda events: events[-1][3] is None)) == 1
    assert share(Rule(lambda events: events[-1][3] is not None)) == 0
    assert 0 < share(Rule(lambda events: 0.1 if events[-1][3] is None else 1)) < share(None) - 0.05


def test_an_avoided_class_comes_only_where_it_is_asked_for(toy):
    model, tokenizer = toy
    options = {"num_events": 3, "num_return_sequences": 100, "default_criteria": False, "seed": 0}
    plots = model.generate(STEPS, tokenizer=tokenizer, criteria=Avoid("meet-36.3"), **options)
    assert (plots == tokenizer.ids["meet-36.3-1"]).sum(1).tolist() == [1] * 100


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"criteria": Rule(lambda _: False)}, "conflict"),
        ({"criteria": Rule(lambda _: None)}, "weight None"),
        ({"criteria": lambda _: True}, "Wrap a function"),
        ({"num_events": 1}, "2 steps do not fit in 1"),
        ({"num_events": 101}, "from 1 to 100"),
        ({"temperature": 0}, "temperature"),
    ],
)
def test_what_cannot_be_met_is_refused(toy, options, message):
    with pytest.raises(PlotError, match=message):
        toy[0].generate(STEPS, tokenizer=toy[1], **options)


def test_adapted_chains_hold_their_patterns_and_save_and_mix(toy, tmp_path):
    model, tokenizer = toy
    patterns, chains = [Pattern(steps, tokenizer) for steps in (["meet"] * 3, ["love"] * 3)], []
    before = model.chain.counts.clone()
    for number, pattern in enumerate(patterns):
        result = adapt_chain(model.chain, model.succession, pattern, acceptances=300, num_events=3, seed=0)
        assert result.initial_probability < 0.2 and result.probability > 0.9 and 0.2 < result.acceptance_rate < 1
        result.chain.save_pretrained(tmp_path / str(number))
        chains.append(AutoModel.from_pretrained(tmp_path / str(number)))
        assert chains[-1].generate(seed=1).equal(result.chain.generate(seed=1))
    assert model.chain.counts.equal(before)
    plots, picked = sample_mixture(chains, 200, num_events=3, seed=0)
    assert 70 < sum(picked) < 130
    assert sum(bool(patterns[each].holds(plot.view(1, 3, 4))) for plot, each in zip(plots, picked, strict=True)) > 180


def test_the_model_and_its_parts_save_and_load(toy, tmp_path):
    model, tokenizer = toy
    plots = toy_plots.all_plots(tokenizer, 3)[::400]
    parts = {
        "plot": (model, lambda each: each(plots).logits),
        "succession": (model.succession, lambda each: each.score(plots)),
        "skipping": (model.skipping, lambda each: each.next_scores(plots[:, :1], plots)),
    }
    for name, (part, outputs) in parts.items():
        part.save_pretrained(tmp_path / name)
        torch.testing.assert_close(outputs(AutoModel.from_pretrained(tmp_path / name)), outputs(part))
    tokenizer.save_pretrained(tmp_path / "plot")
    loaded = AutoTokenizer.from_pretrained(tmp_path / "plot")
    assert loaded.lexicon == tokenizer.lexicon
    assert loaded("<PERSON>0 meet-36.3-1 <empty> <empty>")["input_ids"] == [2, 4, 1, 1]


def test_the_skipping_rnn_recovers_a_planted_pattern():
    rng = random.Random(0)

    def story():
        events = [[rng.randint(1, 19) for _ in range(4)] for _ in range(rng.randint(12, 30))]
        places = sorted(rng.sample(range(len(events)), 3))
        for place, event in enumerate(events):
            event[1] = 20 + places.index(place) if place in places else rng.randint(23, 59)
        return events, places

    torch.manual_seed(0)
    model = SkippingRNN(SkippingRNNConfig(vocab_size=60, first_verb_id=20))
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(400):
        optimizer.zero_grad()
        model(**padded_stories([story()[0] for _ in range(16)])).loss.backward()
        optimizer.step()
    stories, planted = zip(*(story() for _ in range(200)), strict=True)
    recovered = sum(found == places for found, places in zip(model.summarise(stories), planted, strict=True))
    print(f"Recovered in {recovered} of 200 stories")
    assert recovered >= 180
    assert [len(set(each)) for each in model.summarise(stories[:2], 7)] == [7, 7]
