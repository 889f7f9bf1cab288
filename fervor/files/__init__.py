"""Reading reviews from files as people save them.

Bytes become text (`stream`), text becomes tables (`formats`), columns get their roles
(`columns`), and cells become ratings and times (`values`). `reader` is the way in.
"""
