"""How a run is packed, so that its size depends on its own checks and not on all that ever existed."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

import msgspec

# A run's codes are stored in blocks of this many slots. A block in which it has no check is left out.
BLOCK_SIZE = 1024

T = TypeVar("T")


def pack(content: object) -> bytes:
    """zlib's checksum finds damage that SQLite cannot see."""
    return zlib.compress(msgspec.msgpack.encode(content), 1)


def unpack(packed: bytes, shape: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=shape)


def pack_codes(slots: Iterable[int], codes: Iterable[int]) -> bytes:
    blocks: dict[int, bytearray] = defaultdict(lambda: bytearray(BLOCK_SIZE))
    for slot, code in zip(slots, codes, strict=True):
        blocks[slot // BLOCK_SIZE][slot % BLOCK_SIZE] = code
    return pack({block: bytes(block_codes).rstrip(b"\0") for block, block_codes in blocks.items()})


def pack_layout(number_by_slot: Mapping[int, int]) -> bytes:
    """Pack the number of the definition in each slot, as spans of [first slot, first number, length]."""
    spans: list[list[int]] = []
    next_slot = next_number = -1
    for slot, number in sorted(number_by_slot.items()):
        if slot == next_slot and number == next_number:
            spans[-1][2] += 1
        else:
            spans.append([slot, number, 1])
        next_slot, next_number = slot + 1, number + 1
    return pack(spans)


def unpack_layout(packed: bytes) -> dict[int, int]:
    number_by_slot: dict[int, int] = {}
    for slot, number, length in unpack(packed, list[tuple[int, int, int]]):
        number_by_slot.update(zip(range(slot, slot + length), range(number, number + length), strict=True))
    return number_by_slot


class Trails:
    """The codes of many runs, arranged so that one slot's codes are a single slice."""

    def __init__(self) -> None:
        self._runs = 0
        # For each block: the first run that has it, and its codes in each run from that one on.
        self._blocks: dict[int, tuple[int, bytearray]] = {}

    def append(self, packed_codes: bytes) -> None:
        for block, codes in unpack(packed_codes, dict[int, bytes]).items():
            first_run, rows = self._blocks.setdefault(block, (self._runs, bytearray()))
            rows += bytes((self._runs - first_run) * BLOCK_SIZE - len(rows)) + codes[:BLOCK_SIZE]
        self._runs += 1

    def code(self, slot: int, run: int) -> int:
        first_run, rows = self._blocks.get(slot // BLOCK_SIZE, (0, b""))
        offset = (run - first_run) * BLOCK_SIZE + slot % BLOCK_SIZE
        return rows[offset] if 0 <= offset < len(rows) else 0

    def trail(self, slot: int, last_run: int) -> bytes:
        first_run, rows = self._blocks.get(slot // BLOCK_SIZE, (0, b""))
        trail = bytes(first_run) + rows[slot % BLOCK_SIZE :: BLOCK_SIZE]
        return trail[: last_run + 1].ljust(last_run + 1, b"\0")
