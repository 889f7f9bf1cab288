"""Tells text from Avro and Protobuf that come with no header, and may have no control character."""

import re

CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
SENTENCE = re.compile(rb"[A-Z][a-z]|I[ ']")
MOST_FIELDS = 10


def is_binary(value: bytes, text: str) -> bool:
    """`text` is `value` decoded, with U+FFFD for each byte that is not UTF-8."""
    stray = text.count("\ufffd")
    if CONTROL.search(text) or stray * 4 > len(text):
        return True
    if value[:1] == b"\n" and len(value) > 2 and value[1] == len(value) - 2:
        return True  # Protobuf's first field, as a string
    if not stray and text[:1].isalnum() and not text[1:2].isupper():
        return False
    # Some texts add up as Avro by chance, so it takes a second sign as well.
    return _is_avro(value, 0, bool(stray), bool(stray) or not text[:1].isalnum(), MOST_FIELDS)


def _is_avro(value: bytes, at: int, long_numbers: bool, odd: bool, fields: int) -> bool:
    """Whether strings, each after its length, and numbers fill `value` exactly from `at`."""
    if at == len(value) or not fields or not (varint := VARINT.match(value, at)):
        return odd and 0 < at == len(value)
    start = varint.end()
    if start - at > 1 and not long_numbers:
        return False
    length, negative = divmod(sum((b & 127) << 7 * n for n, b in enumerate(varint[0])), 2)
    if not negative and start + length <= len(value):
        glued = varint[0] not in b" \n" and SENTENCE.match(value, start)  # as in "TTerrible"
        if _is_avro(value, start + length, long_numbers, odd or bool(glued), fields - 1):
            return True
    is_number = start - at > 1 or (varint[0] == b"\n" and start == len(value))  # five stars
    return is_number and _is_avro(value, start, long_numbers, odd, fields - 1)
