import pickle
from time import perf_counter

import numpy as np
import pytest

from parsimon.deadline import working_time
from parsimon.jit.bits import bit
from parsimon.jit.kernel import kernel


@kernel
def checked(number):
    if number < 0:
        raise ValueError("negative")
    return number


@kernel
def factorial(number):
    return checked(number) * factorial(number - 1) if number else checked(1)


def test_a_kernel_may_call_itself_and_pass_on_an_error():
    assert factorial(5) == 120
    with pytest.raises(ValueError, match="negative"):
        factorial(-1)


def test_closures_of_one_function_stay_apart():
    def times(factor):
        return kernel(lambda number: factor * number)

    assert [times(factor)(7) for factor in (2, 3, 2)] == [14, 21, 14]


def test_a_kernel_is_sent_to_another_process_by_name():
    assert pickle.loads(pickle.dumps(bit)) is bit


def test_compilation_is_not_timed():
    uncached = kernel(eval("lambda numbers: numbers[0]"))
    wall, working = perf_counter(), working_time()
    assert uncached(np.ones(1)) == 1
    assert working_time() - working < (perf_counter() - wall) / 2
