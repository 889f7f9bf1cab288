"""The phrases that push a text furthest toward one end."""

import numpy as np
from numba import float32, int32, int64, uint64

from fervor.kernel.jit import step
from fervor.kernel.lanes import full, load, total
from fervor.kernel.outputs import PHRASES
from fervor.kernel.scan import NUMBER, PAUSE, WORD, Scanned
from fervor.kernel.tables import CLASSES, NEGATIONS, NGRAM, ROW, Tables

_LONGEST = 5  # tokens
_JOINS = 0.2  # of a phrase's heaviest token, for a neighbour to join it
_MATTERS = 0.15  # of the first phrase's heaviest token, for another phrase to be given
_BARRED = np.float32(-1e9)


@step
def weigh_tokens(
    tables: Tables,
    tokens: Scanned,
    ids: np.ndarray,
    pairs: np.ndarray,
    count: int,
    factors: np.ndarray,
    contributions: np.ndarray,
) -> None:
    """Each token's share of an end's log-odds. The two words of a pair take half each."""
    of_row, after = load(factors, 0, ROW), float32(0)
    halves = load(factors, NGRAM, 2) * full(float32(0.5), 2)
    for back in range(count):
        at = uint64(count - 1 - back)
        before = total(load(tables.ngram_weights, 2 * pairs[at], 2) * halves)
        own = total(load(tables.rows, ids[at] * ROW, ROW) * of_row)
        contributions[at] = own + before + after + _BARRED * float32(tokens.shapes[at] & PAUSE)
        after = before


@step
def write_phrases(
    tables: Tables,
    tokens: Scanned,
    ids: np.ndarray,
    pairs: np.ndarray,
    contributions: np.ndarray,
    count: int,
    explanation: np.record,
) -> None:
    """Grow a phrase around the heaviest token, strike it out, and repeat.

    That token is part of an opinion, unless no opinion leans toward this end.
    """
    least, opinions_only = float32(0), False
    for at in range(count if len(tables.opinions) else 0):
        if contributions[at] > 0 and _in_opinion(tables, ids, pairs, count, at):
            opinions_only = True
            break
    for phrase in range(PHRASES):
        peak, most = 0, least
        for at in range(uint64(count)):
            if contributions[at] > most and (
                not opinions_only or _in_opinion(tables, ids, pairs, count, int64(at))
            ):
                peak, most = int64(at), contributions[at]
        if most == least:
            break
        least = max(least, float32(_MATTERS * most))
        first, last = _grow(tables, ids, contributions, count, peak)
        weight = 0.0
        for at in range(first, last + 1):
            weight += contributions[at]
            contributions[at] = _BARRED
        slot = _make_room(explanation, phrase, weight)
        start = characters(tokens.text, 0, tokens.starts[first])
        length = characters(tokens.text, tokens.starts[first], tokens.ends[last])
        explanation.starts[slot], explanation.ends[slot] = start, start + length
        explanation.weights[slot] = weight


@step
def has_opinion(
    tables: Tables, tokens: Scanned, ids: np.ndarray, pairs: np.ndarray, count: int
) -> bool:
    """So that a model's prior, or what a text is merely about, cannot raise an alert.

    Nor can lone letters: French "n'" leans negative, but by itself it is an abbreviation.
    """
    found = more_than_letters = False
    for at in range(count if len(tables.opinions) else 0):
        shape = tokens.shapes[at]
        is_letter = shape & (WORD | NUMBER) == WORD and tokens.ends[at] - tokens.starts[at] == 1
        more_than_letters |= not (is_letter or shape & PAUSE)
        found |= tables.opinions[ids[at]] or tables.opinions[pairs[at]]
        if found and more_than_letters:
            return True
    return not len(tables.opinions)


@step
def _in_opinion(tables: Tables, ids: np.ndarray, pairs: np.ndarray, count: int, at: int) -> bool:
    following = pairs[at + 1] if at + 1 < count else 0
    return tables.opinions[ids[at]] | tables.opinions[pairs[at]] | tables.opinions[following] != 0


@step
def _make_room(explanation: np.record, slot: int, weight: float) -> int:
    """Move the lighter phrases before a slot one down. Returns the slot that this frees."""
    while slot and explanation.weights[slot - 1] < weight:
        explanation.starts[slot] = explanation.starts[slot - 1]
        explanation.ends[slot] = explanation.ends[slot - 1]
        explanation.weights[slot] = explanation.weights[slot - 1]
        slot -= 1
    return slot


@step
def _grow(
    tables: Tables, ids: np.ndarray, contributions: np.ndarray, count: int, peak: int
) -> tuple[int, int]:
    """The first and last token of the phrase around a peak, within its clause."""
    first = last = peak
    while last - first + 1 < _LONGEST:
        left = contributions[first - 1] if first else _BARRED
        right = contributions[last + 1] if last + 1 < count else _BARRED
        if max(left, right) > _JOINS * contributions[peak]:
            first, last = (first - 1, last) if left > right else (first, last + 1)
        elif _bridges(contributions, count, last + 1, last + 2, peak):
            last += 2
        elif _bridges(contributions, count, first - 1, first - 2, peak):
            first -= 2
        else:
            break
    # "worth it" would mislead where the text says "not worth it", and "never" alone says little.
    for at in range(first - 1, max(first - 3, -1), -1):
        if contributions[at] <= _BARRED:
            break
        if tables.rows[ids[at], CLASSES + NEGATIONS]:
            first = at
    if tables.rows[ids[last], CLASSES + NEGATIONS] and last + 1 < count:
        last += contributions[last + 1] > _BARRED
    return first, last


@step
def _bridges(contributions: np.ndarray, count: int, light: int, beyond: int, peak: int) -> bool:
    """Whether a light word leads to a heavy one, as "of" does in "waste of money"."""
    return (
        0 <= beyond < count
        and contributions[light] + contributions[beyond] > 2 * _JOINS * contributions[peak]
    )


@step
def characters(data: np.ndarray, start: int, end: int) -> int:
    """How many characters the bytes hold: all but those that continue one."""
    count = int32(0)
    for at in range(uint64(start), uint64(end)):
        count = int32(count + (data[at] & 0xC0 != 0x80))
    return count
