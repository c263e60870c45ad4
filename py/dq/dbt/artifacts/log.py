"""What logs/dbt.log says that the artifacts do not.

It names the target of each invocation, and it holds the invocations that left no artifact or whose
artifacts were overwritten. The patterns here match dbt's messages, which are the same in its text and
JSON formats. Without a log, every answer is "unknown".
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from dq.dbt.artifacts.shapes import Arguments

# dbt starts a new file at 10 MB and keeps five old ones. Of a larger file, dq reads the end.
ROTATED_FILES = 5
MAX_BYTES = 50_000_000

BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry")
_COMMANDS = (*BUILDING_COMMANDS, "test", "freshness")

_TEXT_HEADER = re.compile(rb"={30} [\d:. -]+ \| ([\w-]+) ={30}")
_JSON_START = rb'", "level": "info", "msg": "Running with dbt=[^"]*", "name": "MainReportVersion"'
_JSON_HEADER = re.compile(rb'"invocation_id": "([\w-]+)' + _JSON_START)
_TARGET = re.compile(rb"Concurrency: \d+ threads \(target='([^'\n]*)'\)")
_COMMAND_ENDED = re.compile(rb"Command `[^`\n]*?([\w-]+)` (succeeded|failed) at ")
_TOTALS = re.compile(rb'Done\.(?: PASS=|"|\r?\n)')
_LINE = rb'(?:\]: |"msg": "|\d\d  )\d+ of \d+ '
_NODE = re.compile(
    _LINE + rb"(START|OK|ERROR|PARTIALLY|SKIP) (?:sql |python |seed |creat|load|snapshot|relation|freshness)"
    rb"(?:[^\n.]* )?([^ \n.]+\.[^ \n]+)"
)
_TEST = re.compile(_LINE + rb"(PASS|WARN|FAIL|ERROR) (?:\d+ )?([^ \n]+) (?:\.|\[)")


class LoggedInvocation:
    def __init__(self, invocation_id: str, log: bytes, start: int, end: int) -> None:
        self.id = invocation_id
        self._log, self._span = log, (start, end)

    def _says(self, text: bytes) -> bool:
        return self._log.find(text, *self._span) >= 0

    def _argument(self, name: str) -> str | None:
        match = re.compile(f"'{name}': ['\"](.*?)['\"][,}}]".encode()).search(self._log, *self._span)
        return match[1].decode(errors="replace") if match and match[1] != b"None" else None

    @property
    def target(self) -> str | None:
        """Return the target's name. Invocations that ran at once mix their lines, and then it is unknown."""
        names = set(_TARGET.findall(self._log, *self._span))
        return names.pop().decode(errors="replace") if len(names) == 1 else None

    @property
    def command(self) -> str | None:
        """Return the command's last word, such as "build" or "freshness"."""
        if ended := _COMMAND_ENDED.search(self._log, *self._span):
            return ended[1].decode()
        typed = (self._argument("invocation_command") or "").split()[1:]
        return next((word for word in typed if word in _COMMANDS), None)

    @property
    def target_path(self) -> str | None:
        return self._argument("target_path")

    @property
    def is_empty_run(self) -> bool:
        return self._argument("empty") == "True"

    @property
    def was_interrupted(self) -> bool:
        return self._says(b"Exited because of keyboard interrupt")

    @property
    def has_crashed(self) -> bool:
        return self._says(b"Encountered an error:")

    @property
    def left_results(self) -> bool:
        ended = _COMMAND_ENDED.search(self._log, *self._span)
        is_complete = _TOTALS.search(self._log, *self._span) or (ended and ended[2] == b"succeeded")
        return bool(is_complete) and self._argument("write_json") != "False"

    def node_statuses(self) -> Iterator[tuple[str, str]]:
        """Yield each relation or source that it ran, as "schema.name", with dbt's word for each step."""
        for status, relation in _NODE.findall(self._log, *self._span):
            yield relation.decode(errors="replace"), status.decode()

    def test_statuses(self) -> Iterator[tuple[str, str]]:
        """Yield the name of each test that it ran, with dbt's word for the result."""
        for status, name in _TEST.findall(self._log, *self._span):
            yield name.decode(errors="replace"), status.decode()


class Log:
    def __init__(
        self, content: bytes = b"", written_at: datetime | None = None, path: Path | None = None
    ) -> None:
        """`path` is given if rotated files may hold more than `content`."""
        self._written_at, self._path = written_at, path
        headers = sorted(
            (match.start(), match[1].decode())
            for pattern in (_TEXT_HEADER, _JSON_HEADER)
            for match in pattern.finditer(content)
        )
        ends = [*(start for start, _ in headers[1:]), len(content)]
        # The oldest is first.
        self.invocations = [
            LoggedInvocation(invocation_id, content, start, end)
            for (start, invocation_id), end in zip(headers, ends, strict=False)
        ]
        self._indexes = {invocation.id: index for index, invocation in enumerate(self.invocations)}

    def find(self, invocation_id: str | None) -> LoggedInvocation | None:
        return self.invocations[self._indexes[invocation_id]] if invocation_id in self._indexes else None

    def before(self, invocation_id: str | None) -> Iterator[LoggedInvocation]:
        """Yield the earlier invocations, the latest first. The rotated files are read only if needed."""
        earlier = self.invocations[: self._indexes.get(invocation_id or "", 0)]
        yield from reversed(earlier)
        if self._path and invocation_id in self._indexes:
            yield from _read(self._path, None).before(self.invocations[0].id)

    def after(self, invocation_id: str | None, ended_at: datetime | None) -> list[LoggedInvocation]:
        """Return the later invocations. The log has no dates, so without this one only its last is known."""
        if invocation_id in self._indexes:
            return self.invocations[self._indexes[invocation_id] + 1 :]
        is_newer = ended_at and self._written_at and self._written_at > ended_at
        return self.invocations[-1:] if is_newer else []


def read_log(project: Path, arguments: Arguments, invocation_ids: list[str]) -> Log:
    """Read the log, and as many of its rotated files as it takes to reach these invocations."""
    return _read(_log_folder(project, arguments) / "dbt.log", invocation_ids)


def _read(path: Path, invocation_ids: list[str] | None) -> Log:
    """With no `invocation_ids`, read every rotated file."""
    parts: list[bytes] = []
    missing = [invocation_id.encode(errors="replace") for invocation_id in invocation_ids or ()]
    written_at = None
    with suppress(OSError):
        written_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        for file in (path, *(path.with_name(f"dbt.log.{n}") for n in range(1, ROTATED_FILES + 1))):
            with file.open("rb") as stream:
                stream.seek(max(0, file.stat().st_size - MAX_BYTES))
                parts.insert(0, stream.read())
            missing = [
                wanted
                for wanted in missing
                if b"| " + wanted not in parts[0] and not re.search(re.escape(wanted) + _JSON_START, parts[0])
            ]
            if invocation_ids and not missing:
                return Log(b"".join(parts), written_at, path)
    return Log(b"".join(parts), written_at)


def _log_folder(project: Path, arguments: Arguments) -> Path:
    """Return the log's folder. One inside the project has moved with it, as from one CI job to the next."""
    folder, home = Path(str(arguments.log_path or "logs")), Path(str(arguments.project_dir or "."))
    if folder.is_relative_to(home):
        return project / folder.relative_to(home)
    return project / folder if (project / folder).is_dir() else project / "logs"
