"""Arrays and documents, stored by their hash. The channels of a logger so share one copy of their times,
and whatever is read is checked."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence
from sqlite3 import Connection, DatabaseError
from typing import Any

import numpy as np
import orjson


class Damaged(Exception):
    """The file does not hold what it says that it does."""


class DamagedSource(Exception):
    """Said of the file that blobs are copied from, and not of the one that is being written."""


def _as_a_list(value: Any) -> list[Any]:
    """orjson takes a tuple, and not a named one."""
    if not isinstance(value, tuple):
        raise TypeError
    return list(value)


def to_json(value: Any) -> bytes:
    return orjson.dumps(
        value, _as_a_list, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS
    )


def _bytes_of(data: bytes | np.ndarray) -> Any:
    return data if isinstance(data, bytes) else np.ascontiguousarray(data).view(np.uint8).data


def key_of(data: bytes | np.ndarray) -> str:
    return hashlib.sha256(_bytes_of(data)).hexdigest()[:32]


class Blobs:
    def __init__(self, table: str) -> None:
        self.table = table

    def _has(self, connection: Connection, key: str) -> bool:
        return bool(connection.execute(f"SELECT 1 FROM {self.table} WHERE hash = ?", (bytes.fromhex(key),)).fetchone())

    def put(self, connection: Connection, data: bytes | np.ndarray, key: str = "") -> str:
        """Hashing takes a while, so the caller may have worked out the `key` before it took the lock."""
        key = key or key_of(data)
        if not self._has(connection, key):
            connection.execute(f"INSERT INTO {self.table} VALUES (?, ?)", (bytes.fromhex(key), _bytes_of(data)))
        return key

    def get(self, connection: Connection, key: str) -> bytes:
        row = connection.execute(f"SELECT data FROM {self.table} WHERE hash = ?", (bytes.fromhex(key),)).fetchone()
        if not row or not isinstance(row[0], bytes) or key_of(row[0]) != key:
            raise Damaged
        return row[0]

    def document(self, connection: Connection, key: str) -> Any:
        return orjson.loads(self.get(connection, key))

    def array(self, connection: Connection, keys: Sequence[str], dtype: Any) -> np.ndarray:
        """These arrays, end to end."""
        parts = {key: np.frombuffer(self.get(connection, key), dtype) for key in set(keys)}
        return np.concatenate([np.empty(0, dtype), *map(parts.__getitem__, keys)])

    def keys(self, connection: Connection) -> list[str]:
        return [key.hex() for (key,) in connection.execute(f"SELECT hash FROM {self.table} ORDER BY hash")]

    def copy(
        self, source: Connection, target: Connection, keys: Iterable[str], check: Callable[[], None] = lambda: None
    ) -> None:
        """Those that the target lacks."""
        for key in keys:
            if not self._has(target, key):
                check()
                try:
                    data = self.get(source, key)
                except (Damaged, DatabaseError) as error:
                    raise DamagedSource from error
                self.put(target, data, key)

    def keep_only(self, connection: Connection, keys: Collection[str]) -> None:
        wanted = set(map(bytes.fromhex, keys))
        spent = [row for row in connection.execute(f"SELECT hash FROM {self.table}") if row[0] not in wanted]
        connection.executemany(f"DELETE FROM {self.table} WHERE hash = ?", spent)


KEPT_BLOBS = Blobs("kept")  # what the journal refers to; nothing is ever taken out
LATEST_BLOBS = Blobs("latest")  # each sensor's latest result, and its events with all their history
