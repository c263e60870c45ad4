"""Splits what the user typed, or a file of requests, into sentences."""

import re
from pathlib import Path

from bs4 import UnicodeDammit

from dq.config.yaml_files import read_small_file
from dq.model.errors import DqError
from dq.sentences.tokens import Sentence, split_sentences

MAX_REQUESTS = 500

# The number or the mark of a list's item, or of a task.
_LIST_MARK = re.compile(r"^\s*(?:(?:[-*+\u2022]|\d{1,3}[.)])\s+)?(?:\[[ x]\]\s+)?")
# A spreadsheet saves a line with a comma in quotes, and adds a separator for each empty cell.
_SPREADSHEET_CELL = re.compile(r'^"((?:[^"]|"")*)"[,;\t]*$')


def read_file(path: Path) -> str:
    return UnicodeDammit(read_small_file(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def split_requests(text: str) -> list[Sentence]:
    """Return the sentences of each line. A line that starts with # is a comment or a heading."""
    requests = []
    for line in map(_without_quotes, map(str.strip, text.splitlines())):
        content = _LIST_MARK.sub("", line)
        if not content.startswith("#"):
            requests += [
                sentence._replace(is_bullet=content != line) for sentence in split_sentences(content)
            ]
    if len(requests) > MAX_REQUESTS:
        raise DqError(
            f"There are {len(requests):,} requests, and the limit is {MAX_REQUESTS}. Split the file."
        )
    return requests


def _without_quotes(line: str) -> str:
    cell = _SPREADSHEET_CELL.match(line)
    return cell[1].replace('""', '"') if cell else line.rstrip(",;\t")
