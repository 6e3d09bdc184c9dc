import os
import subprocess
import sys

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from parsimon.jit import half_lanes as halves
from parsimon.jit import lanes
from parsimon.jit.bits import pack, popcount, trailing_zeros, unpack
from parsimon.jit.gather import deposit_bits, extract_bits
from parsimon.jit.loops import each_bit, short_range

words = st.integers(0, 2**64 - 1)
eight_words = st.lists(words, min_size=8, max_size=8)


def array(values):
    return np.array(values, np.uint64)


def ones(word):
    return [place for place in range(64) if word >> place & 1]


@njit
def scalars(word, mask):
    return popcount(word), trailing_zeros(word), extract_bits(word, mask), deposit_bits(word, mask)


@njit
def loops(mask, start, stop):
    return [place for place in each_bit(mask)], [turn for turn in short_range(start, stop, 3)]  # noqa: C416


@njit
def vectors(left, right, chosen, out):
    one, other = lanes.load(left, 0), lanes.load(right, 0)
    end = lanes.store_chosen(out, 0, (one - other) | (one & ~other), chosen)
    return end, lanes.union(one & lanes.first_lanes(5)), lanes.true_lanes(lanes.is_zero(one))


@given(words, words)
def test_scalar_instructions(word, mask):
    extracted = sum((word >> place & 1) << rank for rank, place in enumerate(ones(mask)))
    deposited = sum((word >> rank & 1) << place for rank, place in enumerate(ones(mask)))
    expected = word.bit_count(), min(ones(word), default=64), extracted, deposited
    assert scalars(np.uint64(word), np.uint64(mask)) == expected


@given(st.lists(words, min_size=1, max_size=4), st.integers(0, 9), st.integers(0, 20))
def test_loops(mask, start, stop):
    places = [64 * index + place for index, word in enumerate(mask) for place in ones(word)]
    assert loops(array(mask), start, stop) == (places, list(range(start, stop, 3)))
    assert list(each_bit(array(mask))) == places


@given(eight_words, eight_words, st.integers(0, 255))
def test_lanes(left, right, chosen):
    out = np.zeros(8, np.uint64)
    end, union, zeros = vectors(array(left), array(right), chosen, out)
    results = [(one - other) % 2**64 | one & ~other for one, other in zip(left, right, strict=True)]
    assert out[:end].tolist() == [results[lane] for lane in ones(chosen)]
    assert union == np.bitwise_or.reduce(array(left[:5]))
    assert ones(zeros) == [lane for lane, word in enumerate(left) if not word]


@njit
def half_vectors(table, picks, chosen, out):
    one, other = halves.load(table, 0), halves.load(picks, 0)
    halves.store(out[0], 0, halves.look_up(table, 0, other))
    halves.store(out[1], 0, halves.look_up(table, 0, halves.chosen_first(chosen)))
    halves.store(out[2], 0, halves.least(one, other))
    counts = halves.popcounts(one)
    return halves.total(counts), halves.true_lanes(halves.is_less(counts, halves.popcounts(other)))


half_words = st.lists(st.integers(0, 2**32 - 1), min_size=halves.WIDTH, max_size=halves.WIDTH)


@given(half_words, half_words, st.integers(0, 2**halves.WIDTH - 1))
def test_half_lanes(table, picks, chosen):
    table, picks = np.array([table, picks], np.uint32)
    out = np.zeros((3, halves.WIDTH), np.uint32)
    total, lighter = half_vectors(table, picks, chosen, out)
    assert out[0].tolist() == table[picks % halves.WIDTH].tolist()
    assert out[1, : chosen.bit_count()].tolist() == table[ones(chosen)].tolist()
    assert out[2].tolist() == np.minimum(table, picks).tolist()
    assert total == np.bitwise_count(table).sum()
    assert (
        ones(lighter) == np.flatnonzero(np.bitwise_count(table) < np.bitwise_count(picks)).tolist()
    )


def test_the_same_on_a_processor_with_no_extensions():
    command = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "scalar or loops or lanes"]
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    assert "4 passed" in subprocess.run(command, env=plain, capture_output=True, text=True).stdout


@given(st.lists(st.booleans(), min_size=1, max_size=200))
def test_packing(flags):
    packed = pack(np.array(flags))
    assert list(each_bit(packed)) == np.flatnonzero(flags).tolist()
    assert unpack(packed, len(flags)).tolist() == flags
