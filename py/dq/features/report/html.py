"""Puts the page's style, script and data into one file."""

import base64
import gzip
from pathlib import Path

import jinja2
import msgspec
from markupsafe import Markup

from dq.features.report import content
from dq.features.report.past import Past
from dq.scoring.gate.verdict import tally_words
from dq.scoring.scorecard import Scorecard

_PAGE = Path(__file__).parent / "page"
# One scope, in this order.
_SCRIPTS = ("dom", "data", "marks", "charts", "lists", "overview", "coverage", "asset", "check", "router")


def _read(*names: str) -> Markup:
    return Markup("\n".join((_PAGE / name).read_text(encoding="utf-8") for name in names))


def to_html(card: Scorecard, past: Past | None) -> str:
    template = jinja2.Environment(autoescape=True).from_string(str(_read("page.html")))
    details = gzip.compress(msgspec.json.encode(content.details(card, past)), 6, mtime=0)
    return template.render(
        project=card.run.project,
        headline=", ".join(tally_words(card)),
        style=_read("base.css", "report.css"),
        script=_read(*(f"{name}.js" for name in _SCRIPTS)),
        # With no `<`, users' text cannot end the element that holds it.
        summary=Markup(msgspec.json.encode(content.summary(card, past)).decode().replace("<", "\\u003c")),
        details=base64.b64encode(details).decode(),
    )
