"""Generators, and the distributions of the draws. Each test is seeded, and its bound is one that a
sound generator misses about once in a million seeds."""

import copy
import itertools
import math
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import opweave
import pytest

COUNT = 100_000


@pytest.fixture(autouse=True)
def _seeded():
    opweave.manual_seed(2011)


def doubles(tensor):
    return np.from_dlpack(opweave._to_copy(tensor, dtype="float64"))


def assert_counts_fit(counts, weights):
    """Pearson's statistic, made nearly normal by Wilson and Hilferty's cube root."""
    counts, weights = np.asarray(counts), np.asarray(weights, float)
    assert not counts[weights == 0].any()
    expected = weights[weights > 0] / weights.sum() * counts.sum()
    if (freedom := len(expected) - 1) > 0:
        statistic = ((counts[weights > 0] - expected) ** 2 / expected).sum() / freedom
        assert statistic ** (1 / 3) < 1 - 2 / (9 * freedom) + 4.75 * math.sqrt(2 / (9 * freedom))


def assert_picks_fit(picks, weights):
    assert_counts_fit(np.bincount(np.ravel(picks), minlength=len(weights)), weights)


def assert_uniform_and_independent(fractions):
    assert_picks_fit((fractions * 1000).astype(int), np.ones(1000))
    for distance in 1, 2, 4:
        first, second = (fractions.reshape(-1, 2, distance) * 20).astype(int).swapaxes(0, 1)
        assert_picks_fit(20 * first + second, np.ones(400))


def test_a_seed_or_a_state_repeats_the_draws():
    generator = opweave.Generator(5)
    first = opweave.rand([9], generator=generator).tolist()
    state, copies = (
        generator.get_state(),
        [copy.copy(generator), pickle.loads(pickle.dumps(generator))],
    )
    second = opweave.rand([9], generator=generator).tolist()
    assert state == (5, 1) and generator.initial_seed() == 5 and first != second
    for restored in *copies, generator.set_state(state):
        assert opweave.rand([9], generator=restored).tolist() == second
    assert opweave.manual_seed(5) is opweave.default_generator
    assert opweave.rand([9]).tolist() == first


def test_a_seed_is_any_int_of_64_bits():
    assert opweave.Generator(-1).initial_seed() == opweave.Generator(2**64 - 1).initial_seed()
    for seed in 2**64, -(2**63) - 1:
        with pytest.raises(OverflowError, match="more than 64 bits"):
            opweave.Generator(seed)
    with pytest.raises(TypeError, match=r"1\.5 is no int"):
        opweave.manual_seed(1.5)
    with pytest.raises(TypeError, match=r"opweave\.Generator"):
        opweave.uniform_(np.zeros(3), generator=np.random.default_rng(0))


def test_a_generator_stands_in_for_the_default_one_on_its_own_thread():
    ones, outer, inner = np.ones(99), opweave.Generator(1), opweave.Generator(2)
    with opweave.use_generator(outer), ThreadPoolExecutor(1) as pool:
        with opweave.use_generator(inner):
            opweave.native_dropout(ones, 0.5, True)
        opweave.rand([3])
        opweave.rand([3])
        pool.submit(opweave.rand, [3]).result()
    opweave.rand([3])
    states = [each.get_state() for each in (inner, outer, opweave.default_generator)]
    assert states == [(2, 1), (1, 2), (2011, 2)]


