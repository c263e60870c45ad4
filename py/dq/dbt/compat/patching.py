"""Replaces a name inside dbt for as long as a command runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getattr_static
from pkgutil import resolve_name


@contextmanager
def patched_attribute(path: str, replacement: object) -> Iterator[None]:
    """Replace the attribute at a dotted path until the block ends."""
    owner_path, _, attribute = path.rpartition(".")
    owner = resolve_name(owner_path)
    original = getattr_static(owner, attribute)
    setattr(owner, attribute, replacement)
    try:
        yield
    finally:
        setattr(owner, attribute, original)
