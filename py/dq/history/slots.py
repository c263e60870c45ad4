"""Each check's slot: a small number that it keeps from run to run, and by which its results are stored."""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import cached_property

from dq.history.packing import pack, unpack
from dq.model.identity import are_twin_keys
from dq.model.records import Definition


class Slots:
    """The slots of one project on one schema. All its targets share them."""

    def __init__(self, connection: sqlite3.Connection, project: str, location: str) -> None:
        self._execute, self._place = connection.execute, (project, location)
        self._unsaved: dict[str, int] = {}
        self._count = 0

    @cached_property
    def _by_key(self) -> dict[str, int]:
        by_key: dict[str, int] = {}
        query = "select added from slots where (project, location) = (?, ?) order by id"
        for (packed,) in self._execute(query, self._place):
            added = unpack(packed, dict[str, int])
            by_key |= added
            self._count = max(self._count, max(added.values(), default=-1) + 1)
        return by_key

    def assign(self, checks: Sequence[Definition], nearby: Mapping[int, Definition]) -> list[int]:
        """Return a slot for each check. `nearby` holds the checks of the run before, by slot.

        A check's key changes when a second check that asks the same is added or removed. It keeps its slot.
        """
        nearby_by_key = {check.key: slot for slot, check in nearby.items()}
        slots = [nearby_by_key.get(check.key, -1) for check in checks]
        if -1 not in slots:
            return slots
        nearby_by_id = {check.id: slot for slot, check in nearby.items()}
        taken, by_key = set(slots), self._by_key
        unplaced = [index for index, slot in enumerate(slots) if slot < 0]
        for index in unplaced:
            check = checks[index]
            slot = nearby_by_id.get(check.id, -1)
            if slot not in taken and are_twin_keys(check.key, nearby[slot].key, check.id):
                slots[index] = slot
                taken.add(slot)
        for index in unplaced:
            key = checks[index].key
            if slots[index] < 0:
                slots[index] = by_key.get(key, -1)
                if slots[index] in taken:
                    slots[index], self._count = self._count, self._count + 1
                taken.add(slots[index])
            if by_key.get(key) != slots[index]:
                by_key[key] = self._unsaved[key] = slots[index]
        return slots

    def save(self) -> None:
        if self._unsaved:
            statement = "insert into slots (project, location, added) values (?, ?, ?)"
            self._execute(statement, (*self._place, pack(self._unsaved)))
            self._unsaved = {}
