"""What logs/dbt.log says that the artifacts do not.

It names the target of each invocation, and it holds the invocations that left no artifact or whose
artifacts were overwritten. The patterns here match dbt's messages, which are the same in its text and
JSON formats. Without a log, every answer is "unknown".
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path, PurePath

from dq.artifacts.shapes import Arguments

# dbt starts a new file at 10 MB and keeps five old ones. Of a larger file, dq reads the end.
ROTATED_FILES = 5
MAX_BYTES = 50_000_000

BUILDING_COMMANDS = ("build", "run", "seed", "snapshot", "retry")
_COMMANDS = (*BUILDING_COMMANDS, "test", "freshness")

_TEXT_HEADER = re.compile(rb"={30} [\d:. -]+ \| ([\w-]+) ={30}")
_JSON_HEADER = re.compile(
    rb'"invocation_id": "([\w-]+)", "level": "info", "msg": "Running with dbt=[^"]*", '
    rb'"name": "MainReportVersion"'
)
_TARGET = re.compile(rb"Concurrency: \d+ threads \(target='([^'\n]*)'\)")
_COMMAND_ENDED = re.compile(rb"Command `[^`\n]*?([\w-]+)` (succeeded|failed) at ")
_TOTALS = re.compile(rb'Done\.(?: PASS=|"|\r?\n)')
_NODE_ENDED = re.compile(
    rb'(?:\]: |"msg": "|\d\d  )\d+ of \d+ (OK|ERROR|PARTIALLY|SKIP) '
    rb"(?:creat|load|snapshot|relation|freshness)[^\n.]* ([^ \n.]+\.[^ \n]+)"
)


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
    def artifact_folder(self) -> str:
        return PurePath(self._argument("target_path") or "target").name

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
        """Yield each relation or source that it ran, as "schema.name", with dbt's word for the result."""
        for status, relation in _NODE_ENDED.findall(self._log, *self._span):
            yield relation.decode(errors="replace"), status.decode()


class Log:
    def __init__(self, content: bytes = b"", written_at: datetime | None = None) -> None:
        self._written_at = written_at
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

    def before(self, invocation_id: str | None) -> list[LoggedInvocation]:
        return self.invocations[: self._indexes.get(invocation_id or "", 0)]

    def after(self, invocation_id: str | None, ended_at: datetime | None) -> list[LoggedInvocation]:
        """Return the later invocations. The log has no dates, so without this one only its last is known."""
        if invocation_id in self._indexes:
            return self.invocations[self._indexes[invocation_id] + 1 :]
        is_newer = ended_at and self._written_at and self._written_at > ended_at
        return self.invocations[-1:] if is_newer else []


def read_log(project: Path, arguments: Arguments, invocation_ids: list[str]) -> Log:
    """Read the log, and as many of its rotated files as it takes to reach these invocations."""
    path = _log_folder(project, arguments) / "dbt.log"
    parts: list[bytes] = []
    missing = [invocation_id.encode(errors="replace") for invocation_id in invocation_ids]
    written_at = None
    with suppress(OSError):
        written_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        for file in (path, *(path.with_name(f"dbt.log.{n}") for n in range(1, ROTATED_FILES + 1))):
            with file.open("rb") as stream:
                stream.seek(max(0, file.stat().st_size - MAX_BYTES))
                parts.insert(0, stream.read())
            missing = [
                invocation_id
                for invocation_id in missing
                if b"| " + invocation_id not in parts[0] and b'"' + invocation_id not in parts[0]
            ]
            if not missing:
                break
    return Log(b"".join(parts), written_at)


def _log_folder(project: Path, arguments: Arguments) -> Path:
    """Return the log's folder. One inside the project has moved with it, as from one CI job to the next."""
    folder, home = Path(str(arguments.log_path or "logs")), Path(str(arguments.project_dir or "."))
    if folder.is_relative_to(home):
        return project / folder.relative_to(home)
    return project / folder if (project / folder).is_dir() else project / "logs"
