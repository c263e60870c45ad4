"""Loading an artifact, and saying what to do about one that cannot be used."""

import re
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from dq.dbt.artifacts.shapes import Artifact, Manifest, ManifestDetails, RunResults, SemanticLayer, Sources
from dq.model.errors import DqError

MAX_BYTES = 1_000_000_000

A = TypeVar("A", bound=Artifact)


class Kind(NamedTuple, Generic[A]):
    file: str
    shape: type[A]
    schema: str
    # The schema version that dbt 1.5 writes.
    oldest: int
    command: str


MANIFEST = Kind("manifest.json", Manifest, "manifest", 9, "`dbt test` or `dbt build`")
DETAILS = Kind(MANIFEST.file, ManifestDetails, *MANIFEST[2:])
SEMANTICS = Kind(MANIFEST.file, SemanticLayer, *MANIFEST[2:])
RUN_RESULTS = Kind("run_results.json", RunResults, "run-results", 4, "`dbt test` or `dbt build`")
SOURCES = Kind("sources.json", Sources, "sources", 3, "`dbt source freshness`")


def refuse_oversized(target: Path) -> None:
    for path in (target / MANIFEST.file, target / RUN_RESULTS.file, target / SOURCES.file):
        if path.is_file() and (size := path.stat().st_size) > MAX_BYTES:
            raise DqError(
                f"{path} has {size:,} bytes, over the limit of 1 GB. "
                "Check that it is the right file, or split the project."
            )


def load(target: Path, kind: Kind[A]) -> A:
    path = target / kind.file
    if not path.is_file():
        raise DqError(
            f"There is no {kind.file} in {target}. Run {kind.command} first, "
            "or give --target-path if dbt writes elsewhere."
        )
    try:
        content = path.read_bytes()
    except OSError as error:
        raise DqError(f"Cannot read {path}: {error.strerror}.") from error

    try:
        try:
            artifact = _decode(content, kind.shape)
        except msgspec.ValidationError:
            # Another kind of file, or an old one, explains a wrong shape better than the shape does.
            _require_version(path, kind, _decode(content, Artifact))
            raise
    except msgspec.ValidationError as error:
        raise DqError(
            f"{path} is not a {kind.file} as dbt writes it ({error}). Run {kind.command} again."
        ) from error
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise DqError(
            f"{path} is {'cut short or is not valid JSON' if content else 'empty'}. "
            f"Let dbt finish, or run {kind.command} again."
        ) from error
    _require_version(path, kind, artifact)
    return artifact


def _decode(content: bytes, shape: type[A]) -> A:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError as error:
        if "truncated" in str(error):
            raise
    # dbt writes a `.inf` or `.nan` from users' YAML as a bare word, which only Python's reader takes.
    import json

    return msgspec.convert(json.loads(content), shape)


def _require_version(path: Path, kind: Kind[A], artifact: Artifact) -> None:
    metadata = artifact.metadata
    found = re.search(r"([\w-]+)/v(\d{1,6})\b", metadata.dbt_schema_version[-200:])
    if not found:
        raise DqError(f"{path} names no dbt schema, so it is not dbt's. Run {kind.command} again.")
    if found[1] != kind.schema:
        raise DqError(
            f"{path} holds dbt's {found[1]} artifact, not its {kind.schema}: the files may be swapped. "
            f"Put each under its own name, or run {kind.command} again."
        )
    if int(found[2]) < kind.oldest:
        raise DqError(
            f"{path} is too old: dbt {metadata.dbt_version} wrote it ({kind.schema} v{found[2]}), and dq "
            f"reads dbt 1.5 and later. Upgrade dbt, and run {kind.command} again."
        )
