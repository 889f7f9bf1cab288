"""The scanner: UTF-8 bytes to tokens. Training and serving both read text through it.

A token is a word, a run of one punctuation mark, or an emoji. Its key is a hash of its folded
spelling, in which three or more of a letter count as two. The accents that folding takes off are
hashed apart, so that a word can be looked up with them and then without.
"""

from typing import NamedTuple

import numpy as np
from numba import uint8, uint64

from fervor.kernel import alphabet as abc
from fervor.kernel.characters import character_at
from fervor.kernel.hash_table import mix
from fervor.kernel.jit import kernel_entry, step, subroutine
from fervor.kernel.lanes import equal, full, load, store
from fervor.kernel.machine import copy_bytes, eight_bytes, trailing_zeros
from fervor.kernel.pinning import Pinned
from fervor.kernel.spans import span

# A token's shape. The network reads the lowest two bits.
UPPERCASE, ELONGATED, CAPITALISED, WORD, NUMBER, PAUSE, STOP = (1 << bit for bit in range(7))

_BLANK, _EXCLAMATION, _QUESTION, _DOT, _ZERO, _NINE = b" !?.09"
_CAPITAL_A, _CAPITAL_Z, _A, _Z = b"AZaz"
_WINDOW, _LAST = 64, 62  # bytes read at once, and the last at which a word may end
_PADDING = 96
_LONGEST_OPTION = 200  # bytes beside a tick box
_ENDS_OPTION = np.array([byte in b"\n\r<[" for byte in range(256)])
_CASE, _HIGH = np.uint64(0x2020202020202020), np.uint64(0x8080808080808080)  # of eight bytes
_FIRST_BYTES = np.array([(1 << 8 * min(max(n, 0), 8)) - 1 for n in range(-8, 17)], np.uint64)
_ENDS_WORD = np.array([b < 0x80 and not chr(b).isalnum() and b not in b"'`&" for b in range(256)])


class Scanned(NamedTuple):
    """The text being scanned, and the tokens of several, end to end."""

    text: np.ndarray
    keys: np.ndarray
    accents: np.ndarray  # 0 if a token has none; `key ^ accents` is the key of its exact spelling
    shapes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def room_to_scan(size: int, tokens: int) -> Scanned:
    """For texts of up to `size` bytes each."""
    kinds = np.uint64, np.uint64, np.uint8, np.int32, np.int32
    return Scanned(np.empty(size + _PADDING, np.uint8), *(np.empty(tokens, k) for k in kinds))


@subroutine
def scan(data: np.ndarray, alphabet: np.ndarray, out: Scanned, count: int) -> int:
    """Add a text's tokens to the `count` that `out` has, and return how many it has then."""
    text, size, at = out.text, len(data), 0
    copy_bytes(text, data)
    store(text, size, full(uint8(0), _PADDING))
    while at < size:
        if _A <= text[at] | 0x20 <= _Z:
            at, count, read_all = _plain_words(text, at, out, count)
            if read_all:
                continue
        character, after = character_at(text, at, alphabet)
        kind, accents = character >> abc.KIND_SHIFT, uint64(0)
        if kind == abc.LETTER or kind == abc.DIGIT:
            key, accents, shape, after = _any_word(text, at, alphabet)
        elif kind == abc.APOSTROPHE and _is_elision(text, at, after, alphabet):
            at = after
            continue
        elif kind >= abc.APOSTROPHE:
            key, shape, after = _mark(text, character, after, alphabet)
        else:
            at = _option_end(text, after, alphabet) if character == abc.UNTICKED else after
            continue
        out.keys[count], out.accents[count], out.shapes[count] = key, accents, shape
        out.starts[count], out.ends[count] = at, after
        at, count = after + (text[after] == _BLANK), count + 1
    return count


@step
def _plain_words(text: np.ndarray, at: int, out: Scanned, count: int) -> tuple[int, int, bool]:
    """Add the words of under 16 ASCII letters that come next, as `_any_word` would read them.

    Most tokens are such words. A bit stands for each byte of a window, so no branch depends on a
    letter. Returns where to go on, the new count, and whether only the window's end stopped it.
    """
    raw, no_case = load(text, at, _WINDOW), full(uint8(0xDF), _WINDOW)
    upper = raw & no_case
    a, z = full(uint8(_CAPITAL_A), _WINDOW), full(uint8(_CAPITAL_Z), _WINDOW)
    letters = equal(upper, min(max(upper, a), z))
    doubled = equal(upper, load(text, at + 1, _WINDOW) & no_case)
    plain = letters & ~(doubled & doubled >> 1) | equal(raw, full(uint8(_BLANK), _WINDOW))
    stop = trailing_zeros(~plain | 1 << _LAST)
    starts = letters & ~(letters << 1)
    ends = ~letters & letters << 1 & (1 << stop + _ENDS_WORD[text[at + stop]]) - 1
    capitals = equal(raw, upper) & letters
    shouted = capitals + starts & letters << 2  # at a word's end, if the sum carried through it
    first_bytes, before = span(_FIRST_BYTES), count
    while ends:
        start, end = trailing_zeros(starts), trailing_zeros(ends)
        length = end - start
        if length >= 16:
            return at + start, count, False
        key = mix(uint64(0), (eight_bytes(text, at + start) | _CASE) & first_bytes[8 + length])
        longer = mix(key, (eight_bytes(text, at + start + 8) | _CASE) & first_bytes[length])
        out.keys[count] = key ^ (key ^ longer) & uint64(7 - length >> 63)
        shape = WORD | CAPITALISED * (capitals >> start & 1) | UPPERCASE * (shouted >> end & 1)
        out.accents[count], out.shapes[count] = 0, shape
        out.starts[count], out.ends[count] = at + start, at + end
        starts, ends, count = starts & starts - 1, ends & ends - 1, count + 1
    return at + min(trailing_zeros(starts), stop), count, (stop == _LAST) & (count > before)


