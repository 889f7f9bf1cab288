"""What the kernel writes: arrays of records with named fields, a record for each text."""

import struct

import numpy as np

from fervor.kernel.tables import LEXICON
from fervor.labels import TAGS, UNSCORED_REASONS

PHRASES = 3

# `reason` is an index into REASONS.
REASONS = (None, *UNSCORED_REASONS)
EMPTY, TOO_LONG, OTHER_LANGUAGE, NO_KNOWN_WORDS = map(
    REASONS.index, ("empty", "too_long", "other_language", "no_known_words")
)

RESULT = np.dtype(
    [
        ("very_negative", "f8"),
        ("very_positive", "f8"),
        ("tag_logits", "f4", len(TAGS)),
        ("urgent_start", "i4"),  # of the most urgent sentence, in characters
        ("urgent_end", "i4"),
        ("tags", "u2"),  # a mask; see `fervor.labels`
        ("label", "u1"),
        ("reason", "u1"),
        ("language", "u1"),  # one more than the index of the model that scored it, or 0
    ],
    align=True,
)
# The same record, for Python, which skips the logits and the sentence.
PLAIN_RESULT = struct.Struct(f"dd{4 * len(TAGS) + 8}xHBBB0d")

# The phrases come heaviest first, and one that is not in use weighs 0. Spans are in characters.
EXPLANATION = np.dtype(
    [
        ("weights", "f8", PHRASES),
        ("starts", "i4", PHRASES),
        ("ends", "i4", PHRASES),
        ("lexicon", "f4", LEXICON),  # the counts, then their proportions
    ],
    align=True,
)
