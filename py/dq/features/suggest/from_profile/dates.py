"""The rule for two dates of which one must come first."""

import re
from collections.abc import Iterator

from dq.features.profile.records import ColumnProfile, TableProfile
from dq.features.suggest.from_profile.proposal import Proposal
from dq.features.suggest.records import Priority
from dq.model import names
from dq.warehouse.tables import DATE_AND_TIME_KINDS

# Each sequence names stages in the order in which they happen. A stage is a regular expression for one word.
_SEQUENCES = [
    "start(s|ed)?|begin|from|effective end(s|ed)?|stop(ped)?|to|until|finish(ed)?|completed|expir[a-z]+",
    "birth|born death|died|deceased",
    "first|earliest last|latest",
    "created|inserted updated|modified",
    "created|opened|submitted|requested closed|resolved|completed|approved|published|deleted|cancell?ed",
    "created|order(ed)?|placed|purchased? ship(ped)?|dispatched deliver(ed|y) return(ed)?",
    "created|order(ed)?|placed|invoiced?|issued? paid|due|refunded|cancell?ed|expir[a-z]+",
    "pickup|departure|departed|checkin|admi(tted|ssion) dropoff|arrival|arrived|checkout|discharged?",
    "hired?|signup|subscribed|registered terminat(ed|ion)|churned|cancell?ed|unsubscribed",
]
_TIME_WORDS = "date|datetime|time|timestamp|ts|dt|at|on"


def _subject_and_stage(name: str, stages: list[str]) -> tuple[tuple[str, ...], int] | None:
    """Return the other words of a column's name, and the index of the stage that it names."""
    # BIRTHDATE counts as birth_date.
    name_words = [re.sub("(?<=..)date$", "", word) for word in names.split_words(name)]
    name_words = [word for word in name_words if not re.fullmatch(_TIME_WORDS, word)]
    for word in reversed(name_words):
        for index, stage in enumerate(stages):
            if re.fullmatch(stage, word):
                return tuple(other for other in name_words if other != word), index
    return None


def _earlier_column(table: TableProfile, column: ColumnProfile) -> ColumnProfile | None:
    """Return the column of the same type for the nearest stage before this column's."""
    for stages in map(str.split, _SEQUENCES):
        if not (later := _subject_and_stage(column.name, stages)):
            continue
        earlier_columns = {
            earlier[1]: other
            for other in reversed(table.columns)
            if other.kind == column.kind
            and other.values
            and (earlier := _subject_and_stage(other.name, stages))
            and earlier[0] == later[0]
            and earlier[1] < later[1]
        }
        if earlier_columns:
            return earlier_columns[max(earlier_columns)]
    return None


def order(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose that a date is not before the one that it follows. The suggester quotes the two names."""
    # The check on end_datetime covers end_date.
    if any(other.name.lower() == f"{column.name.lower()}time" and other.values for other in table.columns):
        return
    if column.kind in DATE_AND_TIME_KINDS and (earlier := _earlier_column(table, column)):
        yield Proposal(
            "expression",
            {"expression": "{0} >= {1}"},
            f"it should not be before {earlier.name}",
            Priority.HIGH,
            max_bad_share=0.05,
            other_columns=(earlier.name,),
        )


def not_in_future(table: TableProfile, column: ColumnProfile) -> Iterator[Proposal]:
    """Propose that nobody is born after today."""
    if column.kind == "date" and names.contains_any_phrase(column.name, "birth(date|day)? dob"):
        yield Proposal(
            "expression",
            {"expression": "{0} <= current_date"},
            "a date of birth cannot be in the future",
            Priority.HIGH,
            expression_dimension="validity",
        )
