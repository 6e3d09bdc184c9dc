"""Files and frames to one typed table, and that table to small integers.

`reading` takes a file through `formats` and `layout` to a `raw.RawTable`, and `frames` makes one of
a frame. `assembly` types its columns by `kinds` into a `table.Table`, which `encoding` turns into
what the search compares. `families` and `costs` read their files through the same steps.
"""
