"""Reading from logs/dbt.log what the artifacts do not say.

The log names the target of each invocation, and it includes the invocations that wrote no artifact or whose
artifacts were overwritten. The patterns here match dbt's messages, which are the same in its text and
JSON formats. Without a log, every answer is "unknown".
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from dq.dbt.artifacts.shapes import InvocationArguments

# dbt starts a new file at 10 MB and keeps five old ones. dq reads at most the last MAX_BYTES of each.
ROTATED_FILES = 5
MAX_BYTES = 50_000_000

BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry")
_KNOWN_COMMANDS = (*BUILDING_COMMANDS, "test", "freshness")

# A header opens the lines of an invocation, and captures its id.
_TEXT_HEADER = re.compile(rb"={30} [\d:. -]+ \| ([\w-]+) ={30}")
# In the JSON format, this follows the id on an invocation's first line.
_JSON_START = rb'", "level": "info", "msg": "Running with dbt=[^"]*", "name": "MainReportVersion"'
_JSON_HEADER = re.compile(rb'"invocation_id": "([\w-]+)' + _JSON_START)
_TARGET = re.compile(rb"Concurrency: \d+ threads \(target='([^'\n]*)'\)")
_COMMAND_ENDED = re.compile(rb"Command `[^`\n]*?([\w-]+)` (succeeded|failed) at ")
# The line with which dbt closes a run, such as "Done. PASS=3 WARN=0".
_TOTALS = re.compile(rb'Done\.(?: PASS=|"|\r?\n)')
# The start of a line such as "3 of 12 OK created sql table model main.orders".
_PROGRESS_LINE = rb'(?:\]: |"msg": "|\d\d  )\d+ of \d+ '
# These two capture the status and then the name: "schema.name" for a node, and the bare name for a test.
_NODE_STATUS = re.compile(
    _PROGRESS_LINE
    + rb"(START|OK|ERROR|PARTIALLY|SKIP) (?:sql |python |seed |creat|load|snapshot|relation|freshness)"
    rb"(?:[^\n.]* )?([^ \n.]+\.[^ \n]+)"
)
_TEST_STATUS = re.compile(_PROGRESS_LINE + rb"(PASS|WARN|FAIL|ERROR) (?:\d+ )?([^ \n]+) (?:\.|\[)")


class LoggedInvocation:
    """The part of the log that one invocation of dbt wrote. Its properties are not cached."""

    def __init__(self, invocation_id: str, content: bytes, start: int, end: int) -> None:
        self.id = invocation_id
        self._content = content
        self._span = (start, end)

    def _contains(self, text: bytes) -> bool:
        return self._content.find(text, *self._span) >= 0

    def _argument(self, name: str) -> str | None:
        """Return the value of one of the options that dbt logs when it starts."""
        # dbt logs them as a Python dict of strings: {'empty': 'False', 'target_path': 'None'}.
        match = re.compile(f"'{name}': ['\"](.*?)['\"][,}}]".encode()).search(self._content, *self._span)
        return match[1].decode(errors="replace") if match and match[1] != b"None" else None

    @property
    def target(self) -> str | None:
        """Return the target's name, or None if it is unknown, as when concurrent runs mix their lines."""
        names = set(_TARGET.findall(self._content, *self._span))
        return names.pop().decode(errors="replace") if len(names) == 1 else None

    @property
    def command(self) -> str | None:
        """Return the command's last word, such as "build" or "freshness"."""
        if ended := _COMMAND_ENDED.search(self._content, *self._span):
            return ended[1].decode()
        command_words = (self._argument("invocation_command") or "").split()[1:]
        return next((word for word in command_words if word in _KNOWN_COMMANDS), None)

    @property
    def target_path(self) -> str | None:
        return self._argument("target_path")

    @property
    def is_empty_run(self) -> bool:
        return self._argument("empty") == "True"

    @property
    def was_interrupted(self) -> bool:
        return self._contains(b"Exited because of keyboard interrupt")

    @property
    def has_crashed(self) -> bool:
        return self._contains(b"Encountered an error:")

    @property
    def wrote_results(self) -> bool:
        ended = _COMMAND_ENDED.search(self._content, *self._span)
        is_complete = _TOTALS.search(self._content, *self._span) or (ended and ended[2] == b"succeeded")
        return bool(is_complete) and self._argument("write_json") != "False"

    def node_statuses(self) -> Iterator[tuple[str, str]]:
        """Yield ("schema.name", status) for each step of a relation or source, such as START and then OK."""
        for status, relation in _NODE_STATUS.findall(self._content, *self._span):
            yield relation.decode(errors="replace"), status.decode()

    def test_statuses(self) -> Iterator[tuple[str, str]]:
        """Yield (name, status) for each test that finished, with a status such as PASS."""
        for status, name in _TEST_STATUS.findall(self._content, *self._span):
            yield name.decode(errors="replace"), status.decode()


