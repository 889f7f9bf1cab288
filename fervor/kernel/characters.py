"""One character at a time, out of UTF-8 that may hold HTML or mojibake.

`text` always ends in zero bytes, which stop every loop here without a test of its length.
"""

from html.entities import name2codepoint

import numpy as np
from numba import int64

from fervor.kernel.alphabet import FOLDED, KIND_SHIFT, LEADS, SILENT, SIZE, SYLLABLE, UNTICKED
from fervor.kernel.jit import step, subroutine

_TAG_NAMES = (
    "a b big blockquote body br center code div em font h1 h2 h3 h4 h5 h6 hr html i img li ol p "
    "pre s small span strike strong sub sup table tbody td th tr u ul"
)
_BLANK, _AMPERSAND, _HASH, _SLASH, _SEMICOLON, _OPEN, _EQUALS, _CLOSE, _BRACKET = b" &#/;<=>["
_END_BRACKET, _ZERO, _NINE, _A, _X, _Z = b"]09axz"
_LOWER = 0x20
_LONGEST_TAG = 500  # bytes; one left open must not swallow the text after it


def _packed(name: str) -> int:
    return int.from_bytes(name[:7].encode())


_TAGS = np.array(sorted(map(_packed, _TAG_NAMES.split())))
_ENTITIES, _ENTITY_CODES = np.array(
    sorted((_packed(name), code) for name, code in {**name2codepoint, "apos": 39}.items())
).T.copy()
# The characters that Windows-1252 has for the bytes from 0x80 to 0x9F, and those bytes.
_MISREAD, _MISREAD_BYTES = np.array(
    sorted((ord(bytes([byte]).decode("cp1252", "replace")), byte) for byte in range(0x80, 0xA0))
).T.copy()


@step
def character_at(text: np.ndarray, at: int, alphabet: np.ndarray) -> tuple[int, int]:
    """The alphabet's entry for the character at a byte, and where the next one starts."""
    byte = text[at]
    if byte < 0x80 and byte != _AMPERSAND and byte != _OPEN and byte != _BRACKET:
        return int64(alphabet[byte]), at + 1
    return _other_character(text, at, alphabet)


@subroutine
def _other_character(text: np.ndarray, at: int, alphabet: np.ndarray) -> tuple[int, int]:
    code, after = _code_point(text, at)
    if code == _AMPERSAND:
        code, after = _entity(text, at)
    elif code == _OPEN:
        code, after = _tag(text, at)
    elif code < SIZE and alphabet[code] & LEADS:
        if code != _BRACKET:
            code, after = _repaired(text, code, after)
        elif text[after] == _BLANK and text[after + 1] == _END_BRACKET:
            code, after = UNTICKED, after + 2
    if code < SIZE:
        return int64(alphabet[code]), after
    return (SYLLABLE if code < 0x40000 else SILENT) << KIND_SHIFT | code & FOLDED, after


@step
def _code_point(text: np.ndarray, at: int) -> tuple[int, int]:
    code, after = int64(text[at]), at + 1
    if code >= 0x80:
        length = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> length
        while after < at + length and text[after] & 0xC0 == 0x80:
            code = code << 6 | text[after] & 0x3F
            after += 1
    return code, after


@step
def _repaired(text: np.ndarray, lead: int, after: int) -> tuple[int, int]:
    """The character whose UTF-8 was read as Windows-1252, as "â€™" is ’; else the lead itself."""
    length = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code, end = lead & 0x7F >> length, after
    for _ in range(length - 1):
        byte, end = _code_point(text, end)
        if not 0x80 <= byte < 0xC0:
            found = _position(_MISREAD, byte)
            if found < 0:
                return lead, after
            byte = _MISREAD_BYTES[found]
        code = code << 6 | byte & 0x3F
    return code, end


@step
def _entity(text: np.ndarray, at: int) -> tuple[int, int]:
    """The code point of `&amp;`, `&#39;` or `&#x27;` and its end; else the ampersand itself."""
    if text[at + 1] == _HASH:
        base = 16 if text[at + 2] | _LOWER == _X else 10
        code, end = 0, at + 2 + (base == 16)
        while _digit(text[end]) < base and end < at + 10:
            code, end = code * base + _digit(text[end]), end + 1
    else:
        name, end = _name(text, at + 1, 0)
        found = _position(_ENTITIES, name)
        code = _ENTITY_CODES[found] if found >= 0 else 0
    return (code, end + 1) if code and text[end] == _SEMICOLON else (_AMPERSAND, at + 1)


@step
def _tag(text: np.ndarray, at: int) -> tuple[int, int]:
    """A space for an HTML tag and its end; else the `<` itself, as in "<3" or "<a week"."""
    name, end = _name(text, at + 1 + (text[at + 1] == _SLASH), _LOWER)
    if _position(_TAGS, name) < 0:
        return _OPEN, at + 1
    bare, attribute = True, False
    while text[end] != _CLOSE and text[end] != _OPEN and text[end] and end < at + _LONGEST_TAG:
        bare &= text[end] == _BLANK or text[end] == _SLASH
        attribute |= text[end] == _EQUALS
        end += 1
    return (_BLANK, end + 1) if text[end] == _CLOSE and (bare or attribute) else (_OPEN, at + 1)


@step
def _name(text: np.ndarray, at: int, case: int) -> tuple[int, int]:
    """The first seven of a run of letters and digits as one number, and the run's end."""
    name, end = 0, at
    while _digit(text[end]) < 36:
        if end < at + 7:
            name = name << 8 | text[end] | case
        end += 1
    return name, end


@step
def _digit(byte: int) -> int:
    """A byte's value in base 36, or 36."""
    if _ZERO <= byte <= _NINE:
        return byte - _ZERO
    return (byte | _LOWER) - _A + 10 if _A <= byte | _LOWER <= _Z else 36


@step
def _position(ordered: np.ndarray, value: int) -> int:
    """Where a value is, or -1. Bisects by hand: numba's own takes seconds to compile."""
    low, high = 0, len(ordered) - 1
    while low < high:
        middle = (low + high) >> 1
        if ordered[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low if ordered[low] == value else -1
