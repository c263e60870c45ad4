"""Reads a baseline: a scorecard that `dq score --format json` saved."""

import json
from pathlib import Path

import msgspec

from dq.model.errors import DqError
from dq.scoring.gate.baseline import HOW_TO_SAVE, Baseline

MAX_BASELINE_BYTES = 1_000_000_000


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise DqError(f"The baseline {path} does not exist. {HOW_TO_SAVE}")
    if path.stat().st_size > MAX_BASELINE_BYTES:
        raise DqError(f"The baseline {path} is over the limit of 1 GB. {HOW_TO_SAVE}")

    try:
        # Unlike msgspec, json accepts the byte order marks and UTF-16 that a Windows shell writes.
        content = json.loads(path.read_bytes())
        version = content.get("format") if isinstance(content, dict) else None
        if isinstance(version, int) and version > 1:
            raise DqError(f"The baseline {path} has format {version}, and this dq reads 1. Upgrade dq.")
        return msgspec.convert(content, Baseline)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise DqError(f"The baseline {path} is not a JSON scorecard ({error}). {HOW_TO_SAVE}") from error