class DbtLog:
    """dbt's log, split into its invocations. With no arguments, it stands for a missing log."""

    def __init__(
        self, content: bytes = b"", written_at: datetime | None = None, path: Path | None = None
    ) -> None:
        """Give the `path` of dbt.log only if older files, such as dbt.log.1, may still be unread."""
        self._written_at = written_at
        self._path = path
        headers = sorted(
            (match.start(), match[1].decode())
            for pattern in (_TEXT_HEADER, _JSON_HEADER)
            for match in pattern.finditer(content)
        )
        ends = [*(start for start, _ in headers[1:]), len(content)]
        # The oldest invocation comes first.
        self.invocations = [
            LoggedInvocation(invocation_id, content, start, end)
            for (start, invocation_id), end in zip(headers, ends, strict=False)
        ]
        self._indexes_by_id = {invocation.id: index for index, invocation in enumerate(self.invocations)}

    def find(self, invocation_id: str | None) -> LoggedInvocation | None:
        if invocation_id not in self._indexes_by_id:
            return None
        return self.invocations[self._indexes_by_id[invocation_id]]

    def before(self, invocation_id: str | None) -> Iterator[LoggedInvocation]:
        """Yield the earlier invocations, the latest first. The rotated files are read only if needed."""
        earlier = self.invocations[: self._indexes_by_id.get(invocation_id or "", 0)]
        yield from reversed(earlier)
        if self._path and invocation_id in self._indexes_by_id:
            yield from _read_files(self._path, None).before(self.invocations[0].id)

    def after(self, invocation_id: str | None, ended_at: datetime | None) -> list[LoggedInvocation]:
        """Return the invocations after the given one, which ended at `ended_at`.

        The log's lines have no dates. If it lacks the given invocation, only its last one can be known to be
        later, from the time at which the file was written.
        """
        if invocation_id in self._indexes_by_id:
            return self.invocations[self._indexes_by_id[invocation_id] + 1 :]
        is_newer = ended_at and self._written_at and self._written_at > ended_at
        return self.invocations[-1:] if is_newer else []


def read_log(project_dir: Path, arguments: InvocationArguments, invocation_ids: list[str]) -> DbtLog:
    """Read the log, and as many of its rotated files as it takes to reach these invocations."""
    return _read_files(_log_folder(project_dir, arguments) / "dbt.log", invocation_ids)


def _read_files(path: Path, invocation_ids: list[str] | None) -> DbtLog:
    """Read the log, then ever older files until all `invocation_ids` are seen. With None, read them all."""
    contents: list[bytes] = []
    missing_ids = [invocation_id.encode(errors="replace") for invocation_id in invocation_ids or ()]
    written_at = None
    with suppress(OSError):
        written_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        for file in (path, *(path.with_name(f"dbt.log.{n}") for n in range(1, ROTATED_FILES + 1))):
            with file.open("rb") as stream:
                stream.seek(max(0, file.stat().st_size - MAX_BYTES))
                contents.insert(0, stream.read())
            missing_ids = [
                missing_id
                for missing_id in missing_ids
                if b"| " + missing_id not in contents[0]
                and not re.search(re.escape(missing_id) + _JSON_START, contents[0])
            ]
            if invocation_ids and not missing_ids:
                return DbtLog(b"".join(contents), written_at, path)
    return DbtLog(b"".join(contents), written_at)


def _log_folder(project_dir: Path, arguments: InvocationArguments) -> Path:
    """Return the log's folder, allowing for a project that has moved since dbt ran, as between CI jobs."""
    folder = Path(str(arguments.log_path or "logs"))
    original_project_dir = Path(str(arguments.project_dir or "."))
    if folder.is_relative_to(original_project_dir):
        return project_dir / folder.relative_to(original_project_dir)
    return project_dir / folder if (project_dir / folder).is_dir() else project_dir / "logs"
