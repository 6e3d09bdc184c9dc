"""Files and frames to one typed table.

`reading` takes a file through `formats` and `layout` to a `raw.RawTable`, and `frames` makes one of
a frame. `assembly` types its columns by `kinds` into a `data.table.Table`. `families` and `costs`
read their files through the same steps.
"""
