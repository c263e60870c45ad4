"""A ruleset or template file that collects its problems, so that users see all of them at once."""

from pathlib import Path
from typing import Any, NamedTuple

from dq.config.yaml_files import YamlError, YamlNode, mapping_of, parse_tree, read_small_file
from dq.model.errors import DqError

# The keys and list indexes that lead to a value, such as ("rules", 0, "alias").
Field = tuple[str | int, ...]


class Problem(NamedTuple):
    file: str
    line: int
    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: " + (f"{self.field}: " if self.field else "") + self.message


class SourceFile:
    """A parsed YAML file. Those who read its `values` call `report` for each problem that they find."""

    def __init__(self, path: Path, project: Path, text: str | None = None) -> None:
        """`text` stands in for the file's content, for rules that have not been written yet."""
        self.name = (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()
        self.problems: list[Problem] = []
        # None if the file cannot be read as YAML.
        self.values: dict[Any, Any] | None = None
        self._root: YamlNode | None = None
        try:
            self._root = parse_tree(read_small_file(path) if text is None else text, Path(self.name))
            self.values = mapping_of(self._root, Path(self.name), unique_keys=True)
        except YamlError as error:
            self.problems.append(Problem(self.name, error.line, "", error.problem))
        except DqError as error:
            self.problems.append(Problem(self.name, 1, "", str(error)))

    def report(self, field: Field, message: str) -> None:
        dotted_field = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in field)
        _, line = self._locate(field)
        problem = Problem(self.name, line, dotted_field.removeprefix("."), message)
        if problem not in self.problems:
            self.problems.append(problem)

    def text_at(self, field: Field) -> str:
        """Return a value as it was typed. Parsing would turn `no` into false and 1.10 into 1.1."""
        node, _ = self._locate(field)
        return node.resolved.text if node else ""

    def _locate(self, field: Field) -> tuple[YamlNode | None, int]:
        """Return the field's node and the line of its key. Steps that the file lacks are skipped."""
        if self._root is None:
            return None, 1
        node, line = self._root, self._root.line
        for step in field:
            if isinstance(step, int) and step < len(node.items):
                node = node.items[step]
                line = node.line
            elif isinstance(step, str) and step in node.resolved.pairs:
                key, node = node.resolved.pairs[step]
                line = key.line
        return node, line


def find_yaml_files(folder: Path) -> list[Path]:
    paths = (path for path in folder.rglob("*") if path.suffix.lower() in (".yml", ".yaml"))
    return sorted(path for path in paths if not path.name.startswith("."))
