"""Which language a text is in: naive Bayes over its words, for all languages at once."""

from numba import int16, uint64

from fervor.kernel.hash_table import prefetch_slot
from fervor.kernel.jit import step
from fervor.kernel.lanes import convert, highest, load
from fervor.kernel.scan import Scanned
from fervor.kernel.tables import Identifier
from fervor.kernel.words import look_up_token

MOST_LANGUAGES = 32
_SAMPLE = 24  # tokens, spread over the text: more would only cost time


@step
def identify_language(identifier: Identifier, tokens: Scanned, count: int) -> int:
    """The index of the likeliest language. Of equally likely ones, the first."""
    if not len(identifier.spellings):
        return 0
    sample = min(count, _SAMPLE)
    stride = (count << 16) // sample
    for index in range(sample):
        at = uint64(index * stride >> 16)
        prefetch_slot(identifier.spellings, tokens.keys[at] ^ tokens.accents[at])
    fits = load(identifier.priors, 0, MOST_LANGUAGES)
    for index in range(sample):
        row = look_up_token(identifier.spellings, tokens, uint64(index * stride >> 16))
        fits = fits + convert(load(identifier.fits, row * MOST_LANGUAGES, MOST_LANGUAGES), int16)
    return highest(fits)
