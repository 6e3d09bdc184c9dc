"""The cheapest minimal sets of columns that hit the rows of a matrix, with proof.

- `ranking` chooses among the methods by the matrix, and `shortlist` holds what they have shown.
- `reduction` takes out forced and dominated columns and rows, and splits what is left.
- `greedy` and `local_search` find good sets.
- `walk`, `nodes` and `stack` are the branch and bound, which proves best where rows are dense.
- `linear_program` proves with HiGHS's bounds, which are the better where rows are sparse.
"""
