"""Counts, weights and typical members, where the sets are too many to list.

A **pass** walks the default search's tree with the search's own kernels, but takes each branch
only with some chance. What it then finds counts for one over the product of the chances above it,
so that every total is unbiased, whatever the chances are (Knuth, 1975). They are set as in
stochastic enumeration (Rubinstein, 2013): to keep a given number of nodes at each level, in
proportion to what each is guessed to hold. Small **pilot** passes teach the guesses.
"""
