"""A bundle's language profiles as one table, so that a word is looked up once for all of them."""

import numpy as np

from fervor.bundle import Bundle
from fervor.kernel.hash_table import build_table
from fervor.kernel.languages import MOST_LANGUAGES, STEPS
from fervor.kernel.scan import scan_lines
from fervor.kernel.tables import Identifier

# All of these are natural logarithms.
_UNLISTED = -16.5  # the share of a word that a profile does not have
_MOST_AGAINST = 6.0  # what one word can count against a language: writers borrow words
_PRIOR_OF_OTHER_MODELS, _PRIOR_OF_UNREAD = -2.5, -4.0  # beside the first model's


def compile_identifier(bundle: Bundle, alphabet: np.ndarray) -> Identifier:
    if not bundle.profiles:
        return Identifier()
    profiles = [bundle.profiles[name] for name in dict.fromkeys([*bundle.models, *bundle.profiles])]
    scanned = [scan_lines(profile.spellings, len(profile.logs), alphabet) for profile in profiles]
    keys, rows = np.unique(
        np.concatenate([k ^ accents for k, accents in scanned]), return_inverse=True
    )
    rows += 1
    languages = np.repeat(np.arange(len(profiles)), [len(profile.logs) for profile in profiles])
    logs = np.concatenate([profile.logs for profile in profiles]).astype(np.float32)
    gains = ((logs - _UNLISTED) * STEPS).round().clip(0, 127).astype(np.int8)

    best = np.zeros(len(keys) + 1, np.int8)
    np.maximum.at(best, rows, gains)
    fits = np.zeros((len(best), MOST_LANGUAGES), np.int8)
    fits[rows, languages] = gains
    np.maximum(fits, best[:, None] - round(_MOST_AGAINST * STEPS), out=fits)

    priors = np.full(MOST_LANGUAGES, np.iinfo(np.int16).min // 2, np.int16)
    priors[: len(profiles)] = _PRIOR_OF_UNREAD * STEPS
    priors[: len(bundle.models)] = _PRIOR_OF_OTHER_MODELS * STEPS
    priors[0] = 0
    # The commonest words' rows lie together, and so stay in the cache.
    order = np.argsort(-best[1:], kind="stable")
    table = build_table(keys[order], np.arange(1, len(best)))
    return Identifier(table, fits[np.append(0, order + 1)], priors)
