"""The lowest kernel: finish a sub-tree with a vector of nodes at a time, by looking up tables.

Near the leaves, copying lists and mispredicted loops cost more than the search itself. So the rows
stay as the sub-tree's root left them, and a node says with bit masks which of them are unhit and
which private. All that it needs to know is what columns such rows share. The root tabulates that
for every subset of each group of three or four rows (the method of Four Russians), and one
permutation looks a group up for every node in the vector.
"""
