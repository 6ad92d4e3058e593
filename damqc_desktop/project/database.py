"""Opening a project file, and transactions on it.

Each use opens its own connection, so any thread may read, no handle stays open, and the file can be
copied at any time between changes. That needs the rollback journal: under WAL a copy loses commits.
"""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from damqc_desktop.model.errors import DamQCError
from damqc_desktop.model.files import staged
from damqc_desktop.project.schema import APPLICATION_ID, FORMAT_VERSION, SCHEMA

WAIT_SECONDS = 5.0
_CHECKED_WHOLE_BELOW = 64_000_000  # bytes; in a larger file, each array is checked as it is read
_DAMAGED = "the project is damaged, perhaps by a copy that did not finish. It was left as it is; open a backup."
_READ_ONLY = "the project or its folder is read-only. Copy it to a folder that you can write to."
_CAUSES = {
    sqlite3.SQLITE_BUSY: "another program is writing to the project. Wait for it, or close it, and try again.",
    sqlite3.SQLITE_FULL: "the disk is full. The change was not saved, and the project is as it was.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: "the project cannot be reached, or its folder is read-only. Is its drive still connected?",
    sqlite3.SQLITE_IOERR: "the drive failed, is full or was removed. The change was not saved.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class DamagedBlob(Exception):
    pass


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def to_json(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_SORT_KEYS).decode()


def digest(data: Any) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def array_key(array: np.ndarray) -> bytes:
    """Arrays are stored by their hash, so the channels of one logger share one copy of their times."""
    return digest(np.ascontiguousarray(array).view(np.uint8).data)


def put_arrays(connection: sqlite3.Connection, arrays: Mapping[bytes, np.ndarray]) -> None:
    for key, array in arrays.items():
        if not connection.execute("SELECT 1 FROM blobs WHERE hash = ?", (key,)).fetchone():
            connection.execute(
                "INSERT INTO blobs VALUES (?, ?)", (key, np.ascontiguousarray(array).view(np.uint8).data)
            )


def get_arrays(connection: sqlite3.Connection, keys: list[bytes], dtype: Any) -> np.ndarray:
    parts = {}
    for key in set(keys):
        row = connection.execute("SELECT data FROM blobs WHERE hash = ?", (key,)).fetchone()
        if not row or digest(row[0]) != key:
            raise DamagedBlob
        parts[key] = np.frombuffer(row[0], dtype)
    return np.concatenate([np.empty(0, dtype), *map(parts.__getitem__, keys)])


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    @classmethod
    def create(cls, path: Path) -> "Database":
        if path.exists():
            raise DamQCError(f"{path}: a file of that name already exists.")
        with (
            staged(path.absolute().parent) as scratch,
            cls(path)._explained(),
            closing(sqlite3.connect(scratch / path.name)) as connection,
        ):
            connection.executescript(
                f"PRAGMA page_size = 8192; PRAGMA application_id = {APPLICATION_ID}; "
                f"PRAGMA user_version = {FORMAT_VERSION};"
                f"BEGIN; {SCHEMA} COMMIT;"
            )
        return cls(path)

    @classmethod
    def open(cls, path: Path) -> "Database":
        """The header is read by hand first, so that SQLite never touches a file that is not ours."""
        try:
            with path.open("rb") as file:
                header = file.read(100)
        except OSError as cause:
            raise DamQCError(f"{path}: the project cannot be opened ({cause.strerror}).") from None
        if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:72]) != APPLICATION_ID:
            raise DamQCError(f"{path}: this is not a DamQC project. It was left as it is.")
        if (version := int.from_bytes(header[60:64])) > FORMAT_VERSION:
            raise DamQCError(f"{path}: a newer DamQC saved this project (format {version}). Update DamQC to open it.")
        database = cls(path)
        with database.reading() as connection:
            pages, size = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
            whole = pages * size <= path.stat().st_size
            if not whole or (
                pages * size < _CHECKED_WHOLE_BELOW
                and connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
            ):
                raise DamagedBlob
        return database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DamagedBlob:
            raise DamQCError(f"{self.path}: {_DAMAGED}") from None
        except sqlite3.DatabaseError as error:
            if cause := _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise DamQCError(f"{self.path}: {cause}") from None
            raise

    def connect(self) -> sqlite3.Connection:
        # No host part, so that a Windows network path works as well.
        address = "file://" + self.path.as_uri().removeprefix("file:").replace("///", "/", 1) + "?mode=rw"
        return sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)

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
