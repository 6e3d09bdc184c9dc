from itertools import combinations
from math import log

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from parsimon.data.encoding import encode_table
from parsimon.feature_selection.pooling import pooled
from parsimon.io.frames import as_table


def naive_pools(values, y):
    def likelihood(pool):
        labels = y[np.isin(values, list(pool))]
        return sum(count * log(count / len(labels)) for count in np.bincount(labels) if count)

    def loss(pair):
        return likelihood(pair[0]) + likelihood(pair[1]) - likelihood(pair[0] | pair[1])

    pools = {frozenset([value]) for value in values}
    while len(pools) > 1 and loss(pair := min(combinations(pools, 2), key=loss)) < log(len(y)):
        pools = pools - set(pair) | {pair[0] | pair[1]}
    return pools


@given(st.integers(0, 2**32))
def test_pools_are_those_of_joining_one_pair_at_a_time(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers([2, 6, 6, 9], size=(400, 4))
    y = np.where(rng.random(400) < 0.5, X[:, 1] % 3, rng.integers(3, size=400))
    features = pooled(encode_table(as_table(X, y))).features
    for values, feature in zip(X.T, features, strict=True):
        found = {frozenset(values[feature.codes == code]) for code in set(feature.codes)}
        assert found == naive_pools(values, y)


def test_missing_cells_stay_missing_and_many_values_are_pooled_too():
    y = np.arange(200) // 100
    X = pd.DataFrame({"rank": np.arange(200.0), "town": [f"t{row % 50}" for row in range(200)]})
    X.loc[0] = None
    rank, town = pooled(encode_table(as_table(X, y), strict=True)).features
    assert rank.codes[0] == town.codes[0] == -1
    assert len(set(town.codes[1:])) == 1
    assert len(set(rank.codes[1:90])) == len(set(rank.codes[110:])) == 1
    assert rank.codes[1] != rank.codes[-1]
