"""Gives each check a slot: a small integer that it keeps from run to run, and that indexes its results."""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import cached_property

from dq.history.packing import pack, unpack
from dq.model.identity import are_twin_keys
from dq.model.records import Definition

_NO_SLOT = -1


class Slots:
    """The slots of one project on one schema. All its targets share them.

    A check is recognized by its key (see model/identity.py). The *nearby run* is the recorded run closest in
    time, whose checks are nearly always the same, so that most slots can be copied from it.
    """

    def __init__(self, connection: sqlite3.Connection, project: str, location: str) -> None:
        self._execute = connection.execute
        self._project_and_location = project, location
        self._unsaved_slots: dict[str, int] = {}
        # Loading `_slot_by_key` sets this, so do not use it before then.
        self._next_free_slot = 0

    @cached_property
    def _slot_by_key(self) -> dict[str, int]:
        """The slot of every key that was ever stored. It is read only when a key is not in the nearby run."""
        slot_by_key: dict[str, int] = {}
        query = "select added from slots where (project, location) = (?, ?) order by id"
        for (packed_batch,) in self._execute(query, self._project_and_location):
            batch = unpack(packed_batch, dict[str, int])
            slot_by_key |= batch
            self._next_free_slot = max(self._next_free_slot, max(batch.values(), default=-1) + 1)
        return slot_by_key

    def assign(self, checks: Sequence[Definition], nearby_checks: Mapping[int, Definition]) -> list[int]:
        """Return a slot for each check. `nearby_checks` holds the checks of the nearby run, by slot."""
        nearby_slot_by_key = {check.key: slot for slot, check in nearby_checks.items()}
        slots = [nearby_slot_by_key.get(check.key, _NO_SLOT) for check in checks]
        if _NO_SLOT not in slots:
            return slots
        nearby_slot_by_id = {check.id: slot for slot, check in nearby_checks.items()}
        slot_by_key = self._slot_by_key
        # This holds _NO_SLOT too, so a lookup that finds nothing counts as taken.
        taken_slots = set(slots)
        unassigned_positions = [position for position, slot in enumerate(slots) if slot == _NO_SLOT]

        # A check's key changes when a twin, which differs from it in its thresholds alone, is added or
        # removed. The check keeps its slot.
        for position in unassigned_positions:
            check = checks[position]
            slot = nearby_slot_by_id.get(check.id, _NO_SLOT)
            if slot not in taken_slots and are_twin_keys(check.key, nearby_checks[slot].key, check.id):
                slots[position] = slot
                taken_slots.add(slot)

        # Any other check gets the slot that its key once had, if that is free, and otherwise a new one.
        for position in unassigned_positions:
            key, slot = checks[position].key, slots[position]
            if slot == _NO_SLOT:
                slot = slot_by_key.get(key, _NO_SLOT)
                if slot in taken_slots:
                    slot = self._next_free_slot
                    self._next_free_slot += 1
                slots[position] = slot
                taken_slots.add(slot)
            if slot_by_key.get(key) != slot:
                slot_by_key[key] = self._unsaved_slots[key] = slot
        return slots

    def save(self) -> None:
        """Store the slots that `assign` has given to new or changed keys."""
        if self._unsaved_slots:
            statement = "insert into slots (project, location, added) values (?, ?, ?)"
            self._execute(statement, (*self._project_and_location, pack(self._unsaved_slots)))
            self._unsaved_slots = {}
