"""Writes a file whole or not at all, so that an interruption never leaves half of one."""

import os
import shutil
from pathlib import Path

from dq.model.errors import DqError


def write_atomically(path: Path, content: bytes) -> None:
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must not be replaced.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise DqError(f"Cannot write {path}: {error.strerror}.") from error


def _replace(path: Path, content: bytes) -> None:
    """Write a temporary file and rename it to `path`, which is atomic. The file keeps its permissions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_file = path.with_name(f".dq-{os.getpid()}.tmp")
    try:
        temporary_file.write_bytes(content)
        if path.exists():
            shutil.copymode(path, temporary_file)
        temporary_file.replace(path)
    finally:
        temporary_file.unlink(missing_ok=True)
