"""The basic matrix from few of the pairs: search a sample of rows, and check against the table.

If every set that hits the sampled rows is a testor of the table, the sample has the table's own
typical testors, and its minimal rows are exactly the basic matrix. This follows HPIValid (Birnick,
Bläsius, Friedrich, Naumann, Papenbrock and Schirneck, VLDB 2020), which finds keys.

- `tree` walks MMCS's tree over the sample, up to each set that hits it all.
- `partitions` keeps the pairs that some features do not yet separate, as groups of objects.
- `sample` compares the pairs of a partition, and adds the rows that are news.
- `checking` joins the three in a job. A failed check adds rows, and the walk goes on from there.
  Once a partition has few pairs, comparing them all settles every set below its node.
- `schedule` shares the jobs among workers.
"""
