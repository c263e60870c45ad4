"""Loading an artifact from its file, and telling users what to do about one that cannot be used."""

import re
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import msgspec

from dq.dbt.artifacts.shapes import (
    Artifact,
    CompiledNodes,
    ConfiguredNodes,
    Manifest,
    ManifestDetails,
    RunResults,
    SemanticLayer,
    SourcesArtifact,
)
from dq.model.errors import DqError

MAX_BYTES = 1_000_000_000

ArtifactT = TypeVar("ArtifactT", bound=Artifact)


class ArtifactKind(NamedTuple, Generic[ArtifactT]):
    """An artifact's file, and the type to decode it into."""

    file_name: str
    shape: type[ArtifactT]
    # The name in the URL of dbt's JSON schema, and the version of that schema that dbt 1.5 writes.
    schema_name: str
    oldest_version: int
    # The commands that write the file, worded for a message.
    written_by: str


MANIFEST = ArtifactKind("manifest.json", Manifest, "manifest", 9, "`dbt test` or `dbt build`")
# These decode other parts of manifest.json. MANIFEST[2:] is every field after `shape`.
MANIFEST_DETAILS = ArtifactKind(MANIFEST.file_name, ManifestDetails, *MANIFEST[2:])
COMPILED_NODES = ArtifactKind(MANIFEST.file_name, CompiledNodes, *MANIFEST[2:])
CONFIGURED_NODES = ArtifactKind(MANIFEST.file_name, ConfiguredNodes, *MANIFEST[2:])
SEMANTIC_LAYER = ArtifactKind(MANIFEST.file_name, SemanticLayer, *MANIFEST[2:])
RUN_RESULTS = ArtifactKind("run_results.json", RunResults, "run-results", 4, "`dbt test` or `dbt build`")
SOURCES = ArtifactKind("sources.json", SourcesArtifact, "sources", 3, "`dbt source freshness`")


def refuse_oversized(artifacts_dir: Path) -> None:
    for kind in (MANIFEST, RUN_RESULTS, SOURCES):
        path = artifacts_dir / kind.file_name
        if path.is_file() and (size := path.stat().st_size) > MAX_BYTES:
            raise DqError(
                f"{path} has {size:,} bytes, over the limit of 1 GB. "
                "Check that it is the right file, or split the project."
            )


def load(artifacts_dir: Path, kind: ArtifactKind[ArtifactT]) -> ArtifactT:
    path = artifacts_dir / kind.file_name
    if not path.is_file():
        raise DqError(
            f"There is no {kind.file_name} in {artifacts_dir}. Run {kind.written_by} first, "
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
            # If the file is another artifact or is too old, saying so helps more than the decoder's error.
            _require_supported_schema(path, kind, _decode(content, Artifact))
            raise
    except msgspec.ValidationError as error:
        raise DqError(
            f"{path} is not a {kind.file_name} as dbt writes it ({error}). Run {kind.written_by} again."
        ) from error
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise DqError(
            f"{path} is {'cut short or is not valid JSON' if content else 'empty'}. "
            f"Let dbt finish, or run {kind.written_by} again."
        ) from error
    _require_supported_schema(path, kind, artifact)
    return artifact


def _decode(content: bytes, shape: type[ArtifactT]) -> ArtifactT:
    try:
        return msgspec.json.decode(content, type=shape)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError as error:
        if "truncated" in str(error):
            raise
    # The file is complete, but msgspec finds it malformed. dbt writes a `.inf` or `.nan` from users' YAML as
    # Infinity or NaN, which only the slower json module accepts.
    import json

    return msgspec.convert(json.loads(content), shape)


def _require_supported_schema(path: Path, kind: ArtifactKind[ArtifactT], artifact: Artifact) -> None:
    metadata = artifact.metadata
    # The URL ends like "manifest/v12.json". Only its end is searched, so that a huge value cannot be slow.
    match = re.search(r"([\w-]+)/v(\d{1,6})\b", metadata.dbt_schema_version[-200:])
    if not match:
        raise DqError(f"{path} names no dbt schema, so it is not dbt's. Run {kind.written_by} again.")
    schema_name, version = match.groups()
    if schema_name != kind.schema_name:
        raise DqError(
            f"{path} holds dbt's {schema_name} artifact, not its {kind.schema_name}: the files may be "
            f"swapped. Put each under its own name, or run {kind.written_by} again."
        )
    if int(version) < kind.oldest_version:
        raise DqError(
            f"{path} is too old: dbt {metadata.dbt_version} wrote it ({kind.schema_name} v{version}), "
            f"and dq reads dbt 1.5 and later. Upgrade dbt, and run {kind.written_by} again."
        )
