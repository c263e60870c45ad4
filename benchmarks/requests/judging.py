"""Finds dq's answer to each request in the JSON of `dq rules propose`, and decides whether it is right."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from benchmarks.requests.labelled import Request
from dq.sentences.tokens import split_sentences

Grade = Literal["right", "refused", "wrong"]


class Answer(NamedTuple):
    request: Request
    rules: list[dict[str, Any]]
    # The reasons that `unread` gives.
    refusals: list[str]


class Judgement(NamedTuple):
    answer: Answer
    # Whether each rule holds, or None where it could not be judged. An unclear request's rules are not run.
    holds_on_good_rows: Sequence[bool | None] = ()
    holds_after_fault: Sequence[bool | None] = ()

    @property
    def grade(self) -> Grade:
        if not self.answer.rules:
            return "refused"
        if not self.answer.request.is_clear:
            return "wrong"
        # A rule that could not be judged neither holds nor catches a fault.
        if all(self.holds_on_good_rows) and False in self.holds_after_fault:
            return "right"
        return "refused" if self.answer.refusals else "wrong"


def find_answers(requests: Sequence[Request], output: dict[str, Any]) -> list[Answer]:
    """Return the answer to each of one table's requests. A request may have several sentences."""
    answers = [Answer(request, [], []) for request in requests]
    for proposal in output["proposals"]:
        _answer_with(proposal["sentence"], answers).rules.append(proposal["rule"])
    for unread in output["unread"]:
        _answer_with(unread["sentence"], answers).refusals.append(unread["reason"])
    return answers


def _answer_with(sentence: str, answers: Sequence[Answer]) -> Answer:
    """Return the answer whose request is this sentence or, if there is none, contains it."""
    wording = _bare(sentence)
    matches = [answer for answer in answers if wording == _bare(answer.request.text)]
    matches = matches or [answer for answer in answers if wording in _bare(answer.request.text)]
    if len(matches) != 1:
        raise LookupError(f"dq answered {sentence!r}, which is in {len(matches)} requests instead of one.")
    return matches[0]


def _bare(text: str) -> str:
    """Return the text with dq's plain punctuation, and without spaces, backticks or a closing mark."""
    plain_text = "".join(sentence.text for sentence in split_sentences(text))
    return re.sub(r"[\s`]", "", plain_text).rstrip(".,;!?")
