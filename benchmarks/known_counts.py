"""What every program must find."""

# Table 1 of the BR paper: rows and columns of the basic matrix, and typical testors.
TABLES = {
    "zoo": (14, 17, 34),
    "mushroom": (30, 22, 292),
    "chess": (29, 36, 4),
    "dermatology": (1124, 34, 115_556),
    "promoters": (2761, 57, 7_456_943),
}

MATRICES = {
    "dermatology": 115_556,
    "promoters": 7_456_943,
    "random-50x50-p20": 18_411_397,
    "random-50x75-p50": 3_195_509,
    "random-150x70-p50": 43_951_756,
    "random-100x100-p50": 187_500_275,
    "dense-1000": 364_902,
    "win-1600": 71_840,
    "win-6400": 1_277_933,
    "accidents-130k": 1_916,
    "matching-40": 1_048_576,
    "dual-matching-32": 16,
    "threshold-200": 101,
    "self-dual-threshold-202": 10_102,
    "self-dual-fano-30": 2_430,
}
