"""Putting tests and descriptions where dbt looks for them, all or nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import Any

from msgspec import Struct

from dq.config.atomic import write_whole
from dq.config.yaml_files import parse_mapping
from dq.config.yaml_tree import YamlNode
from dq.dbt import Session
from dq.dbt.artifacts import read_documents
from dq.model.documents import DeclaredTest
from dq.model.errors import DqError
from dq.model.identity import digest
from dq.project.workspace import Workspace
from dq.project.writer.editor import Editor, ItemKey, Path
from dq.project.writer.spelling import Inline, dbt_arguments, flow, literal

# PostgreSQL cuts the name of a table of stored failures at 63.
LONGEST_NAME = 60
_TESTS = ("data_tests", "tests")


class NoPlace(DqError):
    """It cannot be written without changing what the user wrote."""


class NewTest(Struct, frozen=True):
    asset: str
    # As the YAML spells it, if it is there.
    column: str | None
    check: str
    name: str
    arguments: dict[str, Any]
    config: dict[str, Any] = {}
    description: str = ""


def short_name(*parts: str) -> str:
    """It depends on its parts alone, so that it is the same on every run."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", "_".join(parts)).strip("_")
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 7]}_{digest(*parts)[:6]}"


class Writer:
    """Nothing reaches a file before `commit`."""

    def __init__(self, session: Session, workspace: Workspace) -> None:
        self._session, self._workspace = session, workspace
        self._nests = session.nests_arguments
        self._editors: dict[str, Editor] = {}
        self._new: list[NewTest] = []
        self._gone: set[str] = set()
        self._by_name: dict[str, dict[str, list[YamlNode]]] = {}

    def _editor(self, file: str) -> Editor:
        if file not in self._editors:
            path = self._workspace.folder / file
            content = path.read_bytes() if path.exists() else b""
            parse_mapping(content, path)
            self._editors[file] = Editor(content.decode())
        return self._editors[file]

    def _home(self, asset_id: str) -> tuple[Editor, Path]:
        asset, document = self._workspace.run.assets[asset_id], self._workspace.documents.assets[asset_id]
        if not self._workspace.is_own(asset_id):
            raise NoPlace(f"it belongs to the package {document.package}")
        editor = self._editor(asset.yaml_file or FilePath(asset.file).with_suffix(".yml").as_posix())
        path: Path = [f"{asset.kind}s", ItemKey(asset.name)]
        if document.source:
            path = ["sources", ItemKey(document.source), "tables", ItemKey(asset.name)]
        if asset.yaml_file and not editor.find(path):
            raise NoPlace(f"{asset.yaml_file} does not give its name as plain text")
        return editor, path

    def _column_path(self, asset: str, column: str) -> Path | None:
        editor, home = self._home(asset)
        document = self._workspace.documents.assets[asset]
        path = [*home, "columns", ItemKey(column)]
        if editor.find(path):
            return path
        # The list of columns defines the table under a contract, and for an external table.
        is_fixed = document.has_contract or editor.find([*home, "external"])
        return (
            None
            if is_fixed or (document.column(column).name == column and column.lower() in document.columns)
            else path
        )

    def _places(self, test: NewTest) -> Iterator[tuple[Path, bool]]:
        """Where it could go, best first, and whether that is under its column."""
        editor, home = self._home(test.asset)
        version = self._workspace.documents.assets[test.asset].version
        if version is not None:
            own = [*home, "versions", ItemKey(version, "v")]
            if test.column and editor.find([*own, "columns", ItemKey(test.column)]):
                yield [*own, "columns", ItemKey(test.column)], True
            # A version's own list takes the place of the model's.
            if editor.find(own) and (self._has_tests(editor, own) or not self._has_tests(editor, home)):
                yield own, False
            return
        if test.column and (path := self._column_path(test.asset, test.column)):
            yield path, True
        yield home, False

    @staticmethod
    def _has_tests(editor: Editor, path: Path) -> bool:
        return any((found := editor.find([*path, key])) and not found.is_null for key in _TESTS)

    def _item(self, test: NewTest, under_column: bool) -> dict[str, Any]:
        column = {"column_name": test.column} if test.column and not under_column else {}
        arguments = Inline(dbt_arguments(column | test.arguments))
        body = {
            "name": test.name,
            "description": literal(test.description),
            **({"arguments": arguments} if self._nests else arguments),
            "config": Inline(test.config),
        }
        body = {key: value for key, value in body.items() if value not in ("", {})}
        is_versioned = self._workspace.documents.assets[test.asset].version is not None
        is_rendered_twice = is_versioned and self._session.renders_versions_twice
        return {f"dq.{test.check}": _unrendered(body) if is_rendered_twice else body}

    def add(self, test: NewTest) -> None:
        editor, _ = self._home(test.asset)
        usual = "tests" if editor.keys & set(_TESTS) == {"tests"} else "data_tests"
        places = []
        for path, under_column in self._places(test):
            key = next((each for each in _TESTS if editor.find([*path, each])), usual)
            if (cost := editor.cost([*path, key])) is not None:
                places.append((cost, [*path, key], under_column))
        if not places:
            raise NoPlace(
                "its tests are shared with another table or version; give it a `data_tests` list of its own"
            )
        _, path, under_column = min(places, key=lambda each: each[0])
        editor.append(path, self._item(test, under_column))
        self._new.append(test)

    def _find(self, test: DeclaredTest) -> YamlNode:
        editor = self._editor(test.file)
        if test.file not in self._by_name:
            index = self._by_name[test.file] = {}
            for holder in editor.root.walk():
                for item in (
                    each for key in _TESTS if key in holder.pairs for each in holder.pairs[key][1].children
                ):
                    body = item if "test_name" in item.pairs else item.children[1] if item.pairs else item
                    index.setdefault(body.text_of("name") or "", []).append(item)
        found = self._by_name[test.file].get(test.name, [])
        if len(found) != 1:
            raise NoPlace(
                f"{test.file} has the test {test.name} {len(found)} times, not once. Correct that by hand."
            )
        return found[0]

    def differences(self, old: DeclaredTest | None, new: NewTest) -> dict[str, tuple[Any, Any]]:
        """By field: what the file has, and what it should have."""
        before = {}
        if old:
            column = str(old.arguments.get("column_name") or "").strip('"`') or None
            before = _fields(self._editor(old.file).value_of(self._find(old)) or {}, column)
        after = _fields(self._item(new, True), new.column)
        return {
            key: (before.get(key), after.get(key))
            for key in before | after
            if flow(before.get(key)) != flow(after.get(key))
        }

    def update(self, old: DeclaredTest, new: NewTest) -> None:
        editor, item = self._editor(old.file), self._find(old)
        if "column" in self.differences(old, new):
            self.remove(old)
            self.add(new)
            return
        names_column = any("column_name" in each.pairs for each in item.walk())
        editor.replace(item, self._item(new, not names_column))
        self._gone.add(old.id)
        self._new.append(new)

    def remove(self, test: DeclaredTest) -> None:
        self._editor(test.file).remove(self._find(test))
        self._gone.add(test.id)

    def describe(self, asset: str, column: str | None, key: str, text: str) -> None:
        """Sets the description of an asset or its column, or a key of its meta."""
        editor, home = self._home(asset)
        path = self._column_path(asset, column) if column else home
        if path and key != "description":
            path = [*path, "meta"] if editor.find([*path, "meta"]) else [*path, "config", "meta"]
        if path is None or editor.cost(path) is None or not self._workspace.documents.assets[asset].is_latest:
            raise NoPlace(
                "its entry is shared with another table or version, or a contract fixes the columns"
            )
        # dbt gives a description after Jinja, which can leave nothing of it.
        if (written := editor.find([*path, key])) and not written.is_null and written.resolved.text.strip():
            raise NoPlace("the YAML has its own")
        editor.put(path, key, literal(text))

    def commit(self) -> list[str]:
        """Returns the files that changed."""
        texts = {
            file: text for file, editor in self._editors.items() if (text := editor.text()) != editor.original
        }
        before: dict[FilePath, bytes | None] = {}
        try:
            for file, text in texts.items():
                path = self._workspace.folder / file
                old = path.read_bytes() if path.exists() else None
                if (old or b"").decode() != self._editors[file].original:
                    raise DqError(f"{file} changed while dq ran.")
                before[path] = old
                write_whole(path, text.encode())
            if texts:
                self._session.parse()
                self._verify()
        except BaseException as error:
            for path, old in before.items():
                if old is None:
                    path.unlink(missing_ok=True)
                elif path.read_bytes() != old:
                    write_whole(path, old)
            if isinstance(error, DqError):
                raise DqError(f"Nothing was written: every file is as it was. {error}") from error
            raise
        return sorted(texts)

    def _verify(self) -> None:
        """dbt must see the tests that it saw before, and each new one once, on its asset."""
        kept = [each for each in self._workspace.documents.tests if each.id not in self._gone]
        expected = Counter((each.name, each.asset) for each in kept)
        expected.update((each.name, each.asset) for each in self._new)
        found = Counter((each.name, each.asset) for each in read_documents(self._session.artifacts).tests)
        if lost := expected - found:
            raise DqError(f"dbt would not have seen the test {next(iter(lost))[0]}.")
        if stray := found - expected:
            raise DqError("dbt would have put the test {} on {} too.".format(*next(iter(stray))))


def _unrendered(value: Any) -> Any:
    if isinstance(value, dict):
        return type(value)((key, _unrendered(each)) for key, each in value.items())
    if isinstance(value, list):
        return [_unrendered(each) for each in value]
    return literal(value) if isinstance(value, str) and "{" in value else value


def _fields(item: dict[str, Any], column: str | None) -> dict[str, Any]:
    test, body = (item["test_name"], item) if "test_name" in item else next(iter(item.items()), (None, {}))
    found = {"check": test, "column": column}

    def add(part: dict[str, Any], prefix: str) -> None:
        for key, value in part.items():
            if key in ("arguments", "config", "meta") and isinstance(value, dict):
                add(value, "meta." if key == "meta" else "")
            elif key not in ("name", "test_name", "column_name"):
                found[f"{prefix}{key}"] = value

    add(body, "")
    return found
