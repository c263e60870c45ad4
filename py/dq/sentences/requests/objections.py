"""Reasons to refuse a reading that the grammar allows, because the sentence may well mean something else."""

import re

from dq.model import names
from dq.sentences import mentions
from dq.sentences.records import Column, Statement, Table
from dq.sentences.tokens import Sentence

_DECIMAL_COMMA = re.compile(r"(?<![\d,(\[])\d+,\d{1,2}(?!\d|,\d)")
_PERCENT_SIGN = re.compile(r"(?i)\d ?(%|percent\b)")
_MAJOR_CURRENCY = re.compile(r"(?i)[$\u20ac\u00a3]|\d (dollar|euro|pound|usd|eur|gbp)s?\b")
_MINOR_CURRENCY = re.compile(r"(?i)\d (cents?|pence)\b")
_HEDGE = re.compile(r"(?i)(not|n't) (always|necessarily)\b")
_SUM = re.compile(r"(?i)\b(total|overall|combined) (?!of\b)\w")


def objection_to(statement: Statement, sentence: Sentence, table: Table) -> str | None:
    if statement.is_open:
        return "its list only gives examples"
    if statement.is_limited and not statement.is_percentage:
        return "dq cannot tell which rows it is about"
    if statement.obstacle:
        return statement.obstacle
    if _HEDGE.search(sentence.text):
        return "it says what may happen, and not what must"
    if number := _DECIMAL_COMMA.search(sentence.text):
        return f"{number[0]} may be one number or two; write a decimal point, or a space after the comma"
    names_read = statement.columns_read(table)
    columns = [column for column in table.columns if column.name in names_read]
    objections = (_objection_about(column, statement, sentence) for column in columns)
    return next(filter(None, objections), None) or _objection_to_sum(columns, statement, sentence)


def _objection_about(column: Column, statement: Statement, sentence: Sentence) -> str | None:
    name, text = column.name, sentence.text
    is_subject = statement.columns == (name,)
    is_in_condition = re.search(rf"\b{re.escape(name)}\b.? (=|in) ", statement.where or "")
    if column.kind == "text" and is_subject and is_in_condition:
        return f"both its condition and its demand are about {name}"
    if column.kind != "number":
        return None
    is_bounded = is_subject and statement.topic == "range"
    if is_bounded and names.is_identifier(name) and not mentions.stems(name) <= mentions.stems(text):
        return f"it seems to count rows for each {name}, which dq does not read"
    is_in_cents = names.contains_any_phrase(name, "cents? pence minor")
    if (_MAJOR_CURRENCY if is_in_cents else _MINOR_CURRENCY).search(text):
        return f"its unit may not be that of {name}; write the number as it is stored"
    is_in_points = column.decimals == 0 or names.contains_any_phrase(name, "pct percent(age)?")
    if is_bounded and statement.tolerance == "0" and _PERCENT_SIGN.search(text) and not is_in_points:
        return f"{name} may hold 20% as 20 or as 0.2; write the number as it is stored"
    return None


def _objection_to_sum(columns: list[Column], statement: Statement, sentence: Sentence) -> str | None:
    is_in_name = any(mentions.stem("total") in mentions.stems(column.name) for column in columns)
    is_on_numbers = statement.topic in ("range", "formula", "order") and len(columns) < 3
    if is_on_numbers and not is_in_name and _SUM.search(sentence.text):
        return "it may be about a sum over rows, which dq does not read"
    return None
