"""Opening a project file, and transactions on it.

Each use opens its own connection, so any thread may read, no handle stays open, and the file can be
copied at any time between changes. That needs the rollback journal: under WAL a copy loses commits.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.files import staged
from damqc_desktop.project.blobs import LATEST_BLOBS, Damaged
from damqc_desktop.project.schema import APPLICATION_ID, FORMAT_VERSION, STATEMENTS

WAIT_SECONDS = 5.0
_CHECKED_WHOLE_BELOW = 64_000_000  # bytes; in a larger file, each part is checked as it is read
_DAMAGED = "the project is damaged, perhaps by a copy that did not finish. It was left as it is; open a backup."
_FOREIGN = "this is not a DamQC project. It was left as it is."
_READ_ONLY = "the project or its folder is read-only. Copy it to a folder that you can write to."
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is writing to the project. Wait for it, or close it, and try again.",
    sqlite3.SQLITE_FULL: "the disk is full. The change was not saved, and the project is as it was.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "the project cannot be reached, or its folder is read-only. Is its drive still connected?",
    sqlite3.SQLITE_IOERR: "the drive failed, is full or was removed. The change was not saved.",
    sqlite3.SQLITE_NOTADB: _FOREIGN,
}


def _pragma(connection: sqlite3.Connection, name: str) -> Any:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def lay_out(connection: sqlite3.Connection) -> None:
    """Makes the tables of an empty project."""
    for statement in (*STATEMENTS, f"PRAGMA user_version = {FORMAT_VERSION}"):
        connection.execute(statement)
    connection.execute("INSERT INTO head VALUES ('', ?)", (LATEST_BLOBS.put(connection, b"[]"),))


class Database:
    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path, self.version, self._mode = path.absolute(), FORMAT_VERSION, "ro" if read_only else "rw"

    @classmethod
    def create(cls, path: Path) -> "Database":
        if path.exists():
            raise DamQCError(f"{path}: a file of that name already exists.")
        with (
            staged(path.absolute().parent) as scratch,
            cls(path)._explained(),
            closing(sqlite3.connect(scratch / path.name, isolation_level=None)) as connection,
        ):
            connection.executescript(f"PRAGMA page_size = 8192; PRAGMA application_id = {APPLICATION_ID}; BEGIN")
            lay_out(connection)
            connection.execute("COMMIT")
        return cls(path)

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> "Database":
        """Only SQLite may open the file: on POSIX, closing any other handle drops this process's locks on it."""
        try:
            path.stat()
        except OSError as cause:
            raise DamQCError(f"{path}: the project cannot be opened ({cause.strerror}).") from None
        database = cls(path, read_only)
        if not path.is_file():
            raise DamQCError(f"{path}: {_FOREIGN}")
        with database.reading() as connection:
            if _pragma(connection, "application_id") != APPLICATION_ID:
                raise DamQCError(f"{path}: {_FOREIGN}")
            database.version = _pragma(connection, "user_version")
            if database.version > FORMAT_VERSION:
                raise DamQCError(
                    f"{path}: a newer DamQC saved this project (format {database.version}). Update DamQC to open it."
                )
            size = _pragma(connection, "page_count") * _pragma(connection, "page_size")
            tables = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")}
            if (
                database.version < 1
                or size > path.stat().st_size
                or (database.version == FORMAT_VERSION and tables != set(STATEMENTS))
                or (size < _CHECKED_WHOLE_BELOW and _pragma(connection, "integrity_check(1)") != "ok")
            ):
                raise Damaged
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):  # our own mistakes
            raise
        except (Damaged, UnicodeDecodeError, sqlite3.DatabaseError) as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _DAMAGED)
            raise DamQCError(f"{self.path}: {cause}") from error

    def connect(self) -> sqlite3.Connection:
        # No host part, so that a Windows network path works as well.
        address = "file://" + self.path.as_uri().removeprefix("file:").replace("///", "/", 1) + f"?mode={self._mode}"
        return sqlite3.connect(address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        # Closing without a commit rolls back.
        with self._explained(), closing(self.connect()) as connection:
            connection.execute(begin)
            yield connection
            connection.execute("COMMIT")

    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[sqlite3.Connection]:
        return self._transaction("BEGIN IMMEDIATE")

    def copy_to(self, path: Path) -> None:
        with (
            staged(path.absolute().parent, [self.path]) as scratch,
            Database(path)._explained(),
            closing(self.connect()) as source,
            closing(sqlite3.connect(scratch / path.name)) as copy,
        ):
            source.backup(copy)


class OneTransaction(Database):
    """Makes all that is read and written through it part of a transaction that is already open."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path)
        self._connection = connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        yield self._connection
