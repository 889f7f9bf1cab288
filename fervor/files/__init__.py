"""Reading reviews from files as people save them.

Bytes become text (`stream`), text becomes tables (`formats`), columns get their roles
(`columns`), and cells become ratings and times (`values`, `dates`, `conventions`).
`batches` streams the reviews of some files, and `reader` reads them whole.
"""
