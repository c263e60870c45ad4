"""Writes tests and descriptions into the schema files where dbt looks for them, all or nothing.

An asset is a model, seed, snapshot or source. An entry is the YAML mapping that describes it or its column.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from dq.config.atomic import write_atomically
from dq.config.yaml_files import YamlNode
from dq.dbt.artifacts import read_documents
from dq.dbt.compat.session import Session
from dq.model.documents import DeclaredTest
from dq.model.errors import DqError
from dq.model.identity import digest
from dq.model.records import RULE_META_KEY
from dq.project.workspace import Workspace
from dq.project.writer.editor import Editor, ItemKey, YamlPath
from dq.project.writer.spelling import InlineMap, dbt_arguments, escape_jinja_again, flow, literal

# dbt names a table of stored failures after its test, and PostgreSQL cuts a name at 63 characters.
MAX_NAME_LENGTH = 60
_TEST_KEYS = ("data_tests", "tests")
# The comment on an entry that was created only to hold the tests of rules. It goes with the last of them.
_RULES_MARK = "added by dq rules"


class UnsafeEditError(DqError):
    """A test or a description cannot be written without changing what the user wrote."""


class NewTest(Struct, frozen=True):
    """A test to declare, which calls one of dq's generic tests."""

    # The asset's id.
    asset: str
    # Spelt as in the schema file, if that lists the column.
    column: str | None
    # The generic test, without "dq.".
    check: str
    name: str
    arguments: dict[str, Any]
    config: dict[str, Any] = {}
    description: str = ""


