"""Remembers which fault explains which. A fault has at most one cause, so two causes never merge."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from dq.scoring.incidents.faults import Fault

# Why a fault is put down to another:
# - "flow": the cause has the same symptom, further upstream.
# - "effect": the cause has another symptom, which would give this one.
# - "same table": both are on one table, and look like two views of one fault.
# - "skip": dbt skipped the model because of the cause, or together with it.
# - "parent": the cause is the suspected parent of orphans in several tables.
# - "origin": the cause is the suspected column or table from which several faulty ones are made.
LinkReason = Literal["flow", "effect", "same table", "skip", "parent", "origin"]


class Link(NamedTuple):
    cause: Fault
    reason: LinkReason


class FaultLinks:
    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        self.links: dict[Fault, Link] = {}
        # A fault further up the same chain of links, which spares walking a long chain again.
        self._shortcuts: dict[Fault, Fault] = {}

    def add(self, fault: Fault, cause: Fault, reason: LinkReason) -> None:
        self.links[fault] = Link(cause, reason)
        self._shortcuts[fault] = cause

    def root_of(self, fault: Fault) -> Fault:
        """Return the fault at the start of the chain of causes, which may be the fault itself."""
        chain = []
        while fault in self._shortcuts:
            chain.append(fault)
            fault = self._shortcuts[fault]
        self._shortcuts.update(dict.fromkeys(chain, fault))
        return fault

    def roots(self) -> list[Fault]:
        """Return the faults that have no cause."""
        return [fault for fault in self.faults if fault not in self.links]
