"""Decides from the audit's JSON whether dq flagged a description, admitted not testing it, or was silent."""

from collections import defaultdict
from typing import Any, Literal, NamedTuple

from benchmarks.sentences.labelled import Description

Response = Literal["flagged", "admitted", "silent"]

# These findings are about what a dictionary leaves out, and not about whether it is true.
OMISSION_KINDS = ("undocumented_column", "weak_definition", "missing_owner", "missing_unit")


class Judgement(NamedTuple):
    description: Description
    # The findings that call the description false.
    flags: list[dict[str, Any]]
    # The undecided findings, and the entries of `untested`.
    admissions: list[dict[str, Any]]

    @property
    def response(self) -> Response:
        if self.flags:
            return "flagged"
        return "admitted" if self.admissions else "silent"

    @property
    def is_blocking(self) -> bool:
        return any(finding["level"] == "blocking" for finding in self.flags)


def judge_descriptions(
    descriptions_by_place: dict[str, Description], audit: dict[str, Any]
) -> list[Judgement]:
    """Return a judgement of each description.

    A finding counts only for the description at its `place`, which made the claim. So a table's key that is
    reported on the key's column counts for the table's description, and not for that column's.
    """
    flags, admissions = defaultdict(list), defaultdict(list)
    for finding in filter(_concerns_truth, audit["findings"]):
        description = descriptions_by_place.get(finding["place"])
        if description is None:
            raise LookupError(f"A finding is at {finding['place']}, where no description starts.")
        if finding["proof"] == "undecided":
            admissions[description.table, description.column].append(finding)
        elif description.column in (None, finding["column"]):
            flags[description.table, description.column].append(finding)
    for sentence in audit["untested"]:
        table = sentence["asset"].rpartition(".")[2]
        admissions[table, sentence["column"]].append(sentence)
    return [
        Judgement(
            description,
            flags[description.table, description.column],
            admissions[description.table, description.column],
        )
        for description in descriptions_by_place.values()
    ]


def _concerns_truth(finding: dict[str, Any]) -> bool:
    # A tested list gets a minor finding only if its sole fault is a listed value that is never stored.
    is_unused_value = (
        finding["kind"] == "value_set_mismatch"
        and finding["level"] == "minor"
        and finding["proof"] != "undecided"
    )
    return finding["kind"] not in OMISSION_KINDS and not is_unused_value
