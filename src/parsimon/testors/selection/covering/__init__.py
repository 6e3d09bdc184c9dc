"""The cheapest minimal sets of columns that hit the rows of a matrix, with proof.

- `ranking` chooses among the methods by the matrix, and `shortlist` holds what they have shown.
- `reduction` takes out forced and dominated columns and rows, and splits what is left.
- `greedy` and `local_search` find good sets.
- `walk`, `nodes` and `stack` are the branch and bound, which proves best where rows are dense.
- `integer_program` proves by HiGHS, where linear programming gives the better bound.
"""
