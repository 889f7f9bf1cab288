"""The scanner: UTF-8 bytes to tokens. Training and serving both read text through it.

A token is a word, a run of one punctuation mark, or an emoji. Its key is a hash of its folded
spelling, in which three or more of a letter count as two. The accents that folding takes off are
hashed apart, so that a word can be looked up with them and then without.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from fervor.kernel import alphabet as abc
from fervor.kernel.characters import character_at
from fervor.kernel.jit import entry, step, subroutine
from fervor.kernel.machine import copy_bytes, eight_bytes, trailing_zeros

# A token's shape. The network reads the lowest two bits.
UPPERCASE, ELONGATED, CAPITALISED, WORD, NUMBER, PAUSE, STOP = (1 << bit for bit in range(7))

_PADDING = 16
_LONGEST_OPTION = 200  # bytes beside a tick box
_ENDS_OPTION = np.array([byte in b"\n\r<[" for byte in range(256)])
_EACH = 0x0101010101010101  # times a byte: that byte in each of eight places
_CASE, _LOW, _HIGH = (np.uint64(_EACH * byte) for byte in (0x20, 0x7F, 0x80))
_FROM_A, _PAST_Z = np.uint64(_EACH * (0x80 - ord("a"))), np.uint64(_EACH * (0x7F - ord("z")))
_ENDS_WORD = np.array([b < 0x80 and not chr(b).isalnum() and b not in b"'`&" for b in range(256)])


class Scanned(NamedTuple):
    """Room for one text and its tokens, used again for each text of a batch."""

    text: np.ndarray
    keys: np.ndarray
    accents: np.ndarray  # 0 if a token has none; `key ^ accents` is the key of its exact spelling
    shapes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


@entry
def room_to_scan(size: int) -> Scanned:
    return Scanned(
        np.empty(size + _PADDING, np.uint8),
        np.empty(size, np.uint64),
        np.empty(size, np.uint64),
        np.empty(size, np.uint8),
        np.empty(size, np.int32),
        np.empty(size, np.int32),
    )


@step
def scan(data: np.ndarray, start: int, end: int, alphabet: np.ndarray, out: Scanned) -> int:
    """Write the tokens of `data[start:end]` to `out`, and return how many there are."""
    text, size = out.text, end - start
    copy_bytes(text, 0, data, start, size)
    for at in range(_PADDING):
        text[uint64(size + at)] = 0
    at = count = 0
    while at < size:
        key, shape, after = _plain_word(text, at)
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
        slot = uint64(count)  # an unsigned index spares numba its test for a negative one
        out.keys[slot], out.accents[slot], out.shapes[slot] = key, accents, shape
        out.starts[slot], out.ends[slot] = at, after
        count += 1
        at = after + (text[uint64(after)] == ord(" "))
    return count


@step
def _plain_word(text: np.ndarray, start: int) -> tuple[int, int, int]:
    """Read a word of ASCII letters eight bytes at a time; shape 0 if it is anything else.

    Most tokens are such words, and this has no branch that depends on a single letter.
    It gives what `_any_word` would.
    """
    key = small = tripled = uint64(0)
    at, length = start, 8
    while length == 8:
        raw = eight_bytes(text, at)
        lower = raw | _CASE
        letters = (lower & _LOW) + _FROM_A & ~((lower & _LOW) + _PAST_Z) & ~raw
        others = ~letters & _HIGH
        length = int64(trailing_zeros(others)) >> 3
        inside = ((others & -others) >> uint64(7)) - uint64(1)
        changes = (raw ^ eight_bytes(text, at + 1) | raw ^ eight_bytes(text, at + 2)) & ~_CASE
        tripled |= changes - uint64(_EACH) & ~changes & _HIGH & inside
        small |= raw & _CASE & inside
        key = _mix(key, lower & inside)
        at += length
    if (at == start) | (tripled != 0) | (not _ENDS_WORD[text[uint64(at)]]):
        return key, 0, at
    shape = WORD | CAPITALISED * (text[uint64(start)] < ord("a"))
    return key, shape | UPPERCASE * ((small == 0) & (at > start + 1)), at


@step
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
    follows_letter = at > 0 and ord("a") <= text[at - 1] | 0x20 <= ord("z")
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
    while text[uint64(at)] != ord(" "):
        following, after = character_at(text, at, alphabet)
        if kind == abc.PUNCTUATION and following == character:
            repeated = True
        elif following >> abc.KIND_SHIFT != abc.SILENT:
            break
        at = after
    key = _mix(uint64(1 + repeated), uint64(code) << uint64(8))
    if kind >= abc.SYMBOL:
        return key, WORD * (kind == abc.SYLLABLE), at
    if code == ord("!") or code == ord("?"):
        return key, PAUSE | STOP | ELONGATED * repeated, at
    decimal = ord("0") <= text[uint64(at)] <= ord("9")
    return key, PAUSE | STOP * (code == ord(".") and not decimal), at


@step
def _mix(key: int, chunk: int) -> int:
    mixed = (key ^ chunk) * uint64(0xD6E8FEB86659FD93)
    return mixed ^ mixed >> uint64(32)


def scan_lines(
    lines: np.ndarray, count: int, alphabet: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The keys and accents of `count` spellings, a line each."""
    tokens, found = scan_all(lines.tobytes(), alphabet)
    if found != count:
        raise ValueError("its spellings are not one token each")
    return tokens.keys[:count], tokens.accents[:count]


@entry
def scan_all(data: np.ndarray, alphabet: np.ndarray) -> tuple[Scanned, int]:
    """Every token of one long text, for building and loading a vocabulary."""
    out = room_to_scan(len(data))
    return out, scan(data, 0, len(data), alphabet, out)
