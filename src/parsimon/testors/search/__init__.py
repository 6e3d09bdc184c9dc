"""The default search: one tree, walked by three kernels.

A node has chosen columns, candidates, the rows not yet hit, and for each chosen column its private
rows. A candidate that lies in all of a column's private rows would make it redundant, and is
dropped for good (BR's exclusive features). A candidate that lies in all unhit rows finishes a
testor. The node then branches on the unhit row with the fewest candidates (Murakami and Uno's
MMCS), and each branch leaves its column out of the later ones.

- `wide` handles any number of columns, until 64 candidates or fewer are left.
- `narrow` holds each row in one word, and keeps the lists short by absorption.
- `leaves` takes over from either in a small sub-tree, and walks a vector of nodes at a time.

A matrix whose many rows have two columns each is a graph, which `graphs` searches in their place.
"""
