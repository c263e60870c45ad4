"""Words the news as one message, and shortens it until it fits its service."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple
from urllib.parse import quote

from dq.features.alert.records import ENDING_KINDS, News, NewsKind
from dq.features.alert.text import inert
from dq.model import words

# A message stays short enough for a phone, even where the service takes more.
MAX_LENGTH = 2000
MAX_DETAILED = 3
MAX_LISTED = 10
MAX_SUBJECT_LENGTH = 50

# A message gives its news in this order.
_WORDS_BY_KIND: dict[NewsKind, str] = {
    "new": "new",
    "worse": "worse",
    "flapping": "flapping",
    "lapsed": "no longer waived",
    "reminder": "still open",
    "unfixed": "closed without a fix",
    "resolved": "resolved",
    "recovered": "running again",
}
# An underscore inside a word makes no emphasis, so names such as order_id need no backslash.
_MARKDOWN_SPECIALS = re.compile(r"\\|(?<![^\W_])_|_(?![^\W_])")

# These are Apprise's names.
Tone = Literal["failure", "warning", "info", "success"]


class Layout(NamedTuple):
    """What a service accepts."""

    # "text", "markdown" or "html".
    markup: str = "text"
    # Given a title and a body, says whether the service takes them as one message.
    fits: Callable[[str, str], bool] = lambda title, body: True


class Message(NamedTuple):
    title: str
    body: str
    tone: Tone


def greeting(subject: str) -> Message:
    return Message(_title(subject, "a test of alerts"), "Hello from dq. Alerts will arrive here.", "info")


def compose(
    subject: str, news: Sequence[News], open_count: int, report_url: str | None, layout: Layout
) -> Message:
    """Return the fullest message that fits. `open_count` is how many topics the destination knows as open."""
    kinds = list(_WORDS_BY_KIND)
    news = sorted(news, key=lambda piece: kinds.index(piece.kind))
    title = _title(subject, _count_by_kind(news))
    tone = _tone(news, open_count)
    for paragraphs, link in _drafts(news, open_count, report_url):
        body = _render(paragraphs, link, layout.markup)
        if len(body) <= MAX_LENGTH and layout.fits(title, body):
            return Message(title, body, tone)
    # Only a service as small as SMS gets here.
    heading = _heading(news[0])
    while len(heading) > 10 and not layout.fits(title, _render([[heading]], None, layout.markup)):
        heading = words.shorten(heading, len(heading) - 1)
    return Message(title, _render([[heading]], None, layout.markup), tone)


def _title(subject: str, summary: str) -> str:
    return inert(f"dq {words.shorten(subject, MAX_SUBJECT_LENGTH)}: {summary}")


def _count_by_kind(news: Sequence[News]) -> str:
    counts = Counter(piece.kind for piece in news)
    return ", ".join(f"{count:,} {_WORDS_BY_KIND[kind]}" for kind, count in counts.items())


def _tone(news: Sequence[News], open_count: int) -> Tone:
    if any(piece.kind not in ENDING_KINDS for piece in news):
        return "failure" if any(piece.is_failure for piece in news) else "warning"
    return "info" if open_count or any(piece.kind == "unfixed" for piece in news) else "success"


def _heading(piece: News) -> str:
    severity = f" ({piece.severity})" if piece.severity else ""
    return inert(f"{_WORDS_BY_KIND[piece.kind].upper()}{severity}: {piece.title}")


def _drafts(
    news: Sequence[News], open_count: int, report_url: str | None
) -> Iterator[tuple[list[list[str]], str | None]]:
    """Yield ever shorter versions of the message, each as paragraphs of lines and a link."""
    unmentioned_count = open_count - sum(piece.kind not in ENDING_KINDS for piece in news)
    # Each is how many pieces have their details, and how many are named at all.
    sizes = [(detailed, MAX_LISTED) for detailed in range(MAX_DETAILED, 0, -1)]
    sizes += [(1, listed) for listed in range(MAX_LISTED - 1, 0, -1)]
    for link, link_sizes in ((report_url, [*sizes, (0, MAX_DETAILED), (0, 1)]), (None, sizes)):
        for detailed, listed in link_sizes:
            paragraphs = [[_heading(piece), *map(inert, piece.details)] for piece in news[:detailed]]
            paragraphs += [[_heading(piece)] for piece in news[detailed:listed]]
            if unlisted := news[listed:]:
                paragraphs.append(
                    [f"Not shown: {_count_by_kind(unlisted)}", "Run: dq score --show incidents"]
                )
            if unmentioned_count > 0:
                paragraphs.append([f"Still open from before: {unmentioned_count:,}"])
            yield paragraphs, link


def _render(paragraphs: list[list[str]], link: str | None, markup: str) -> str:
    """Join the paragraphs in the service's markup. The first line of each is its heading."""
    link = link and quote(link, safe=":/?#@!$&+,;=%", errors="replace")
    if markup == "markdown":
        lines = []
        for paragraph in paragraphs:
            heading, *details = (_MARKDOWN_SPECIALS.sub(r"\\\g<0>", line.strip()) for line in paragraph)
            lines += [f"**{heading}**", *details]
        # Teams breaks a line only at an empty one.
        return "\n\n".join([*lines, f"[Report]({link})"] if link else lines)
    text = "\n\n".join("\n".join(paragraph) for paragraph in paragraphs) + (
        f"\n\nReport: {link}" if link else ""
    )
    return html.escape(text, quote=False).replace("\n", "<br>") if markup == "html" else text
