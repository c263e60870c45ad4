"""What a rule proposes for a column."""

from typing import Any, NamedTuple

from dq.features.suggest.records import Priority
from dq.model.records import Dimension

# Fewer values than this show no pattern.
MIN_VALUES_FOR_PATTERN = 10


class Proposal(NamedTuple):
    """Candidate in records.py explains the fields."""

    check: str
    arguments: dict[str, Any]
    evidence: str
    priority: Priority
    # A few bad rows are a fault in the data, and more are a fault in the guess.
    max_bad_share: float = 0.01
    is_on_event_time: bool = False
    other_columns: tuple[str, ...] = ()
    expression_dimension: Dimension = "consistency"
