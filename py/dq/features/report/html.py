"""Renders the report as one HTML file."""

import base64
import gzip
from pathlib import Path

import msgspec

from dq.features.report.details import build_details
from dq.features.report.past import DailyHistory
from dq.features.report.summary import build_summary
from dq.output.page.frame import render_page
from dq.scoring.gate.verdict import summary_phrases
from dq.scoring.scorecard import Scorecard

_PAGE_FOLDER = Path(__file__).parent / "page"
_SCRIPTS = (
    "data",
    "marks",
    "charts",
    "trend",
    "graph_layout",
    "graph",
    "lists",
    "incidents",
    "changes",
    "overview",
    "coverage",
    "day",
    "asset",
    "check_history",
    "check",
    "start",
)


def to_html(card: Scorecard, history: DailyHistory | None) -> str:
    details = msgspec.json.encode(build_details(card, history))
    return render_page(
        "report",
        card.run.project,
        title=f"Data quality of {'part of ' if card.selection else ''}{card.run.project}",
        headline=", ".join(summary_phrases(card)),
        footer="A score is weighted by severity, and leaves out what was not checked.",
        style=_PAGE_FOLDER / "report.css",
        scripts=[_PAGE_FOLDER / f"{name}.js" for name in _SCRIPTS],
        is_partial=bool(card.selection),
        summary=build_summary(card, history),
        details=base64.b64encode(gzip.compress(details, compresslevel=6, mtime=0)).decode(),
    )
