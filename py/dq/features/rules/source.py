"""A YAML file of the user's that collects its problems, each with its line and field."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from dq.config.yaml_files import YamlError, parse_mapping, read_small_file
from dq.config.yaml_tree import parse_tree
from dq.model.errors import DqError, nearest
from dq.model.words import shorten

T = TypeVar("T")
Field = tuple[str | int, ...]


class Problem(NamedTuple):
    file: str
    line: int
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: " + (f"{self.field}: " if self.field else "") + self.message


class Source:
    def __init__(self, path: Path, project: Path) -> None:
        self.name = (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()
        self.problems: list[Problem] = []
        self.data: dict[Any, Any] | None = None
        self._root = None
        try:
            content = read_small_file(path)
            self.data = parse_mapping(content, Path(self.name), unique_keys=True)
            self._root = parse_tree(content)
        except DqError as error:
            line, message = (error.line, error.problem) if isinstance(error, YamlError) else (1, str(error))
            self.problems.append(Problem(self.name, line, "", message))

    def report(self, field: Field, message: str) -> None:
        path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in field)
        problem = Problem(self.name, self._root.nearest(field)[1] if self._root else 1, path[1:], message)
        if problem not in self.problems:
            self.problems.append(problem)

    def text_at(self, field: Field) -> str:
        """As it was typed: YAML reads `no` as false, and 010 as 8."""
        return self._root.nearest(field)[0].text if self._root else ""

    def mapping(self, field: Field, value: object, keys: Sequence[str] | None = None) -> dict[str, Any]:
        """Less the keys that are unknown, or were left empty."""
        if not isinstance(value, dict):
            if value is not None:
                self.report(field, f"is {shorten(repr(value), 40)}. Give `key: value` lines.")
            return {}
        for key in value.keys() - keys if keys else ():
            guess = nearest(str(key).lower(), keys or (), cutoff=0.5)
            hint = f"Did you mean '{guess}'?" if guess else f"The keys are {', '.join(keys or ())}."
            self.report((*field, str(key)), f"is not a key here. {hint}")
        return {
            str(key): each for key, each in value.items() if each is not None and (not keys or key in keys)
        }

    def choice(self, field: Field, value: object, choices: Sequence[str]) -> str | None:
        """In any case, and with - or a space for _."""
        word = as_word(value)
        if word in choices:
            return word
        guess = nearest(word[:80], choices, cutoff=0.6) if value is not None else None
        hint = f"Did you mean '{guess}'?" if guess else f"Give one of: {', '.join(choices)}."
        self.report(field, f"is {'missing' if value is None else shorten(repr(value), 40)}. {hint}")
        return None

    def read(self, field: Field, reader: Callable[[object, str], T], value: object) -> T | None:
        try:
            return reader(value, "")
        except DqError as error:
            self.report(field, str(error).strip())
            return None


def as_word(value: object) -> str:
    return str(value).strip().lower().replace("-", "_").replace(" ", "_")


def yaml_files(folder: Path) -> list[Path]:
    found = (each for each in folder.rglob("*") if each.suffix.lower() in (".yml", ".yaml"))
    return sorted(each for each in found if not each.name.startswith("."))
