"""The scorecard as JUnit XML: a suite an asset, and a case a check."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from dq.model.records import Check
from dq.scoring.builds import build_problem
from dq.scoring.problems import finding
from dq.scoring.scorecard import Scorecard

# JUnit has no warning, and dbt lets one pass. Such a case says so in its output.
_ELEMENTS = {"failed": "failure", "emptied": "failure", "no_data": "skipped", "not_evaluated": "skipped"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Case(NamedTuple):
    id: str
    name: str
    # "failure", "error" or "skipped". None for a case that passes.
    element: str | None
    result: str
    message: str
    facts: tuple[str, ...] = ()


def _case_of(check: Check) -> _Case:
    element = _ELEMENTS.get(check.status)
    if element != "failure" and check.last_attempt.is_error:
        element = "error"
    facts = [check.dimension or "unclassified", check.severity, check.file]
    if check.carried:
        facts.append(f"from the run of {check.outcome.measured_at:%Y-%m-%d %H:%M} UTC")
    if check.loosening:
        facts.append(f"its issue ended without a fix: {check.loosening}")
    return _Case(check.id, check.name, element, check.outcome.result, finding(check), tuple(facts))


def _counts(cases: list[_Case]) -> dict[str, str]:
    elements = Counter(case.element for case in cases)
    counts = {
        "tests": len(cases),
        "failures": elements["failure"],
        "errors": elements["error"],
        "skipped": elements["skipped"],
    }
    return {name: str(count) for name, count in counts.items()}


def to_junit(card: Scorecard) -> str:
    suites: dict[str, list[_Case]] = defaultdict(list)
    for number, doubt in enumerate(card.run.doubts, 1):
        suites[card.run.project].append(_Case(f"up to date {number}", "up to date", "error", "error", doubt))
    for build in card.broken:
        suites[build.id].append(_Case(build.id, "build", "error", "error", build_problem(build)))
    for check in card.checks:
        suites[check.asset or card.run.project].append(_case_of(check))

    totals = _counts([case for cases in suites.values() for case in cases])
    # The schema allows `skipped` on a suite only.
    del totals["skipped"]
    root = Element("testsuites", totals, name=f"dq {card.run.project}")
    for name, cases in suites.items():
        suite = SubElement(root, "testsuite", _counts(cases), name=name)
        uses = Counter(case.name for case in cases)
        for case in cases:
            node = SubElement(
                suite, "testcase", classname=name, name=case.name if uses[case.name] == 1 else case.id
            )
            if case.element:
                SubElement(node, case.element, type=case.result, message=case.message).text = case.message
            facts = [case.result.upper(), case.message, *case.facts]
            SubElement(node, "system-out").text = " | ".join(filter(None, facts))
    ElementTree.indent(root)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        + _NOT_XML.sub(" ", ElementTree.tostring(root, "unicode"))
        + "\n"
    )
