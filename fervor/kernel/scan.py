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
from fervor.kernel.jit import kernel_entry, step, subroutine
from fervor.kernel.lanes import equal, full, load, store
from fervor.kernel.machine import copy_bytes, eight_bytes, trailing_zeros
from fervor.kernel.pinning import Pinned
from fervor.kernel.spans import span

# A token's shape. The network reads the lowest two bits.
UPPERCASE, ELONGATED, CAPITALISED, WORD, NUMBER, PAUSE, STOP = (1 << bit for bit in range(7))

_BLANK, _EXCLAMATION, _QUESTION, _DOT, _ZERO, _NINE = b" !?.09"
_CAPITAL_A, _CAPITAL_Z, _A, _Z = b"AZaz"
_PADDING = 32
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
        key, shape, after, following = _plain_word(text, at)
        accents = uint64(0)
        if not shape:
            character, after = character_at(text, at, alphabet)
            kind = character >> abc.KIND_SHIFT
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
            following = after + (text[after] == _BLANK)
        out.keys[count], out.accents[count], out.shapes[count] = key, accents, shape
        out.starts[count], out.ends[count] = at, after
        at, count = following, count + 1
    return count


@step
def _plain_word(text: np.ndarray, start: int) -> tuple[int, int, int, int]:
    """Read a word of under 16 ASCII letters all at once; shape 0 if it is anything else.

    Most tokens are such words, and this has no branch that depends on a single letter.
    It gives what `_any_word` would, and then where to go on from.
    """
    if not _A <= text[start] | 0x20 <= _Z:  # told sooner than it would be below
        return uint64(0), 0, start, start
    raw, no_case = load(text, start, 16), full(uint8(0xDF), 16)
    upper = raw & no_case
    letters = equal(
        upper, min(max(upper, full(uint8(_CAPITAL_A), 16)), full(uint8(_CAPITAL_Z), 16))
    )
    length = trailing_zeros(~letters)
    inside, end = letters & ~(letters + 1), start + length
    doubled = equal(upper, load(text, start + 1, 16) & no_case)
    if (length == 16) | (doubled & doubled >> 1 & inside != 0) | (not _ENDS_WORD[text[end]]):
        return uint64(0), 0, end, end
    first_bytes = span(_FIRST_BYTES)
    key = _mix(uint64(0), (eight_bytes(text, start) | _CASE) & first_bytes[8 + length])
    longer = _mix(key, (eight_bytes(text, start + 8) | _CASE) & first_bytes[length])
    key ^= (key ^ longer) & uint64(7 - length >> 63)
    capitals = equal(raw, upper) & inside
    shape = WORD | CAPITALISED * (capitals & 1) | UPPERCASE * ((capitals == inside) & (length > 1))
    return key, shape, end, end + (equal(raw, full(uint8(_BLANK), 16)) >> length & 1)


@subroutine
def _any_word(text: np.ndarray, at: int, alphabet: np.ndarray) -> tuple[int, int, int, int]:
    """Read letters and digits of any script, with the apostrophes between them."""
    key = chunk = accents = uint64(0)
    filled = letters = capitals = previous = repeats = shape = 0
    while True:
        character, after = character_at(text, at, alphabet)
        kind, code = character >> abc.KIND_SHIFT, character & abc.FOLDED
        if kind == abc.APOSTROPHE:
            following = character_at(text, after, alphabet)[0]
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
            key, chunk, filled = _mix(key, chunk), uint64(code) << uint64(32) | _HIGH, 8
        if filled == 8:
            key, chunk, filled = _mix(key, chunk), uint64(0), 0
    return _mix(key, chunk), accents, shape | WORD | UPPERCASE * (capitals == letters > 1), at


@step
def _is_elision(text: np.ndarray, at: int, after: int, alphabet: np.ndarray) -> bool:
    """Whether an apostrophe only parts two words. It is then no token: "j'ai" reads as "j ai"."""
    follows_letter = at > 0 and _A <= text[at - 1] | 0x20 <= _Z
    return follows_letter and character_at(text, after, alphabet)[0] & abc.ELIDES != 0


@step
def _with_accent(accents: int, character: int, position: int) -> int:
    accent = character & abc.ACCENT
    return _mix(accents, uint64(accent + position)) if accent else accents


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
    key = _mix(uint64(1 + repeated), uint64(code) << uint64(8))
    if kind >= abc.SYMBOL:
        return key, WORD * (kind == abc.SYLLABLE), at
    if (code == _EXCLAMATION) | (code == _QUESTION):
        return key, PAUSE | STOP | ELONGATED * repeated, at
    decimal = _ZERO <= text[at] <= _NINE
    return key, PAUSE | STOP * (code == _DOT and not decimal), at


@step
def _mix(key: int, chunk: int) -> int:
    mixed = (key ^ chunk) * uint64(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> uint64(32)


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
