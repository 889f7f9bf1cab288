"""format-1/ has an inbox in each database, as the first release with an inbox wrote it.

Never change those files. Every later release must open them whole.
"""

import contextlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from fervor.errors import FervorError
from stream_app.inbox import marking, tables, trends
from stream_app.inbox.database import Database
from tests.support.inbox import Store, alert

STORED = Path(__file__).with_name("format-1")


def differences(connection):
    """From tables.py. The index of words is each database's own."""
    options = {"include_name": lambda name, kind, _: kind != "table" or "words" not in name}
    return compare_metadata(MigrationContext.configure(connection, opts=options), tables.metadata)


def test_the_migrations_give_the_tables_that_the_code_uses_even_if_workers_race(location):
    with ThreadPoolExecutor(4) as threads:
        stores = [Store(location) for _ in range(4)]
        assert list(threads.map(lambda store: store.read(differences), stores)) == [[]] * 4
    for store in stores:
        store.close()


def test_the_first_format_opens_whole(location, store):
    if "://" in location:
        with psycopg.connect(location) as connection:
            connection.execute((STORED / "postgresql.sql").read_text())
    else:
        shutil.copy(STORED / "sqlite.db", location)
    assert store.read(differences) == []
    assert store.ids() == ["urgent", "spike"]
    assert store.ids(brand="CAFÉ", theme="billing", urgent="fraud", language="en") == ["urgent"]
    assert store.ids(search="charges", label="very_negative") == ["urgent"]
    [handled] = store.items(status="handled")
    assert [(m.author, m.note, m.verdict) for m in handled.marks] == [("Ana", "Irony", "neither")]
    assert [json.loads(v)["text"] for v in store.read(marking.verdicts)] == ["Great, late again."]
    [trend] = store.read(trends.overview, trends.Choice()).shown
    assert (trend.brand, trend.periods, len(trend.spikes)) == ("Café", [[2, 1, 1]], 1)
    offsets = sa.select(tables.positions.c.topic, tables.positions.c.next_offset)
    assert store.read(lambda c: c.execute(offsets).all()) == [("alerts.very-negative", 2)]
    store.add(alert("erased", "Forget me.", brand="Café"), alert("new"))
    store.mark(alert("new"))
    assert store.ids(status="all") == ["urgent", "spike", "new", "handled"]


def test_a_later_format_is_refused_and_left_as_it_is(location, store):
    store.write(lambda c: c.exec_driver_sql("UPDATE alembic_version SET version_num = '99'"))
    with contextlib.closing(Store(location)) as older, pytest.raises(FervorError, match="later"):
        older.items()


@pytest.mark.parametrize(
    "location",
    [
        "mysql://ana:secret@localhost/inbox",
        "postgresql://ana:secret@localhost:port/inbox",
        "postgresql://ana:my@secret@localhost/inbox",
        "no/such/secret/folder/inbox.db",
        ".",
    ],
)
def test_a_wrong_location_is_explained_and_not_shown(location):
    with pytest.raises(FervorError, match="postgresql://user") as raised:
        Database(location)
    assert "secret" not in str(raised.value)


def test_a_file_that_is_no_database_is_named_as_such_and_left_as_it_is(tmp_path):
    (path := tmp_path / "reviews.csv").write_text("text\nFine\n" * 100)
    with pytest.raises(FervorError, match="not a database"):
        Store(str(path)).items()
    assert path.read_text() == "text\nFine\n" * 100
