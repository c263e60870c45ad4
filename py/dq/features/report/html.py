"""Renders the report as one HTML file."""

import base64
import gzip
from pathlib import Path

import msgspec

from dq.features.report import content
from dq.features.report.past import DailyHistory
from dq.output.page.frame import render_page
from dq.scoring.gate.verdict import summary_phrases
from dq.scoring.scorecard import Scorecard

_PAGE_FOLDER = Path(__file__).parent / "page"
_SCRIPTS = ("data", "marks", "charts", "lists", "overview", "coverage", "asset", "check", "start")


def to_html(card: Scorecard, history: DailyHistory | None) -> str:
    details = msgspec.json.encode(content.build_details(card, history))
    return render_page(
        "report",
        card.run.project,
        title=f"Data quality of {card.run.project}",
        headline=", ".join(summary_phrases(card)),
        footer="A score is weighted by severity, and leaves out what was not checked.",
        style=_PAGE_FOLDER / "report.css",
        scripts=[_PAGE_FOLDER / f"{name}.js" for name in _SCRIPTS],
        summary=content.build_summary(card, history),
        details=base64.b64encode(gzip.compress(details, compresslevel=6, mtime=0)).decode(),
    )
