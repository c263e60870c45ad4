"""How a run is packed, so that its size depends on its own checks and not on all that ever existed."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from operator import sub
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


def unpack_codes(packed: bytes) -> dict[int, bytes]:
    return unpack(packed, dict[int, bytes])


def codes_by_slot(packed: bytes) -> dict[int, int]:
    codes: dict[int, int] = {}
    for block, block_codes in unpack_codes(packed).items():
        codes.update(enumerate(block_codes, block * BLOCK_SIZE))
    return codes


def pack_layout(number_by_slot: Mapping[int, int]) -> bytes:
    """Pack the number of the definition in each slot. Both go as steps from the last, which are mostly 1."""
    slots = sorted(number_by_slot)
    columns = slots, [number_by_slot[slot] for slot in slots]
    return pack([list(map(sub, column, [0, *column])) for column in columns])


def unpack_layout(packed: bytes) -> dict[int, int]:
    slot_steps, number_steps = unpack(packed, tuple[list[int], list[int]])
    return dict(zip(accumulate(slot_steps), accumulate(number_steps), strict=False))


class Trails:
    """The codes of many runs, arranged so that one slot's codes are a single slice."""

    def __init__(self, packed_runs: Iterable[bytes]) -> None:
        # For each block: the first run that has it, and its codes in each run from that one on.
        self._blocks: dict[int, tuple[int, bytearray]] = {}
        for run, packed in enumerate(packed_runs):
            for block, codes in unpack_codes(packed).items():
                first_run, rows = self._blocks.setdefault(block, (run, bytearray()))
                rows += bytes((run - first_run) * BLOCK_SIZE - len(rows)) + codes[:BLOCK_SIZE]

    def has(self, code: int) -> bool:
        return any(code in rows for _, rows in self._blocks.values())

    def trail(self, slot: int, last_run: int) -> bytes:
        first_run, rows = self._blocks.get(slot // BLOCK_SIZE, (0, b""))
        trail = bytes(first_run) + rows[slot % BLOCK_SIZE :: BLOCK_SIZE]
        return trail[: last_run + 1].ljust(last_run + 1, b"\0")
