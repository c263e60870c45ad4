"""What lies downstream of an asset."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from dq.model.records import Graph

NAMED_EXPOSURES = 5


class Reach(Struct, frozen=True, gc=False):
    models: int
    exposures: int
    # The first few, by name.
    exposure_names: tuple[str, ...]

    @property
    def rank(self) -> tuple[int, int]:
        """Sorts the widest reach first."""
        return -self.models - self.exposures, -self.exposures


class AssetGraph:
    """Descendants are bit sets, built in one pass, so that a deep project costs no walk per asset."""

    def __init__(self, graph: Graph) -> None:
        self.parents = graph.parents
        self.children: dict[str, list[str]] = defaultdict(list)
        for child, parents in graph.parents.items():
            for parent in dict.fromkeys(parents):
                self.children[parent].append(child)

        exposures = sorted(graph.exposures, key=graph.exposures.__getitem__)
        self._exposure_names = [graph.exposures[key] for key in exposures]
        place = {key: index for index, key in enumerate([*exposures, *graph.models])}

        self._below: dict[str, int] = defaultdict(int)
        waiting = {key: len(children) for key, children in self.children.items()}
        ready = [key for key in graph.parents if key not in waiting]
        while ready:
            key = ready.pop()
            bits = self._below[key] | (1 << place[key] if key in place else 0)
            for parent in dict.fromkeys(graph.parents.get(key, ())):
                self._below[parent] |= bits
                waiting[parent] -= 1
                if not waiting[parent]:
                    ready.append(parent)

    def reach(self, keys: Iterable[str]) -> Reach:
        bits = 0
        for key in keys:
            bits |= self._below.get(key, 0)
        models = (bits >> len(self._exposure_names)).bit_count()
        bits &= (1 << len(self._exposure_names)) - 1
        exposures = bits.bit_count()
        names: list[str] = []
        while bits and len(names) < NAMED_EXPOSURES:
            names.append(self._exposure_names[(bits & -bits).bit_length() - 1])
            bits &= bits - 1
        return Reach(models, exposures, tuple(names))


def walk(start: set[str], edges: Mapping[str, list[str]], depth: int | None) -> set[str]:
    """All within `depth` steps of `start`."""
    seen, front, steps = set(start), start, 0
    while front and steps != depth:
        front = {next_key for key in front for next_key in edges.get(key, ())} - seen
        seen |= front
        steps += 1
    return seen
