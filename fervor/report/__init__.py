"""What changed in a stream of reviews, and why: from daily counts to one page.

`counts` and `quotes` are the input, from `files` or from the inbox. `summary` works the figures
out, and `page` shows them.
"""