@subroutine
def _any_word(text: np.ndarray, at: int, alphabet: np.ndarray) -> tuple[int, int, int, int]:
    """Read letters and digits of any script, with the apostrophes between them."""
    key = chunk = accents = uint64(0)
    filled = letters = capitals = previous = repeats = shape = 0
    while True:
        character, after = character_at(text, at, alphabet)
        kind, code = character >> abc.KIND_SHIFT, character & abc.FOLDED
        if kind == abc.APOSTROPHE:
            following, _ = character_at(text, after, alphabet)
            if following >> abc.KIND_SHIFT != abc.LETTER or following & abc.ELIDES:
                break
        elif kind == abc.SILENT:
            accents = _with_accent(accents, character, letters)
            at = after
            continue
        elif kind != abc.LETTER and kind != abc.DIGIT:
            break
        at = after
        if character & abc.CAPITAL:
            capitals += 1
            shape |= CAPITALISED * (previous == 0)
        letters += kind == abc.LETTER
        accents = _with_accent(accents, character, letters)
        shape |= NUMBER * (kind == abc.DIGIT)
        repeats = repeats + 1 if code == previous and kind == abc.LETTER else 0
        previous = code
        if repeats >= 2:
            shape |= ELONGATED
            continue
        if code < 0x80:
            chunk |= uint64(code) << uint64(8 * filled)
            filled += 1
        else:
            key, chunk, filled = mix(key, chunk), uint64(code) << uint64(32) | _HIGH, 8
        if filled == 8:
            key, chunk, filled = mix(key, chunk), uint64(0), 0
    return mix(key, chunk), accents, shape | WORD | UPPERCASE * (capitals == letters > 1), at


@step
def _is_elision(text: np.ndarray, at: int, after: int, alphabet: np.ndarray) -> bool:
    """Whether an apostrophe only parts two words. It is then no token: "j'ai" reads as "j ai"."""
    follows_letter = at > 0 and _A <= text[at - 1] | 0x20 <= _Z
    following, _ = character_at(text, after, alphabet)
    return follows_letter and following & abc.ELIDES != 0


@step
def _with_accent(accents: int, character: int, position: int) -> int:
    accent = character & abc.ACCENT
    return mix(accents, uint64(accent + position)) if accent else accents


@subroutine
def _option_end(text: np.ndarray, start: int, alphabet: np.ndarray) -> int:
    """Where the words beside an empty tick box end. The writer did not choose them."""
    at = start
    while at < start + _LONGEST_OPTION and text[at] and not _ENDS_OPTION[text[at]]:
        character, after = character_at(text, at, alphabet)
        if character == abc.UNTICKED or character >> abc.KIND_SHIFT == abc.SYMBOL:
            break
        at = after
    return at


@step
def _mark(text: np.ndarray, character: int, at: int, alphabet: np.ndarray) -> tuple[int, int, int]:
    """Read an emoji, a syllable, or a run of one punctuation mark, which ends at `at` or later."""
    kind, code = character >> abc.KIND_SHIFT, character & abc.FOLDED
    repeated = False
    while text[at] != _BLANK:
        following, after = character_at(text, at, alphabet)
        if kind == abc.PUNCTUATION and following == character:
            repeated = True
        elif following >> abc.KIND_SHIFT != abc.SILENT:
            break
        at = after
    key = mix(uint64(1 + repeated), uint64(code) << uint64(8))
    if kind >= abc.SYMBOL:
        return key, WORD * (kind == abc.SYLLABLE), at
    if (code == _EXCLAMATION) | (code == _QUESTION):
        return key, PAUSE | STOP | ELONGATED * repeated, at
    decimal = _ZERO <= text[at] <= _NINE
    return key, PAUSE | STOP * (code == _DOT and not decimal), at


def scan_lines(
    lines: np.ndarray, count: int, alphabet: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The keys and accents of `count` spellings, a line each."""
    tokens = scan_all(lines.tobytes(), alphabet)
    if len(tokens.keys) != count:
        raise ValueError("its spellings are not one token each")
    return tokens.keys, tokens.accents


def scan_all(data: bytes, alphabet: np.ndarray) -> Scanned:
    """Every token of one long text, for building and loading a vocabulary."""
    room = room_to_scan(len(data), len(data))
    count = _scan_one(data, alphabet, Pinned(room))
    return Scanned(room.text, *(column[:count] for column in room[1:]))


@kernel_entry
def _scan_one(data: bytes, alphabet: np.ndarray, out: Scanned) -> int:
    return scan(span(data), span(alphabet), out, 0)
