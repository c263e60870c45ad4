"""Less work for dbt in this process, with the same results."""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import MISSING
from inspect import getattr_static
from pathlib import Path
from pkgutil import resolve_name
from traceback import walk_stack
from typing import Any


@contextmanager
def replaced(path: str, value: object) -> Iterator[None]:
    name, _, attribute = path.rpartition(".")
    owner = resolve_name(name)
    usual = getattr_static(owner, attribute)
    setattr(owner, attribute, value)
    try:
        yield
    finally:
        setattr(owner, attribute, usual)


@contextmanager
def starting_quickly() -> Iterator[None]:
    """Enter it before dbt is imported. It touches none of dbt's internals."""
    usual = gc.get_threshold()
    # Importing dbt and loading a project make many objects and little garbage.
    gc.set_threshold(1_000_000, 10, 10)
    try:
        # dbt asks this for its own classes, but not for the hundreds that its libraries make and never use.
        with replaced("mashumaro.config.BaseConfig.lazy_compilation", True):
            yield
    finally:
        gc.freeze()
        gc.set_threshold(*usual)


def _calling_module(flag: object) -> str:
    """dbt's own resolves the path of every loaded module."""
    names = (frame.f_globals["__name__"] for frame, _ in walk_stack(None))
    return str(next(each for each in names if each not in (__name__, type(flag).__module__)))


def _write_json(path: str, content: dict[str, Any]) -> None:
    """dbt's own uses Python's slow encoder. The quick one needs the memory of its text, so it gets parts."""
    from dbt_common.utils.encoding import JSONEncoder

    encode = JSONEncoder().encode

    def parts(value: object, depth: int) -> Iterator[str]:
        if not (depth and value and isinstance(value, dict | list)):
            yield encode(value)
        elif isinstance(value, dict):
            for index, (key, each) in enumerate(value.items()):
                yield f"{', ' if index else '{'}{encode(str(key))}: "
                yield from parts(each, depth - 1)
            yield "}"
        else:
            for index, each in enumerate(value):
                yield (", " if index else "[") + encode(each)
            yield "]"

    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(parts(content, 2))


SHORTCUTS: dict[str, object] = {
    # After parsing. task.py writes this manifest where it is needed.
    "dbt.parser.manifest.write_manifest": lambda *_: None,
    "dbt.artifacts.schemas.base.write_json": _write_json,
    "dbt.artifacts.schemas.run.v5.run.write_json": _write_json,
    # dbt's schemas only validate, which reads no default. Each would cost a class and its code.
    "mashumaro.jsonschema.schema._default": lambda *_: MISSING,
    "dbt_common.behavior_flags.BehaviorFlagRendered._default_source": _calling_module,
}


@contextmanager
def running_quickly() -> Iterator[None]:
    """dbt's libraries have versions of their own, so a shortcut whose place is gone is left out."""
    with ExitStack() as stack:
        for path, value in SHORTCUTS.items():
            with suppress(AttributeError, ImportError):
                stack.enter_context(replaced(path, value))
        yield
