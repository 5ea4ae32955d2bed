"""Opening the database, bringing its schema up to date, and running transactions."""

import asyncio
import json
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import platformdirs
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from concorde.normalizer import ConcordeError

P = ParamSpec("P")
T = TypeVar("T")

VERSION_TABLE = "concorde_version"
_MIGRATION_LOCK = 0x436F6E63
_POSTGRESQL_CONNECTIONS = 4
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Database:
    """A SQLite file or a PostgreSQL database, with the current schema."""

    def __init__(self, url: str | None = None, *, must_exist: bool = False) -> None:
        """`url` is a SQLAlchemy URL; the default is a SQLite file in the user's data folder."""
        address = _parse(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.name = address.database if self.is_sqlite else address.set(query={}).render_as_string(hide_password=True)
        self.engine = _sqlite_engine(address, must_exist) if self.is_sqlite else _postgresql_engine(address)
        # SQLite has one writer at a time, and a queue is fairer than its busy-waiting.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else _POSTGRESQL_CONNECTIONS, "database")
        try:
            self.transact(_migrate)
        except (sa.exc.DBAPIError, CommandError) as error:
            self.close()
            if isinstance(error, CommandError):
                raise ConcordeError(f"{self.name} was written by a newer Concorde; upgrade concorde-chat.") from error
            cause = str(error.orig).splitlines()[0]
            raise ConcordeError(f"Can't use the database {self.name}: {cause}; check --db.") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the transactions under way and disconnect."""
        self._threads.shutdown()
        self.engine.dispose()

    def transact(self, work: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a function of a connection as one transaction. When it returns, its changes are on disk."""
        with self.engine.begin() as connection:
            if self.is_sqlite:  # take the write lock first: taking it after a read fails instead of waiting
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            return work(connection, *args, **kwargs)

    async def run(self, work: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """`transact`, off the event loop."""
        return await asyncio.wrap_future(self._threads.submit(lambda: self.transact(work, *args, **kwargs)))

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection for long reads, which holds up no writer."""
        with self.engine.connect() as connection:
            yield connection

    def purge(self) -> None:
        """Drop the copies of erased rows that SQLite keeps in its write-ahead log."""
        if self.is_sqlite:
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def insert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what to do on a conflict; both databases spell that alike."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def storable(text: str) -> str:
    """Text without NULs and half surrogate pairs, which JSON can carry and a database can't."""
    return _UNSTORABLE.sub("\ufffd", text)


def _parse(url: str | None) -> sa.URL:
    if not url:
        return sa.URL.create("sqlite", database=str(platformdirs.user_data_path("concorde") / "concorde.db"))
    cure = "use sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME"
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise ConcordeError(f"--db is not a database URL; {cure}.") from None
    if address.drivername in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.get_backend_name() not in ("sqlite", "postgresql"):
        raise ConcordeError(f"{address.drivername} databases are not supported; {cure}.")
    return address


_create_engine = partial(
    sa.create_engine, hide_parameters=True, json_serializer=partial(json.dumps, ensure_ascii=False)
)


def _postgresql_engine(address: sa.URL) -> sa.Engine:
    try:
        return _create_engine(address, pool_pre_ping=True, connect_args={"connect_timeout": 10})
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        raise ConcordeError('PostgreSQL needs its driver; install it with `pip install "psycopg[binary]"`.') from error


def _sqlite_engine(address: sa.URL, must_exist: bool) -> sa.Engine:
    if address.database in (None, "", ":memory:"):
        raise ConcordeError("A database in memory would lose every message at exit; use sqlite:///FILE.")
    path = Path(str(address.database)).expanduser()
    if not path.exists():
        if must_exist:
            raise ConcordeError(f"There is no database at {path}; give --db the URL that the bot runs with.")
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)  # SQLite gives its side files the same mode
    engine = _create_engine(address.set(database=str(path)), connect_args={"timeout": 30, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _migrate(connection: sa.Connection) -> None:
    if connection.dialect.name == "postgresql":  # several processes may start at once
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    command.upgrade(config, "head")
