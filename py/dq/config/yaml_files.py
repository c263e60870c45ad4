"""Reading the YAML files that users write."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from dq.model.errors import DqError

MAX_BYTES = 1_000_000
# Aliases can repeat parts of a file. Written out, it may have this many values and characters.
MAX_EXPANDED_SIZE = 10_000_000


def read_small_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DqError(f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise DqError(f"{path} is over 1 MB, the limit for a settings file. Check that it is the right file.")
    return content


class YamlError(DqError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}")
        self.line, self.problem = line, problem


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would silently keep the last."""

    def construct_number(self, node: yaml.ScalarNode) -> int | str:
        """PyYAML would read the code 010 as 8, and the time 1:30 as 90."""
        return str(node.value) if re.match(r"[-+]?0.|.*:", node.value) else self.construct_yaml_int(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"the key '{key.value}' is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_number)


def refuse_expansion(root: yaml.Node, path: Path) -> None:
    """Refuse a document that is huge or endless once its aliases are written out."""
    sizes: dict[int, int | None] = {}

    def size_of(node: yaml.Node) -> int:
        if isinstance(node, yaml.ScalarNode):
            return 4 + len(node.value)
        if id(node) not in sizes:
            sizes[id(node)] = None
            is_mapping = isinstance(node, yaml.MappingNode)
            sizes[id(node)] = 4 + sum(
                map(size_of, chain.from_iterable(node.value) if is_mapping else node.value)
            )
        size = sizes[id(node)]
        if size is None or size > MAX_EXPANDED_SIZE:
            problem = "refer to themselves" if size is None else "make it larger than 10 MB"
            raise YamlError(
                path, node.start_mark.line + 1, f"its aliases {problem}. Write it with fewer of them."
            )
        return size

    size_of(root)


def parse_mapping(content: bytes | str, path: Path, *, unique_keys: bool = False) -> dict[Any, Any]:
    try:
        loader = (_Loader if unique_keys else yaml.SafeLoader)(content)
        data = None
        if root := loader.get_single_node():
            refuse_expansion(root, path)
            data = loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "Correct that line; a tab or a no-break space is a common cause."
        raise YamlError(path, line, f"not valid YAML: {error.problem}. {fix}") from error
    except yaml.YAMLError as error:
        raise DqError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise DqError(f"{path} is not valid YAML: {error}. Correct it.") from error
    if data is not None and not isinstance(data, dict):
        raise DqError(f"{path} must hold `key: value` lines at its top level. Correct it, or remove it.")
    return data or {}


def read_mapping(path: Path, *, unique_keys: bool = False) -> dict[Any, Any]:
    return parse_mapping(read_small_file(path), path, unique_keys=unique_keys)
