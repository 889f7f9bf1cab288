"""The phrases that push a text furthest toward one end."""

import numpy as np
from numba import float32, int32

from fervor.kernel.jit import step, subroutine
from fervor.kernel.lanes import equal, full, highest, load, store, total
from fervor.kernel.machine import trailing_zeros
from fervor.kernel.outputs import PHRASES
from fervor.kernel.scan import NUMBER, PAUSE, WORD
from fervor.kernel.tables import CLASSES, NEGATIONS, NGRAM, ROW, Tables
from fervor.kernel.words import Text

LANES = 16
_LONGEST = 5  # tokens
_JOINS = 0.2  # of a phrase's heaviest token, for a neighbour to join it
_MATTERS = 0.15  # of the first phrase's heaviest token, for another phrase to be given
_BARRED = np.float32(-1e9)


@step
def contribution(tables: Tables, text: Text, factors: np.ndarray, at: int) -> float:
    """A token's share of an end's log-odds. The two words of a pair take half each."""
    pairs = load(tables.ngram_weights, 2 * text.pairs[at], 2)
    pairs = pairs + load(tables.ngram_weights, 2 * _next_pair(text, at), 2)
    own = total(load(tables.rows, text.ids[at] * ROW, ROW) * load(factors, 0, ROW))
    halves = total(pairs * load(factors, NGRAM, 2)) * float32(0.5)
    return own + halves + _BARRED * float32(text.shapes[at] & PAUSE)


@step
def _next_pair(text: Text, at: int) -> int:
    return text.pairs[at + 1] if at + 1 < len(text.ids) else 0


@step
def write_phrases(
    tables: Tables,
    data: np.ndarray,
    text: Text,
    contributions: np.ndarray,
    peaks: np.ndarray,
    explanation: np.record,
) -> None:
    """Grow a phrase around the heaviest token, strike it out, and repeat.

    That token is part of an opinion, unless no opinion leans toward this end. `peaks` is room
    for the contributions of the tokens that may be it, and for LANES more.
    """
    any_opinion = False
    for at in range(len(text.ids) if len(tables.opinions) else 0):
        peaks[at] = contributions[at] * float32(_in_opinion(tables, text, at))
        any_opinion |= peaks[at] > 0
    if not any_opinion:
        for at in range(len(text.ids)):
            peaks[at] = contributions[at]
    store(peaks, len(text.ids), full(_BARRED, LANES))
    least = peak_of_first = float32(0)
    for phrase in range(PHRASES):
        peak = _heaviest(peaks[: len(text.ids)])
        most = peaks[peak]
        if most <= least:
            break
        least = max(least, float32(_MATTERS * most))
        first, last = _grow(tables, text, contributions, peak)
        weight = 0.0
        for at in range(first, last + 1):
            weight += contributions[at]
            contributions[at] = peaks[at] = _BARRED
        slot = _make_room(explanation, phrase, weight)
        if not slot:
            peak_of_first = most
        start = characters(data[: text.starts[first]])
        length = characters(data[text.starts[first] : text.ends[last]])
        explanation.starts[slot], explanation.ends[slot] = start, start + length
        explanation.weights[slot] = weight
    # In "nobody loves it", the words' weights do not add up to the sense that the network read.
    if explanation.weights[0] <= 0:
        explanation.weights[0] = peak_of_first


@step
def _heaviest(peaks: np.ndarray) -> int:
    """The first such. A branch for each token would be mispredicted at every new highest."""
    most, at = load(peaks, 0, LANES), 0
    for start in range(LANES, len(peaks), LANES):
        most = max(most, load(peaks, start, LANES))
    most = highest(most)
    while at < len(peaks) and not equal(load(peaks, at, LANES), most):
        at += LANES
    return at + trailing_zeros(equal(load(peaks, at, LANES), most)) if at < len(peaks) else 0


@step
def has_evidence(tables: Tables, text: Text, factors: np.ndarray) -> bool:
    """Whether a text gives an opinion, and has a word that leans toward the end of `factors`.

    So a model's prior, or what a text is merely about, cannot raise an alert. Nor can lone
    letters: French "n'" leans negative, but by itself it is an abbreviation.
    """
    if not len(tables.opinions):
        return True
    leans = more_than_letters = False
    for at in range(len(text.ids)):
        shape = text.shapes[at]
        is_letter = shape & (WORD | NUMBER) == WORD and text.ends[at] - text.starts[at] == 1
        more_than_letters |= not (is_letter or shape & PAUSE)
        leans |= contribution(tables, text, factors, at) > 0
        if leans & more_than_letters:
            return _has_opinion(tables, text.ids) or _has_opinion(tables, text.pairs)
    return False


@step
def _has_opinion(tables: Tables, columns: np.ndarray) -> bool:
    at = 0
    while at < len(columns) and not tables.opinions[columns[at]]:
        at += 1
    return at < len(columns)


@step
def _in_opinion(tables: Tables, text: Text, at: int) -> bool:
    opinions = tables.opinions
    return opinions[text.ids[at]] | opinions[text.pairs[at]] | opinions[_next_pair(text, at)] != 0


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
def _grow(tables: Tables, text: Text, contributions: np.ndarray, peak: int) -> tuple[int, int]:
    """The first and last token of the phrase around a peak, within its clause."""
    first = last = peak
    while last - first + 1 < _LONGEST:
        left = contributions[first - 1] if first else _BARRED
        right = contributions[last + 1] if last + 1 < len(contributions) else _BARRED
        if max(left, right) > _JOINS * contributions[peak]:
            first, last = (first - 1, last) if left > right else (first, last + 1)
        elif _bridges(contributions, last + 1, last + 2, peak):
            last += 2
        elif _bridges(contributions, first - 1, first - 2, peak):
            first -= 2
        else:
            break
    # "worth it" would mislead where the text says "not worth it", and "never" alone says little.
    for at in range(first - 1, max(first - 3, -1), -1):
        if contributions[at] <= _BARRED:
            break
        if tables.rows[text.ids[at] * ROW + CLASSES + NEGATIONS]:
            first = at
    if tables.rows[text.ids[last] * ROW + CLASSES + NEGATIONS] and last + 1 < len(contributions):
        last += contributions[last + 1] > _BARRED
    return first, last


@step
def _bridges(contributions: np.ndarray, light: int, beyond: int, peak: int) -> bool:
    """Whether a light word leads to a heavy one, as "of" does in "waste of money"."""
    return (
        0 <= beyond < len(contributions)
        and contributions[light] + contributions[beyond] > 2 * _JOINS * contributions[peak]
    )


@subroutine
def characters(data: np.ndarray) -> int:
    """How many characters the bytes hold: all but those that continue one."""
    count = int32(0)
    for at in range(len(data)):
        count = int32(count + (data[at] & 0xC0 != 0x80))
    return count
