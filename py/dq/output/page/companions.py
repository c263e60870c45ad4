"""Links a project's report and dictionary to each other, whichever of the two was written last.

A page that is opened from disk cannot look for another file, so each is told its companion's name. Only pages
in one folder are linked, which keeps the links working when the folder is published.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from dq.config.atomic import write_atomically

# frame.html has this element within its first bytes.
_LABEL = re.compile(
    rb'<meta name="dq-page" content="(?P<kind>\w+)" data-project="(?P<project>[^"]*)" '
    rb'data-scope="(?P<scope>\w+)" data-companion="(?P<companion>[^"]*)">'
)
_HEAD_BYTES = 4096


class _Page(NamedTuple):
    path: Path
    label: re.Match[bytes]

    @property
    def is_whole(self) -> bool:
        return self.label["scope"] == b"whole"


def link_with_companion(path: Path) -> None:
    """Link the page that was just written with the folder's newest page of the other kind, if it has one.

    A page of a selection lacks most of what is linked to, so it never takes the place of a whole one.
    """
    if (page := _read_page(path)) is None:
        return
    companions = [
        other
        for other in map(_read_page, path.parent.glob("*.htm*"))
        if other
        and other.label["project"] == page.label["project"]
        and other.label["kind"] != page.label["kind"]
    ]
    if companions:
        companion = max(companions, key=lambda other: (other.is_whole, other.path.stat().st_mtime))
        _set_companion(page, companion.path)
        if page.is_whole or not companion.label["companion"]:
            _set_companion(companion, path)


def _read_page(path: Path) -> _Page | None:
    """Return None for anything but a readable file that dq wrote."""
    if path.is_file():
        with suppress(PermissionError), path.open("rb") as file:
            if label := _LABEL.search(file.read(_HEAD_BYTES)):
                return _Page(path, label)
    return None


def _set_companion(page: _Page, companion_path: Path) -> None:
    address = quote(bytes(Path(companion_path.name))).encode()
    if page.label["companion"] != address:
        start, end = page.label.span("companion")
        content = page.path.read_bytes()
        write_atomically(page.path, content[:start] + address + content[end:])
