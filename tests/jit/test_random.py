import numpy as np
from scipy import stats

from parsimon.jit.random import below, new_generator, random_word, uniform


def test_words_follow_the_splitmix64_reference():
    generator = np.zeros(1, np.uint64)
    words = [random_word(generator) for _ in range(2)]
    assert words == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_a_seed_fixes_the_stream():
    first, again, other = (uniform(new_generator(seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_draws_have_their_distributions():
    generator = new_generator(0)
    assert stats.kstest([uniform(generator) for _ in range(5000)], "uniform").pvalue > 0.001
    counts = np.bincount([below(generator, 7) for _ in range(5000)])
    assert len(counts) == 7
    assert stats.chisquare(counts).pvalue > 0.001