def test_threads_that_share_a_generator_never_draw_alike():
    def draw(_):
        return opweave.rand([5000], dtype="float64", device="cpu").tolist()[0]

    with ThreadPoolExecutor(4) as pool:
        together = sorted(pool.map(draw, range(64)))
    opweave.manual_seed(2011)
    assert together == sorted(map(draw, range(64)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_child_of_a_fork_goes_on_from_a_seeded_generator():
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.write(writer, bytes(opweave.randint(256, [16]).tolist()))
        os._exit(0)
    os.waitpid(child, 0)
    assert list(os.read(reader, 16)) == opweave.randint(256, [16]).tolist()
    os.close(reader)
    os.close(writer)


def test_an_unseeded_generator_differs_in_each_process_and_child():
    program = "import os, opweave; child = os.fork(); child and os.wait(); "
    program += "print(opweave.rand([4]).tolist())"
    runs = [subprocess.check_output([sys.executable, "-c", program], text=True) for _ in range(2)]
    assert len(set("".join(runs).splitlines())) == 4


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_real_distributions(dtype):
    assert_uniform_and_independent(doubles(opweave.rand([COUNT], dtype=dtype)))
    normal = (doubles(opweave.normal_(np.empty(COUNT, dtype), 3, 2)) - 3) / 2
    assert_uniform_and_independent((1 + np.vectorize(math.erf)(normal / math.sqrt(2))) / 2)
    waits = doubles(opweave.exponential_(np.empty(COUNT, dtype), 4))
    assert_uniform_and_independent(-np.expm1(-4 * waits))


@pytest.mark.parametrize("dtype", ["float8_e5m2", "float8_e4m3fn", "bfloat16", "float16"])
def test_narrow_uniform_numbers_stay_below_one(dtype):
    values = doubles(opweave.rand([COUNT], dtype=dtype))
    assert values.min() >= 0 and values.max() < 1 and abs(values.mean() - 0.5) < 0.02


@pytest.mark.parametrize("high", [3 * 2**26, 3 * 2**30, 3 * 2**61])
def test_integers_have_no_bias(high):
    """A remainder would favour the low ones, and a product with no rejection every third."""
    values = np.from_dlpack(opweave.randint(high, [COUNT]))
    assert_picks_fit(values // (high // 3), np.ones(3))
    assert_picks_fit(values % 3, np.ones(3))


def test_every_permutation_is_as_likely():
    orders = list(itertools.permutations(range(4)))
    drawn = [orders.index(tuple(opweave.randperm(4).tolist())) for _ in range(5000)]
    assert_picks_fit(drawn, np.ones(24))


def test_masks_have_their_probabilities():
    for flags in (
        opweave.bernoulli(np.full(COUNT, 0.2, np.float32)),
        opweave.bernoulli_(np.empty(COUNT, bool), 0.2),
        opweave.native_dropout(np.ones(COUNT), 0.8, True)[1],
    ):
        assert_picks_fit(doubles(flags).astype(int), [0.8, 0.2])


def test_multinomial_follows_its_weights():
    weights = np.array([1, 0, 5, 2, 0.5] * 7)
    assert_picks_fit(np.from_dlpack(opweave.multinomial(weights, COUNT, True)), weights)
    few = weights[:5]
    first, second = np.from_dlpack(opweave.multinomial(np.tile(few, (COUNT, 1)), 2)).T
    in_turn = np.outer(few / (few.sum() - few), few) * (1 - np.eye(5))
    assert_picks_fit(5 * first + second, in_turn.ravel())


@pytest.mark.parametrize(
    ("top_k", "top_p", "min_p"), [(0, 1, 0), (7, 1, 0), (0, 0.4, 0), (12, 0.7, 0), (0, 0.95, 0.2)]
)
def test_sampling_follows_what_it_keeps(top_k, top_p, min_p):
    logits = np.round(3 * np.sin(np.arange(40.0)), 0).astype(np.float32)  # with many ties
    logits[::9] = -np.inf
    order = np.argsort(-logits, kind="stable")[: top_k or None]
    ranked = np.exp((logits[order] - logits.max()) / 1.5)
    is_kept = (ranked.cumsum() - ranked < top_p * ranked.sum()) & (ranked >= min_p)
    weights = np.zeros(40)
    weights[order] = ranked * is_kept
    rows = np.broadcast_to(logits, (COUNT // 2, 40))
    tokens = opweave.sample_logits(rows, 1.5, top_k, top_p, min_p=min_p)
    assert_picks_fit(np.from_dlpack(tokens), weights)


def test_a_row_with_a_seed_draws_as_it_would_alone():
    logits = np.from_dlpack(opweave.randn([6, 300]))
    seeds, offsets, top_p = np.arange(6) - 3, np.arange(6) * 2, np.linspace(0.5, 1, 6)
    together = opweave.sample_logits(logits, top_p=top_p, seed=seeds, offset=offsets).tolist()
    for row, *state, p, token in zip(logits, seeds, offsets, top_p, together, strict=True):
        generator = opweave.Generator(0).set_state(state)
        assert opweave.sample_logits(row, top_p=p, generator=generator).item() == token
    assert opweave.default_generator.get_state() == (2011, 1)
