"""Which language a text is in: naive Bayes over its words, for all languages at once."""

import numpy as np
from numba import int16, uint64

from fervor.kernel.hash_table import prefetch_slot
from fervor.kernel.jit import step
from fervor.kernel.lanes import convert, equal, full, highest, load
from fervor.kernel.machine import prefetch, trailing_zeros
from fervor.kernel.scan import Scanned
from fervor.kernel.tables import Identifier
from fervor.kernel.words import look_up_token

MOST_LANGUAGES = 32
STEPS = 8  # to a unit of log-likelihood, in the table's integers
_ROUNDS, _ROUND = 4, 8  # a text is sampled in rounds of so many tokens, each spread over all of it
_CLEAR_LEAD = 14 * STEPS  # which ends the sampling


@step
def identify_language(identifier: Identifier, tokens: Scanned, count: int, rows: np.ndarray) -> int:
    """The index of the likeliest language; of equal ones, the first. `rows` is room to work."""
    if not len(identifier.spellings):
        return 0
    fits, stride = load(identifier.priors, 0, MOST_LANGUAGES), (count + _ROUND - 1) // _ROUND
    for first in range(min(stride, _ROUNDS)):
        # Each pass fetches what the next will read, so that the cache misses overlap.
        sample = range(uint64(first), uint64(count), uint64(stride))
        for at in sample:
            prefetch_slot(identifier.spellings, tokens.keys[at] ^ tokens.accents[at])
        for at in sample:
            rows[at] = look_up_token(identifier.spellings, tokens, at) * MOST_LANGUAGES
            prefetch(identifier.fits, rows[at])
        for at in sample:
            fits = fits + convert(load(identifier.fits, rows[at], MOST_LANGUAGES), int16)
        helped = fits + full(int16(_CLEAR_LEAD), MOST_LANGUAGES)
        leaders = equal(max(helped, highest(fits)), helped)
        if not leaders & leaders - 1:
            break
    return trailing_zeros(equal(fits, highest(fits)))
