"""Texts packed end to end into arrays of one fixed size, so that JAX compiles one program."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fervor.features import CASES, UNKNOWN, entry, log_length, place, sentence_end
from fervor.vocabulary import Tokens

TOKENS, SENTENCES, TEXTS, WORDS = 8192, 768, 176, 3072
_LONGEST = 1200  # tokens; a longer text is read by its end, where the verdict is


class PackedTexts(NamedTuple):
    """What is not in use belongs to sentence SENTENCES and to text TEXTS, which are thrown away."""

    words: np.ndarray  # the distinct ids: filters are applied once to each, not to each token
    tokens: np.ndarray  # as places in `words`
    cases: np.ndarray
    sentence_of: np.ndarray  # each token
    text_of: np.ndarray  # each sentence
    places: np.ndarray  # of each sentence in its text
    lengths: np.ndarray  # of each text
    rows: np.ndarray  # which texts these are; -1 where not in use


def batches(
    tokens: Tokens, order: np.ndarray, edge: int, rng: np.random.Generator, dropout: float = 0
) -> Iterator[PackedTexts]:
    """`edge` is the id that stands between texts. `dropout` of the words become unknown."""
    while len(order):
        ids, *parts, rows = _pack(tokens.ids, tokens.shapes, tokens.offsets, order[:TEXTS], edge)
        ids[(rng.random(TOKENS) < dropout) & (ids != edge)] = UNKNOWN
        yield PackedTexts._make([*_distinct(ids, edge), *parts, rows])
        order = order[np.count_nonzero(rows >= 0) :]


@entry
def _pack(
    ids: np.ndarray, shapes: np.ndarray, offsets: np.ndarray, order: np.ndarray, edge: int
) -> tuple[np.ndarray, ...]:
    """As many of the texts as fit, cut into sentences as the kernel cuts them."""
    packed, cases = np.full(TOKENS, edge, np.int32), np.zeros(TOKENS, np.int32)
    sentence_of, text_of = np.full(TOKENS, SENTENCES, np.int32), np.full(SENTENCES, TEXTS, np.int32)
    places, lengths = np.zeros((SENTENCES, 3), np.float32), np.zeros(TEXTS, np.float32)
    rows = np.full(TEXTS, -1, np.int32)
    at, sentence = 1, 0
    for text, row in enumerate(order):
        first = max(offsets[row], offsets[row + 1] - _LONGEST)
        count = offsets[row + 1] - first
        if at + count >= TOKENS or sentence + count // 4 >= SENTENCES:
            break
        rows[text], lengths[text] = row, log_length(max(count, 1))
        start = 0
        while start < count:
            end = sentence_end(shapes[first:], start, count)
            for token in range(start, end):
                packed[at], cases[at] = ids[first + token], shapes[first + token] % CASES
                sentence_of[at] = sentence
                at += 1
            text_of[sentence] = text
            places[sentence, 0], places[sentence, 1], places[sentence, 2] = place(start, end, count)
            start, sentence = end, sentence + 1
        at += 1
    return packed, cases, sentence_of, text_of, places, lengths, rows


@entry
def _distinct(ids: np.ndarray, edge: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids, and each id's place among them. Any past WORDS read as unknown."""
    words, seen = np.full(WORDS, edge, np.int32), np.full(edge + 1, -1, np.int32)
    words[0], seen[UNKNOWN], count = UNKNOWN, 0, 1
    tokens = np.empty_like(ids)
    for at, word in enumerate(ids):
        if seen[word] < 0 and count < WORDS:
            words[count], seen[word] = word, count
            count += 1
        tokens[at] = max(seen[word], 0)
    return words, tokens
