"""The first format."""

import time
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
FILTERED = "label", "brand", "tags", "language"


def required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, type, nullable=False) for name, type in types.items()]


def key(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(n, type, primary_key=True, autoincrement=False) for n, type in types.items()]


def upgrade() -> None:
    state = op.create_table(
        "state",
        *key(created=sa.Double),
        sa.Column("deployment", sa.Text),
        *required(turn=sa.BigInteger, heard=sa.Double, behind=sa.BigInteger),
        *required(last_id=sa.BigInteger, alerts_since=sa.Double, counts_since=sa.Double),
    )
    zeros = {column.name: 0 for column in state.columns if not column.nullable}
    op.bulk_insert(state, [zeros | {"created": time.time()}])
    op.create_table(
        "positions",
        *key(topic=sa.Text, partition=sa.Integer),
        *required(next_offset=sa.BigInteger, timestamp=sa.BigInteger),
    )
    op.create_table(
        "alerts",
        *key(id=Id),
        sa.Column("alert_id", sa.Text, nullable=False, unique=True),
        *required(raised=sa.Double, time=sa.Double, open=sa.Boolean, urgent=sa.Boolean),
        *required(severity=sa.SmallInteger, probability=sa.Double, label=sa.SmallInteger),
        *required(brand=sa.BigInteger, tags=sa.Integer),
        sa.Column("language", sa.Text),
        sa.Index(
            "by_severity", "open", "severity", "probability", "id", "urgent", "time", *FILTERED
        ),
        sa.Index("by_time", "open", "urgent", "time", "id", "severity", "probability", *FILTERED),
    )
    op.create_table("messages", *key(id=Id), *required(json=sa.LargeBinary))
    op.create_table(
        "marks",
        sa.Column("id", Id, primary_key=True),
        sa.Column("alert_id", sa.Text, nullable=False, index=True),
        sa.Column("verdict", sa.Text),
        *required(action=sa.Text, note=sa.Text, author=sa.Text, time=sa.Double),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "days",
        *key(day=sa.Integer, brand=sa.BigInteger),
        *required(name=sa.Text, very_negative=sa.BigInteger, very_positive=sa.BigInteger),
        *required(neither=sa.BigInteger, themes=sa.JSON, latest_keys=sa.LargeBinary),
    )
    op.create_table(
        "counted",
        *key(tally_partition=sa.Integer, review_partition=sa.Integer),
        *required(last_offset=sa.BigInteger, timestamp=sa.BigInteger),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE words"
            " USING fts5(body, tokenize='porter ascii', detail=none, columnsize=0)"
        )
        # Rarer merges of the index take a third off the time to write it.
        op.execute("INSERT INTO words (words, rank) VALUES ('automerge', 16)")
        return
    # PostgreSQL's own `english` would drop words such as "not" and "no".
    op.execute("CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, LANGUAGE = english)")
    op.execute("CREATE TEXT SEARCH CONFIGURATION fervor (COPY = simple)")
    op.execute("ALTER TEXT SEARCH CONFIGURATION fervor ALTER MAPPING FOR asciiword WITH stems")
    op.execute("CREATE TABLE words (rowid bigint PRIMARY KEY, body tsvector NOT NULL)")
    op.execute("CREATE INDEX by_word ON words USING gin (body)")
    op.execute("ALTER TABLE words ALTER body SET STATISTICS 1000")  # to tell rare words from common
