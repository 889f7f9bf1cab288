"""The inbox's tables. They are a stored format: any change needs a file in migrations/versions.

Times are epoch seconds. Names of themes and urgent kinds are masks of `fervor.labels.TAGS`.
"""

import functools

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)
from xxhash import xxh3_64_intdigest

from fervor.review import brand_key

# What an alert can be, from the least severe. An urgent one is URGENT whatever its label.
POSITIVE, NEGATIVE, SPIKE, URGENT = SEVERITIES = range(4)
Id = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER is SQLite's own row id
metadata = MetaData()

# One row. Every write locks it first, so ids rise in the order of their commits.
state = Table(
    "state",
    metadata,
    Column("created", Double, primary_key=True),
    Column("deployment", Text),  # the `group` whose alerts these are
    Column("turn", BigInteger, nullable=False),  # how often a recorder has written
    Column("heard", Double, nullable=False),  # when one last did, with Kafka answering
    Column("behind", BigInteger, nullable=False),  # messages that it had yet to read
    Column("last_id", BigInteger, nullable=False),
    Column("alerts_since", Double, nullable=False),  # earlier ones may be missing; 0 if none is
    Column("counts_since", Double, nullable=False),
)

positions = Table(
    "positions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True),
    Column("next_offset", BigInteger, nullable=False),
    Column("timestamp", BigInteger, nullable=False),  # of the last message, in milliseconds
)

# Alerts and spikes. Each of the two orders has an index with all that a filter can ask for, so
# the rarest combination costs one pass over an index.
_FILTERED = "label", "brand", "tags", "language"
alerts = Table(
    "alerts",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("alert_id", Text, nullable=False, unique=True),
    Column("raised", Double, nullable=False),
    Column("time", Double, nullable=False),  # the review's own
    Column("open", Boolean, nullable=False),
    Column("urgent", Boolean, nullable=False),
    Column("severity", SmallInteger, nullable=False),
    Column("probability", Double, nullable=False),
    Column("label", SmallInteger, nullable=False),  # in `fervor.labels.LABELS`; -1 for a spike
    Column("brand", BigInteger, nullable=False),  # `brand_number`
    Column("tags", Integer, nullable=False),
    Column("language", Text),
    Index("by_severity", "open", "severity", "probability", "id", "urgent", "time", *_FILTERED),
    Index("by_time", "open", "urgent", "time", "id", "severity", "probability", *_FILTERED),
)

messages = Table(
    "messages",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("json", LargeBinary, nullable=False),
)

# Each thing that a moderator did. An alert's latest mark is its state.
marks = Table(
    "marks",
    metadata,
    Column("id", Id, primary_key=True),
    Column("alert_id", Text, nullable=False, index=True),
    Column("action", Text, nullable=False),  # handled, reopened or erased
    Column("verdict", Text),  # the right label
    Column("note", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("time", Double, nullable=False),
    sqlite_autoincrement=True,
)

days = Table(
    "days",
    metadata,
    Column("day", Integer, primary_key=True),  # since 1970, in UTC
    Column("brand", BigInteger, primary_key=True),
    Column("name", Text, nullable=False),
    Column("very_negative", BigInteger, nullable=False),
    Column("very_positive", BigInteger, nullable=False),
    Column("neither", BigInteger, nullable=False),
    Column("themes", JSON, nullable=False),  # reviews by label, then by theme
    Column("latest_keys", LargeBinary, nullable=False),  # of the tallies' rows, 4 bytes each
)

# How far the reviews of each partition have been counted, from each partition of the tallies.
counted = Table(
    "counted",
    metadata,
    Column("tally_partition", Integer, primary_key=True),
    Column("review_partition", Integer, primary_key=True),
    Column("last_offset", BigInteger, nullable=False),
    Column("timestamp", BigInteger, nullable=False),
)


@functools.lru_cache(16_384)
def brand_number(name: str | None) -> int:
    """The same for each spelling of a brand."""
    return xxh3_64_intdigest(brand_key(name).encode()) >> 1


def storable(text: str) -> str:
    """PostgreSQL's text cannot hold a NUL."""
    return text.replace("\0", "\ufffd")