def short_name(*parts: str) -> str:
    """Join the parts into a test's name. It depends on them alone, so it is the same on every run."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", "_".join(parts)).strip("_")
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 7]}_{digest(*parts)[:6]}"


class Writer:
    """Queues edits to a project's schema files. Nothing reaches a file before `commit`."""

    def __init__(self, session: Session, workspace: Workspace) -> None:
        self._session = session
        self._workspace = workspace
        self._nests_arguments = session.nests_arguments
        self._editors: dict[str, Editor] = {}
        self._added_tests: list[NewTest] = []
        self._removed_test_ids: set[str] = set()
        # By file, then by the test's name.
        self._test_nodes: dict[str, dict[str, list[YamlNode]]] = {}

    def add(self, test: NewTest) -> None:
        """Queue the test, under its column if that disturbs the file no more than under its asset."""
        editor, _ = self._locate_asset(test.asset)
        uses_only_old_key = "tests" in editor.keys_in_use and "data_tests" not in editor.keys_in_use
        default_key = "tests" if uses_only_old_key else "data_tests"
        mark = _RULES_MARK if RULE_META_KEY in test.config.get("meta", {}) else ""
        placements = []
        for parent, is_under_column in self._possible_parents(test):
            key = next((key for key in _TEST_KEYS if editor.find([*parent, key])), default_key)
            if (cost := editor.cost([*parent, key])) is not None:
                # An entry inside brackets cannot have the mark, and so would stay for ever.
                cost += bool(mark and cost and not editor.find(parent))
                placements.append((cost, [*parent, key], is_under_column))
        if not placements:
            raise UnsafeEditError(
                "its tests are shared with another table or version; give it a `data_tests` list of its own"
            )
        _, path, is_under_column = min(placements, key=lambda placement: placement[0])
        editor.append(path, self._declaration(test, is_under_column=is_under_column), mark)
        self._added_tests.append(test)

    def differences(self, old: DeclaredTest | None, new: NewTest) -> dict[str, tuple[Any, Any]]:
        """Return each field that differs, with the value that the file has and the one it should have."""
        before = {}
        if old:
            column = str(old.arguments.get("column_name") or "").strip('"`') or None
            before = _flatten_test(self._editor(old.file).value_of(self._find_test(old)), column)
        after = _flatten_test(self._declaration(new, is_under_column=True), new.column)
        return {
            key: (before.get(key), after.get(key))
            for key in before | after
            if flow(before.get(key)) != flow(after.get(key))
        }

    def update(self, old: DeclaredTest, new: NewTest) -> None:
        """Rewrite a test where it stands, or move it if its column changed."""
        if "column" in self.differences(old, new):
            self.remove(old)
            self.add(new)
            return
        test_node = self._find_test(old)
        names_its_column = any("column_name" in node.pairs for node in test_node.walk())
        self._editor(old.file).replace(
            test_node, self._declaration(new, is_under_column=not names_its_column)
        )
        self._removed_test_ids.add(old.id)
        self._added_tests.append(new)

    def remove(self, test: DeclaredTest) -> None:
        self._editor(test.file).remove(self._find_test(test))
        self._removed_test_ids.add(test.id)

    def describe(self, asset: str, column: str | None, key: str, text: str) -> None:
        """Set the description of an asset or its column. Any other `key` is set in its meta."""
        editor, asset_path = self._locate_asset(asset)
        path = self._column_path(asset, column) if column else asset_path
        if path and key != "description":
            path = [*path, "meta"] if editor.find([*path, "meta"]) else [*path, "config", "meta"]
        if path is None or editor.cost(path) is None or not self._workspace.documents.assets[asset].is_latest:
            raise UnsafeEditError(
                "its entry is shared with another table or version, or a contract fixes the columns"
            )
        # Look in the file, because a description whose Jinja renders to nothing is empty in the manifest.
        old_value = editor.find([*path, key])
        if old_value and not old_value.is_null and old_value.resolved.text.strip():
            raise UnsafeEditError("the YAML has its own")
        editor.put(path, key, literal(text))

    def commit(self) -> list[str]:
        """Write the edits and return the changed files. If dbt does not accept them, restore every file."""
        if self._removed_test_ids:
            for editor in self._editors.values():
                editor.remove_emptied(_RULES_MARK)
        edited_texts = {
            file: text for file, editor in self._editors.items() if (text := editor.text()) != editor.original
        }
        # None stands for a file that did not exist.
        backups: dict[Path, bytes | None] = {}
        try:
            for file, text in edited_texts.items():
                path = self._workspace.folder / file
                content = path.read_bytes() if path.exists() else None
                if (content or b"") != self._editors[file].original.encode():
                    raise DqError(f"{file} changed while dq ran.")
                backups[path] = content
                if text.strip():
                    write_atomically(path, text.encode())
                else:
                    path.unlink()
            if edited_texts:
                self._session.parse()
                self._verify_tests()
        except BaseException as error:
            for path, content in backups.items():
                if content is None:
                    path.unlink(missing_ok=True)
                elif not path.exists() or path.read_bytes() != content:
                    write_atomically(path, content)
            if isinstance(error, DqError):
                raise DqError(f"Nothing was written: every file is as it was. {error}") from error
            raise
        return sorted(edited_texts)

    def _verify_tests(self) -> None:
        """Check that dbt sees the tests that it saw before, and each new one once, on its asset."""
        old_tests = [
            test for test in self._workspace.documents.tests if test.id not in self._removed_test_ids
        ]
        expected = Counter((test.name, test.asset) for test in old_tests)
        expected.update((test.name, test.asset) for test in self._added_tests)
        parsed = Counter((test.name, test.asset) for test in read_documents(self._session.artifacts).tests)
        if missing := expected - parsed:
            name, _ = next(iter(missing))
            raise DqError(f"dbt would not have seen the test {name}.")
        if unexpected := parsed - expected:
            name, asset = next(iter(unexpected))
            raise DqError(f"dbt would have put the test {name} on {asset} too.")

    def _editor(self, file: str) -> Editor:
        if file not in self._editors:
            self._editors[file] = Editor.open(self._workspace.folder / file)
        return self._editors[file]

    def _locate_asset(self, asset_id: str) -> tuple[Editor, YamlPath]:
        """Return the editor of the asset's schema file, which may be a new file, and the asset's path."""
        asset, document = self._workspace.run.assets[asset_id], self._workspace.documents.assets[asset_id]
        if not self._workspace.is_in_root_project(asset_id):
            raise UnsafeEditError(f"it belongs to the package {document.package}")
        editor = self._editor(asset.yaml_file or Path(asset.file).with_suffix(".yml").as_posix())
        path: YamlPath = [f"{asset.kind}s", ItemKey(asset.name)]
        if document.source:
            path = ["sources", ItemKey(document.source), "tables", ItemKey(asset.name)]
        if asset.yaml_file and not editor.find(path):
            raise UnsafeEditError(f"{asset.yaml_file} does not give its name as plain text")
        return editor, path

    def _column_path(self, asset_id: str, column: str) -> YamlPath | None:
        """Return the path of the column's entry, or None if it has no entry and must not get one."""
        editor, asset_path = self._locate_asset(asset_id)
        document = self._workspace.documents.assets[asset_id]
        path = [*asset_path, "columns", ItemKey(column)]
        if editor.find(path):
            return path
        # Under a contract, and for an external table, the list of columns defines the table.
        is_list_fixed = document.has_contract or editor.find([*asset_path, "external"])
        # dbt knows an entry that the editor cannot find, such as one that is named with Jinja.
        has_hidden_entry = column.lower() in document.columns and document.column(column).name == column
        return None if is_list_fixed or has_hidden_entry else path

    def _possible_parents(self, test: NewTest) -> Iterator[tuple[YamlPath, bool]]:
        """Yield (path, whether it is a column's) for each entry that could hold the test, best first."""
        editor, asset_path = self._locate_asset(test.asset)
        version = self._workspace.documents.assets[test.asset].version
        if version is not None:
            version_path = [*asset_path, "versions", ItemKey(version, "v")]
            if test.column and editor.find(column_path := [*version_path, "columns", ItemKey(test.column)]):
                yield column_path, True
            # A version's list of tests replaces the model's, so a new list would turn the model's tests off.
            hides_tests = _has_tests(editor, asset_path) and not _has_tests(editor, version_path)
            if editor.find(version_path) and not hides_tests:
                yield version_path, False
            return
        if test.column and (path := self._column_path(test.asset, test.column)):
            yield path, True
        yield asset_path, False

    def _declaration(self, test: NewTest, *, is_under_column: bool) -> dict[str, Any]:
        """Return the test as an item of a `data_tests` list."""
        column = {"column_name": test.column} if test.column and not is_under_column else {}
        arguments = InlineMap(dbt_arguments(column | test.arguments))
        body = {
            "name": test.name,
            "description": literal(test.description),
            **({"arguments": arguments} if self._nests_arguments else arguments),
            "config": InlineMap(test.config),
        }
        body = {key: value for key, value in body.items() if value not in ("", {})}
        is_versioned = self._workspace.documents.assets[test.asset].version is not None
        is_rendered_twice = is_versioned and self._session.renders_versions_twice
        return {f"dq.{test.check}": escape_jinja_again(body) if is_rendered_twice else body}

    def _find_test(self, test: DeclaredTest) -> YamlNode:
        if test.file not in self._test_nodes:
            self._test_nodes[test.file] = _tests_by_name(self._editor(test.file).root)
        nodes = self._test_nodes[test.file].get(test.name, [])
        if len(nodes) != 1:
            raise UnsafeEditError(
                f"{test.file} has the test {test.name} {len(nodes)} times, not once. Correct that by hand."
            )
        return nodes[0]


