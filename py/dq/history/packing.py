"""Packs a run into compressed blobs, whose size does not grow with the checks that only other runs had.

Each check has a slot, a small integer that it keeps from run to run. A code is one byte that says how it
ended in a run, and its trail is its code in every run. history/__init__.py defines the other terms.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from operator import sub
from typing import TypeVar

import msgspec

# A run's codes are stored in blocks of this many slots. Blocks in which the run has no check are left out.
BLOCK_SIZE = 1024

T = TypeVar("T")


def pack(content: object) -> bytes:
    """Encode as MessagePack and compress. zlib's checksum also reveals damage that SQLite cannot see."""
    return zlib.compress(msgspec.msgpack.encode(content), 1)


def unpack(packed: bytes, content_type: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(packed), type=content_type)


def pack_codes(slots: Iterable[int], codes: Iterable[int]) -> bytes:
    """Pack the code of each slot. A slot that the run does not use reads as 0."""
    blocks: dict[int, bytearray] = defaultdict(lambda: bytearray(BLOCK_SIZE))
    for slot, code in zip(slots, codes, strict=True):
        blocks[slot // BLOCK_SIZE][slot % BLOCK_SIZE] = code
    return pack({block: bytes(block_codes).rstrip(b"\0") for block, block_codes in blocks.items()})


def _unpack_blocks(packed_codes: bytes) -> dict[int, bytes]:
    return unpack(packed_codes, dict[int, bytes])


def unpack_codes(packed_codes: bytes) -> dict[int, int]:
    """Return a run's codes by slot."""
    codes: dict[int, int] = {}
    for block, block_codes in _unpack_blocks(packed_codes).items():
        codes.update(enumerate(block_codes, block * BLOCK_SIZE))
    return codes


def pack_layout(number_by_slot: Mapping[int, int]) -> bytes:
    """Pack the number of the definition in each slot.

    Each slot and number is stored as its difference from the one before. That is mostly 1, which compresses
    well.
    """
    slots = sorted(number_by_slot)
    numbers = [number_by_slot[slot] for slot in slots]
    return pack([_differences(slots), _differences(numbers)])


def _differences(integers: list[int]) -> list[int]:
    """Return each integer minus the one before it: [5, 6, 9] gives [5, 1, 3]."""
    return list(map(sub, integers, [0, *integers]))


def unpack_layout(packed_layout: bytes) -> dict[int, int]:
    slot_differences, number_differences = unpack(packed_layout, tuple[list[int], list[int]])
    return dict(zip(accumulate(slot_differences), accumulate(number_differences), strict=False))


class Trails:
    """The codes of many runs, arranged so that one slice of a bytearray gives a slot's trail."""

    def __init__(self, packed_codes_by_run: Iterable[bytes]) -> None:
        # Each block has the index of the first run that uses it, and a grid of codes. The grid has a row of
        # BLOCK_SIZE bytes for each run from that one on, so each of its columns is a trail.
        self._blocks: dict[int, tuple[int, bytearray]] = {}
        for run_index, packed_codes in enumerate(packed_codes_by_run):
            for block, codes in _unpack_blocks(packed_codes).items():
                first_index, grid = self._blocks.setdefault(block, (run_index, bytearray()))
                # Zeros fill the grid up to the start of this run's row.
                row_start = (run_index - first_index) * BLOCK_SIZE
                grid += bytes(row_start - len(grid)) + codes[:BLOCK_SIZE]

    def has_code(self, code: int) -> bool:
        """Return whether any check has this code in any run."""
        return any(code in grid for _, grid in self._blocks.values())

    def slots(self) -> Iterator[int]:
        """Yield every slot that some run may use."""
        for block in self._blocks:
            yield from range(block * BLOCK_SIZE, (block + 1) * BLOCK_SIZE)

    def trail(self, slot: int, last_index: int) -> bytes:
        """Return the slot's code in each run, up to and including the one at `last_index`."""
        first_index, grid = self._blocks.get(slot // BLOCK_SIZE, (0, b""))
        # The runs before the grid's first row, and after its last, get the code 0.
        trail = bytes(first_index) + grid[slot % BLOCK_SIZE :: BLOCK_SIZE]
        return trail[: last_index + 1].ljust(last_index + 1, b"\0")
