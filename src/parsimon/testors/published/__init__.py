"""BR, LEX and CT-EXT, as Lias-Rodríguez and Pons-Porrata compare them in "BR: A New Method for
Computing All Typical Testors" (CIARP 2009).

All three walk feature lists in the order of the columns, on the masks of that paper's section 2.
"""
