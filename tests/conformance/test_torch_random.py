"""Under opweave.torch, PyTorch's generators decide what Opweave draws."""

import opweave
import opweave.torch
import pytest
import torch
from torch.utils.checkpoint import checkpoint

HALVES = torch.full((4, 50), 0.5)
# Under the operator that serves each.
DRAWS = {
    "rand": lambda **g: torch.rand(50, **g),
    "randn": lambda **g: torch.randn(50, **g),
    "randint": lambda **g: torch.randint(-5, 1000, (50,), **g),
    "randperm": lambda **g: torch.randperm(50, **g),
    "rand_like": lambda **g: torch.rand_like(HALVES, **g),
    "uniform_": lambda **g: torch.empty(50).uniform_(-1, 1, **g),
    "normal_": lambda **g: torch.empty(50).normal_(**g),
    "random_": lambda **g: torch.empty(50, dtype=torch.int64).random_(**g),
    "exponential_": lambda **g: torch.empty(50).exponential_(**g),
    "bernoulli_": lambda **g: torch.empty(4, 50).bernoulli_(HALVES, **g),
    "multinomial": lambda **g: torch.multinomial(HALVES, 9, **g),
}


@pytest.fixture(params=["exclusive", "rules"])
def on_opweave(request):
    rules = dict.fromkeys([*DRAWS, "native_dropout"], "always")
    own_state = opweave.default_generator.get_state()
    yield (
        lambda: (
            opweave.torch.exclusive()
            if request.param == "exclusive"
            else opweave.torch.enabled(rules)
        )
    )
    assert opweave.default_generator.get_state() == own_state


@pytest.mark.parametrize("name", DRAWS)
def test_seeds_and_states_repeat_a_draw(name, on_opweave):
    draw, before = DRAWS[name], opweave.torch.served()
    with on_opweave():
        torch.manual_seed(1)
        first, state, second = draw(), torch.get_rng_state(), draw()
        torch.set_rng_state(state)
        restored = draw()
        torch.manual_seed(1)
        reseeded = draw()
    assert first.equal(reseeded) and second.equal(restored) and not first.equal(second)
    assert {each.partition(".")[0] for each in opweave.torch.served() - before} == {name}


@pytest.mark.parametrize("name", DRAWS)
def test_a_given_generator_decides_and_the_default_one_is_spared(name, on_opweave):
    draw, state, generator = DRAWS[name], torch.get_rng_state(), torch.Generator()
    with on_opweave():
        first, second = draw(generator=generator.manual_seed(1)), draw(generator=generator)
        reseeded = draw(generator=generator.manual_seed(1))
    assert first.equal(reseeded) and not first.equal(second)
    assert torch.get_rng_state().equal(state)


@pytest.mark.parametrize("name", ["rand", "randn", "randperm"])
def test_a_factory_writes_an_output(name):
    function, size = getattr(torch, name), 50
    with opweave.torch.exclusive():
        torch.manual_seed(1)
        fresh = function(size, dtype=torch.float64)
        torch.manual_seed(1)
        written = function(size, out=torch.empty(0, dtype=torch.float64))
    assert written.equal(fresh)


def test_a_call_that_draws_nothing_leaves_the_generator():
    state = torch.get_rng_state()
    with opweave.torch.exclusive():
        torch.native_dropout(HALVES, 0.5, False)
        with pytest.raises(opweave.Error, match="no weight above 0"):
            torch.multinomial(torch.empty(0, 3).new_tensor([0.0, 0.0]), 1)
    assert torch.get_rng_state().equal(state)


def test_checkpointing_repeats_a_dropout():
    x = torch.ones(200, requires_grad=True)
    with opweave.torch.enabled({"native_dropout": "always"}):
        y = checkpoint(lambda x: torch.native_dropout(x, 0.5, True)[0], x, use_reentrant=False)
        y.sum().backward()
    assert x.grad.equal(y) and 50 < y.count_nonzero() < 150
