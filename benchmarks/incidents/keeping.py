"""Where the inputs of the benchmarks of incidents are kept."""

import os
from pathlib import Path


def kept_folder(temporary_folder: Path) -> Path:
    """Return the folder that DQ_KEEP names, or else one inside the temporary folder."""
    return Path(os.environ.get("DQ_KEEP") or temporary_folder / "kept").resolve()
