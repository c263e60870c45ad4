"""Reading keys of an adapter's dialect from its file in macros/dialects, as scoring needs no dbt."""

import re
from functools import cache

from dq.config.paths import package_root


def has_freshness_metadata(adapter: str | None) -> bool:
    return "'has_freshness_metadata': false" not in _dialect_text(adapter)


def name_case(adapter: str | None) -> str:
    setting = re.search(r"'name_case': '(\w+)'", _dialect_text(adapter))
    return setting[1] if setting else "kept"


@cache
def _dialect_text(adapter: str | None) -> str:
    paths = (package_root() / "macros/dialects").glob("*.sql")
    return "".join(path.read_text("utf-8") for path in paths if path.stem == adapter)
