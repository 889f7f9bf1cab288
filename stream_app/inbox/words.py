"""The index for searching: FTS5 in SQLite, and a tsvector in PostgreSQL. Both stem English."""

import re
import unicodedata

import sqlalchemy as sa

from stream_app.inbox.database import insert, is_sqlite

table = sa.table("words", sa.column("rowid", sa.BigInteger), sa.column("body", sa.Text))
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
ACCENTS = re.compile("[\u0300-\u036f]+")
OTHER_PUNCTUATION = re.compile(r"[^\x00-\x7f\w]+")
ASCII_WORDS = bytes(b if b > 127 or chr(b).isalnum() else ord(" ") for b in range(256)).lower()
CONFIGURATION: sa.ColumnElement[str] = sa.literal_column("'fervor'")


def of(*texts: str | None) -> str:
    """Words between spaces, with no capitals or accents, so that both databases find the same."""
    text = " ".join(filter(None, texts))
    if not text.isascii():
        text = NOT_ASCII.sub(lambda found: _folded(found[0]), text)
    return text.encode().translate(ASCII_WORDS).decode()


def _folded(letters: str) -> str:
    letters = ACCENTS.sub("", unicodedata.normalize("NFKD", letters.casefold()))
    return OTHER_PUNCTUATION.sub(" ", letters)


def add(connection: sa.Connection, rows: list[tuple[int, str]]) -> None:
    """Each row is an alert's id and its words."""
    insert(connection, table, rows, f"rowid, strip(to_tsvector({CONFIGURATION}, body))")


def has_all(connection: sa.Connection, search: str) -> sa.ColumnElement[bool]:
    if not (words := of(search).split()):
        return sa.false()
    if is_sqlite(connection):
        return sa.literal_column("words").match(" ".join(f'"{word}"' for word in words))
    return table.c.body.bool_op("@@")(sa.func.plainto_tsquery(CONFIGURATION, " ".join(words)))