def _has_tests(editor: Editor, path: YamlPath) -> bool:
    return any((tests := editor.find([*path, key])) and not tests.is_null for key in _TEST_KEYS)


def _tests_by_name(root: YamlNode) -> dict[str, list[YamlNode]]:
    """Index the items of all lists of tests in a file by their `name`."""
    test_lists = (node.pairs[key][1] for node in root.walk() for key in _TEST_KEYS if key in node.pairs)
    index = defaultdict(list)
    for test_list in test_lists:
        for test in test_list.children:
            # dbt takes both `TYPE: {name: ...}` and `{test_name: TYPE, name: ...}`.
            body = test.children[1] if test.pairs and "test_name" not in test.pairs else test
            index[body.text_of("name") or ""].append(test)
    return index


def _flatten_test(declaration: dict[str, Any], column: str | None) -> dict[str, Any]:
    """Return a test's settings as one flat mapping, so that different spellings compare as equal."""
    if "test_name" in declaration:
        test_type, body = declaration["test_name"], declaration
    else:
        test_type, body = next(iter(declaration.items()))
    fields = {"check": test_type, "column": column}

    def collect(section: dict[str, Any], prefix: str) -> None:
        for key, value in section.items():
            if key in ("arguments", "config", "meta") and isinstance(value, dict):
                collect(value, "meta." if key == "meta" else "")
            elif key not in ("name", "test_name", "column_name"):
                fields[f"{prefix}{key}"] = value

    collect(body, "")
    return fields
