"""The connection to SQLite or PostgreSQL, brought up to this release's format on first use."""

import contextlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from fervor.errors import FervorError
from stream_app.inbox.tables import state

LOCK_TIMEOUT = 20  # seconds to wait for a lock
SQLITE_SESSION = (
    "PRAGMA page_size = 16384",  # of a new file; alerts fit it better, and take fewer writes
    "PRAGMA journal_mode = WAL",  # readers and the writer do not wait for each other
    "PRAGMA secure_delete = ON",
    "PRAGMA cache_size = -4000",
)
POSTGRESQL_SESSION = (
    f"SET idle_in_transaction_session_timeout = '{LOCK_TIMEOUT}s'",  # frees a frozen worker's lock
    "SET plan_cache_mode = force_custom_plan",  # the best plan depends on the word searched for
    "SET random_page_cost = 1.1",  # as on solid-state disks
    "SET enable_mergejoin = off",  # it would read the words of alerts that a filter leaves out
    "SET jit = off",
)


class Database:
    """`location` is a SQLite file or a PostgreSQL URL. With None, it ends with the process."""

    def __init__(self, location: str | None) -> None:
        self.temporary = location is None
        self._engine = (
            _postgresql(location) if location and "://" in location else _sqlite(location)
        )
        self._migrating = threading.Lock()
        self._migrated = False

    def close(self) -> None:
        self._engine.dispose()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Raises FervorError, with the cause, if the database cannot be used."""
        try:
            with self._migrating:
                if not self._migrated:
                    _migrate(self._engine)
                    self._migrated = True
            with self._engine.begin() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]  # further lines may quote a review
            raise FervorError(f"The inbox's database cannot be used: {cause}") from None
        except sa.exc.TimeoutError:
            raise FervorError("The inbox's database is too busy.") from None

    @contextlib.contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction, while no other writes."""
        with self.reading() as connection:
            connection.execute(state.update().values(turn=state.c.turn))
            yield connection


def upsert(connection: sa.Connection, table: sa.Table, rows: Iterable[Sequence[Any]]) -> None:
    """Each row has a value for every column, in order."""
    if named := [dict(zip(table.c.keys(), row, strict=True)) for row in rows]:
        add = (sqlite if is_sqlite(connection) else postgresql).insert(table)
        new = {c.name: add.excluded[c.name] for c in table.c if not c.primary_key}
        key = list(table.primary_key)
        connection.execute(add.on_conflict_do_update(index_elements=key, set_=new), named)


def insert(
    connection: sa.Connection, table: sa.TableClause, rows: list[Any], selected: str = "*"
) -> None:
    """Each row is a tuple of all columns. They go straight to the driver, which is quicker.

    PostgreSQL is sent an array for each column, and stores what `selected` makes of them.
    """
    columns = ", ".join(table.c.keys())
    into = f"INSERT INTO {table.name} ({columns})"
    if is_sqlite(connection):
        connection.exec_driver_sql(f"{into} VALUES ({', '.join('?' * len(table.c))})", rows)
        return
    arrays = ", ".join(f"%b::{column.type.compile(connection.dialect)}[]" for column in table.c)
    statement = f"{into} SELECT {selected} FROM unnest({arrays}) AS new ({columns})"
    connection.exec_driver_sql(statement, tuple(map(list, zip(*rows, strict=True))))


def among(
    connection: sa.Connection, column: sa.ColumnElement[Any], values: Iterable[str]
) -> sa.ColumnElement[bool]:
    """`in_` for thousands of values, as one parameter."""
    listed = msgspec.json.encode(list(values)).decode()
    if is_sqlite(connection):
        each = sa.func.json_each(listed)
    else:
        each = sa.func.json_array_elements_text(sa.cast(sa.literal(listed), sa.JSON))
    return column.in_(sa.select(each.table_valued("value").c.value))


def is_sqlite(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite"


def _sqlite(location: str | None) -> sa.Engine:
    # SQLite keeps a database with no name in a file of its own, which only one connection sees.
    path = Path(location).expanduser().absolute() if location else ""
    if isinstance(path, Path) and (path.is_dir() or not path.parent.is_dir()):
        raise FervorError(
            "The setting database must be a file in a folder that exists, such as inbox.db, or a "
            "URL such as postgresql://user:password@host/name."
        )
    engine = sa.create_engine(
        "sqlite://",
        creator=lambda: sqlite3.connect(path, LOCK_TIMEOUT, check_same_thread=False),
        poolclass=sa.QueuePool,
        pool_size=5 if location else 1,
        max_overflow=0,
        pool_use_lifo=True,  # the last one used has the pages in its cache
        hide_parameters=True,
    )
    return _with_session(engine, SQLITE_SESSION)


def _postgresql(location: str) -> sa.Engine:
    try:
        url = sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if (
        not url
        or url.get_backend_name() not in ("postgresql", "postgres")
        or "@" in (url.host or "")
    ):
        raise FervorError(
            "The setting database must be a SQLite file's path, or a URL such as "
            "postgresql://user:password@host/name. In a password, write @ as %40."
        )
    timeouts = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
    url = url.set(drivername="postgresql+psycopg", query=timeouts | dict(url.query))
    try:
        engine = sa.create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except ImportError:
        raise FervorError(
            "PostgreSQL needs psycopg, from the `postgres` extra. In a clone of Fervor, run "
            "`uv sync --extra postgres` or `pip install '.[postgres]'`."
        ) from None
    return _with_session(engine, POSTGRESQL_SESSION)


def _with_session(engine: sa.Engine, statements: Sequence[str]) -> sa.Engine:
    @sa.event.listens_for(engine, "connect")
    def set_up(connection: Any, record: Any) -> None:
        for statement in statements:
            connection.execute(statement)
        connection.commit()

    return engine


def _migrate(engine: sa.Engine) -> None:
    """In one transaction and under a lock, as several workers may start together."""
    from alembic import command, config, util  # slow to import, and many workers never need it

    with engine.begin() as connection:
        lock = "BEGIN IMMEDIATE" if is_sqlite(connection) else "SELECT pg_advisory_xact_lock(6066)"
        connection.exec_driver_sql(lock)
        scripts = config.Config(attributes={"connection": connection})
        scripts.set_main_option("script_location", "stream_app.inbox:migrations")
        try:
            command.upgrade(scripts, "head")
        except util.CommandError as error:
            raise FervorError(
                "The inbox's database was written by a later release, or by another program. Run "
                f"that release, or give the inbox a database of its own. ({error})"
            ) from None
