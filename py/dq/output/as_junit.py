"""Writes the scorecard as JUnit XML, with a test suite for each asset and a test case for each check."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from dq.model.records import Check, Result
from dq.output.incident_phrases import describe_with_waiver
from dq.output.phrases import result_words
from dq.scoring.scorecard import Scorecard

# JUnit has no warnings, and dbt lets a warning pass. So its case passes, and says WARNING in its output.
# "emptied" means that a check had rows to judge in an earlier run, and has none now.
_ELEMENT_BY_STATUS = {
    "failed": "failure",
    "emptied": "failure",
    "no_data": "skipped",
    "not_evaluated": "skipped",
}
_ILLEGAL_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _JunitCase(NamedTuple):
    id: str
    name: str
    # The child element that marks the case: "failure", "error" or "skipped", or None if it passes.
    element: str | None
    result: Result
    message: str
    # More text for the case's system-out.
    facts: tuple[str, ...] = ()


def _error_case(case_id: str, name: str, message: str) -> _JunitCase:
    return _JunitCase(case_id, name, element="error", result="error", message=message)


def _check_case(card: Scorecard, check: Check) -> _JunitCase:
    element = _ELEMENT_BY_STATUS.get(check.status)
    # The result may be from an earlier run. A later error takes its place, unless it was a failure.
    if element != "failure" and check.last_attempt.is_error:
        element = "error"
    facts = [check.dimension or "unclassified", check.severity, check.file]
    if check.carried:
        facts.append(f"from the run of {check.outcome.measured_at:%Y-%m-%d %H:%M} UTC")
    if check.loosening:
        facts.append(f"its issue ended without a fix: {check.loosening}")
    return _JunitCase(
        check.id,
        check.name,
        element,
        result=check.outcome.result,
        message=describe_with_waiver(card, check),
        facts=tuple(facts),
    )


def _count_attributes(cases: list[_JunitCase]) -> dict[str, str]:
    elements = Counter(case.element for case in cases)
    counts = {
        "tests": len(cases),
        "failures": elements["failure"],
        "errors": elements["error"],
        "skipped": elements["skipped"],
    }
    return {name: str(count) for name, count in counts.items()}


def to_junit(card: Scorecard) -> str:
    suites: dict[str, list[_JunitCase]] = defaultdict(list)
    for number, alert in enumerate(card.run.out_of_date_alerts, 1):
        suites[card.run.project].append(_error_case(f"up to date {number}", "up to date", alert))
    for build in card.broken:
        suites[build.id].append(_error_case(build.id, "build", describe_with_waiver(card, build)))
    for check in card.checks:
        suites[check.asset or card.run.project].append(_check_case(card, check))

    totals = _count_attributes([case for cases in suites.values() for case in cases])
    # JUnit's XML schema allows `skipped` on a suite only.
    del totals["skipped"]
    root = Element("testsuites", totals, name=f"dq {card.run.project}")
    for suite_name, cases in suites.items():
        _add_suite(root, suite_name, cases)
    ElementTree.indent(root)
    xml = _ILLEGAL_IN_XML.sub(" ", ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'


def _add_suite(root: Element, suite_name: str, cases: list[_JunitCase]) -> None:
    suite = SubElement(root, "testsuite", _count_attributes(cases), name=suite_name)
    name_counts = Counter(case.name for case in cases)
    for case in cases:
        unique_name = case.name if name_counts[case.name] == 1 else case.id
        testcase = SubElement(suite, "testcase", classname=suite_name, name=unique_name)
        if case.element:
            SubElement(testcase, case.element, type=case.result, message=case.message).text = case.message
        facts = [result_words(case.result).upper(), case.message, *case.facts]
        SubElement(testcase, "system-out").text = " | ".join(filter(None, facts))
