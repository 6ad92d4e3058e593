"""Writing files so that a failure leaves the old ones as they were."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from damqc_desktop.model.errors import DamQCError


def explain(error: OSError, path: Path) -> DamQCError:
    if error.errno in (errno.ENOSPC, errno.EFBIG):
        return DamQCError(f"{path}: the disk is full. Free some space and try again; nothing was changed.")
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return DamQCError(
            f"{path}: it is open in another program, or read-only. Close it there, or choose another folder."
        )
    return DamQCError(f"{path}: it cannot be written ({error.strerror}).")


@contextmanager
def staged(folder: Path, keep_safe: Iterable[Path] = ()) -> Iterator[Path]:
    """Gives a scratch folder. If all goes well its files replace those in `folder`, all or none."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # On Windows, files from tempfile.mkdtemp would be closed to colleagues, and it hangs in a read-only folder.
        (scratch := folder / f".damqc-{secrets.token_hex(4)}.part").mkdir()
    except OSError as error:
        raise explain(error, folder) from None
    target = folder
    try:
        yield scratch
        files = sorted(scratch.iterdir())
        inputs = [path for path in keep_safe if path.exists()]
        for target in (folder / file.name for file in files):
            if target.is_dir() or (target.exists() and any(target.samefile(path) for path in inputs)):
                raise DamQCError(
                    f"{target}: that is an input or a folder, and is never overwritten. Choose another folder."
                )
        moves = []
        try:
            for file in files:
                target = folder / file.name
                for move in [(target, file.with_name(file.name + ".old"))] * target.exists() + [(file, target)]:
                    os.replace(*move)  # noqa: PTH105
                    moves.append(move)
        except OSError:
            for old, new in reversed(moves):
                new.replace(old)
            raise
    except OSError as error:
        raise explain(error, target) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
