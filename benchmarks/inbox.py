"""How long the inbox takes to answer with a million alerts stored, in SQLite and in PostgreSQL."""

import contextlib
import itertools
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from statistics import median
from typing import Any

import msgspec
import psycopg
import sqlalchemy as sa

from benchmarks.peer import DATA, Line, corpus
from fervor import Classifier
from fervor.labels import LANGUAGES, THEMES, URGENT_KINDS
from fervor.review import Review
from stream_app.inbox import storing, views
from stream_app.inbox.database import Database, is_sqlite
from stream_app.inbox.recorder import BATCH
from stream_app.messages.shapes import Alert, Source, alert_id
from tests.support import postgres

START, YEAR = 1_700_000_000, 365 * 86_400
STORED = 50_000
NONE = {"brand": "Brand 7", "language": "it", "theme": "price", "probability": 1.0}
VIEWS: dict[str, dict[str, Any]] = {
    "most severe first": {},
    "latest first": {"sort": "time"},
    "very positive": {"label": "very_positive"},
    "the largest brand": {"brand": "Brand 1"},
    "a small brand": {"brand": "Brand 150"},
    "a theme and an urgent kind": {"theme": "billing", "urgent": "fraud"},
    "one day": {"since": START + YEAR // 2, "before": START + YEAR // 2 + 86_400},
    "filters that nothing passes": NONE | {"status": "all"},
    "search for a rare word": {"search": "ombudsman"},
    "search for a less rare word": {"search": "refund"},
    "search for words that seldom meet": {"search": "flight tablet"},
    "search for an absent word": {"search": "zxqv"},
    "search for two words": {"search": "refund delayed"},
    "search for a common word": {"search": "service"},
    "search for 'the'": {"search": "the"},
    "search within a small brand": {"search": "service", "brand": "Brand 150"},
    "search for 'the', with filters that nothing passes": NONE | {"search": "the"},
    "search for 'the' on the first day": {"search": "the", "before": START + 86_400},
    "search for 'the' in the first month": {"search": "the", "before": START + YEAR // 12},
    "search for praise among complaints": {
        "search": "great",
        "label": "very_negative",
        "probability": 0.9,
    },
    "search for 'the' among the handled": {"search": "the", "status": "handled"},
    "search for common words, with a rare filter": {"search": "the and it", "urgent": "fraud"},
}


def run(quick: bool) -> list[Line]:
    copies, lines = 2 if quick else 20, []
    with tempfile.TemporaryDirectory() as folder, postgres.server() as server:
        for name, location in ("SQLite", f"{folder}/db"), ("PostgreSQL", server.new_database()):
            with contextlib.closing(Database(location)) as database:
                lines.append(Line(f"{name}, storing", "alerts/CPU s", fill(database, copies)))
                multiply(database, copies)
                if name == "PostgreSQL":  # as autovacuum does within minutes
                    with psycopg.connect(location, autocommit=True) as connection:
                        connection.execute("VACUUM ANALYZE")
                lines += (
                    Line(f"{name}, {view}", "CPU ms", answer(database, filters), target="< 200")
                    for view, filters in VIEWS.items()
                )
    return lines


def fill(database: Database, copies: int) -> float:
    """Stores the year's first alerts as the recorder does."""
    made, seconds = arrivals(STORED, YEAR // copies), 0.0
    while batch := list(itertools.islice(made, BATCH)):
        with database.writing() as connection:
            clock = cpu_clock(connection)
            start = clock()
            storing.add(connection, itertools.starmap(storing.Arrival.of, batch))
        seconds += clock() - start
    return STORED / seconds


def multiply(database: Database, copies: int) -> None:
    """Copies them over the rest of the year, within the database, which is much quicker."""
    for copy in range(1, copies):
        ids, later = copy * STORED, copy * (YEAR // copies)
        statements = (
            f"INSERT INTO alerts SELECT id + {ids}, alert_id || '{copy}', raised + {later},"
            f" time + {later}, open, urgent, severity, probability, label, brand, tags, language"
            f" FROM alerts WHERE id <= {STORED}",
            f"INSERT INTO messages SELECT id + {ids}, json FROM messages WHERE id <= {STORED}",
            f"INSERT INTO words (rowid, body) SELECT rowid + {ids}, body FROM words"
            f" WHERE rowid <= {STORED}",
        )
        with database.writing() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)


def answer(database: Database, filters: dict[str, Any]) -> float:
    """The slowest of what the page asks for: the first page, the second, and the counts.

    Each is the median of three, in CPU time: this thread's, and that of PostgreSQL's process.
    """
    view = views.View(**filters)
    with database.reading() as connection:
        after = views.page(connection, view).next

    def milliseconds(question: Any, *arguments: Any) -> float:
        with database.reading() as connection:
            clock = cpu_clock(connection)
            start = clock()
            msgspec.json.encode(question(connection, view, *arguments))
            return 1000 * (clock() - start)

    questions = (views.page,), (views.page, after), (views.counts,)
    return max(median(milliseconds(*question) for _ in range(3)) for question in questions)


def cpu_clock(connection: sa.Connection) -> Callable[[], float]:
    if is_sqlite(connection):
        return time.thread_time
    connection.exec_driver_sql("SET max_parallel_workers_per_gather = 0")  # they would go uncounted
    server = ~connection.scalar(sa.func.pg_backend_pid()) << 3 | 2  # how Linux names its CPU clock
    return lambda: time.thread_time() + time.clock_gettime(server)


def arrivals(count: int, span: int) -> Iterator[tuple[Alert, bytes, float]]:
    """Real alerts, repeated under new ids over `span` seconds, with made-up brands and tags."""
    every = itertools.chain.from_iterable(map(corpus, sorted(DATA.glob("test/*.jsonl.gz"))))
    texts = [review["text"] for review in every]
    scores = Classifier.load().score(texts, explain=True)
    rows = scores.extreme.nonzero()[0].tolist()
    real, chance = list(zip(rows, scores.explanations(rows), strict=True)), random.Random(0)
    for number in range(count):
        row, why = chance.choice(real)
        label, seconds = scores.labels[row], START + span * number // count
        brand, when = f"Brand {int(200 ** chance.random())}", datetime.fromtimestamp(seconds, UTC)
        review = Review(texts[row], f"r{number}", brand=brand, time=when.isoformat())
        source = Source("reviews", 0, number, 1000 * seconds)
        alert = Alert(
            alert_id(review, label, source),
            label,
            float(scores.probability(label)[row]) * 0.999,
            *(review, why.evidence, why.features, "model", source),
            language=chance.choices(LANGUAGES, [16, 1, 1, 1, 1])[0],
            themes=tuple(chance.sample(THEMES, chance.randrange(3))),
            urgent=(chance.choice(URGENT_KINDS),) * (chance.random() < 0.02),
        )
        yield alert, msgspec.json.encode(alert), float(seconds)
