"""Puts the report's styles, scripts and data into one HTML file."""

import base64
import gzip
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from dq.features.report import content
from dq.features.report.past import DailyHistory
from dq.scoring.gate.verdict import summary_phrases
from dq.scoring.scorecard import Scorecard

_PAGE_FOLDER = Path(__file__).parent / "page"
# These are joined in this order into one module, so they share their top-level names.
_SCRIPTS = (
    "dom",
    "data",
    "marks",
    "charts",
    "filters",
    "lists",
    "overview",
    "coverage",
    "asset",
    "check",
    "router",
)


def _read_page_files(*file_names: str) -> Markup:
    return Markup("\n".join((_PAGE_FOLDER / name).read_text(encoding="utf-8") for name in file_names))


def to_html(card: Scorecard, history: DailyHistory | None) -> str:
    template = jinja2.Environment(autoescape=True).from_string(str(_read_page_files("page.html")))
    summary = msgspec.json.encode(content.build_summary(card, history)).decode()
    details = msgspec.json.encode(content.build_details(card, history))
    return template.render(
        project=card.run.project,
        headline=", ".join(summary_phrases(card)),
        style=_read_page_files("base.css", "report.css"),
        script=_read_page_files(*(f"{name}.js" for name in _SCRIPTS)),
        # `<` is escaped, so that a user's text cannot close the <script> element that holds the JSON.
        summary=Markup(summary.replace("<", "\\u003c")),
        details=base64.b64encode(gzip.compress(details, compresslevel=6, mtime=0)).decode(),
    )
