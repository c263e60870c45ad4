"""Finds what lies upstream and downstream of a node in dbt's DAG."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from dq.model.records import Graph

MAX_EXPOSURES_NAMED = 5


class Reach(Struct, frozen=True, gc=False):
    """How many models (snapshots included) and exposures lie downstream of an asset."""

    models: int
    exposures: int
    # The names of the first few exposures, in alphabetical order.
    exposure_names: tuple[str, ...]

    @property
    def rank(self) -> tuple[int, int]:
        """Return a sort key that puts the widest reach first."""
        return -self.models - self.exposures, -self.exposures


class AssetGraph:
    """The parents, children and reach of each node of a project, by dbt's unique id.

    A node's descendants are stored as one integer, with a bit for each exposure and model in the project.
    The lowest bits stand for the exposures, in order of name. All these bit sets are built in one pass,
    which is much quicker in a deep project than walking the graph from each node.
    """

    def __init__(self, graph: Graph) -> None:
        self.parents = graph.parents
        self.shared_tables = graph.shared_tables
        self.children: dict[str, list[str]] = defaultdict(list)
        for child, parents in graph.parents.items():
            for parent in dict.fromkeys(parents):
                self.children[parent].append(child)

        exposure_ids = sorted(graph.exposures, key=graph.exposures.__getitem__)
        self._exposure_names = [graph.exposures[exposure_id] for exposure_id in exposure_ids]
        bit_positions = {node: position for position, node in enumerate([*exposure_ids, *graph.models])}

        # Work upwards from the leaves. A node is ready once all its children have been added to its set.
        self._descendants: dict[str, int] = defaultdict(int)
        pending_children = {node: len(children) for node, children in self.children.items()}
        ready_nodes = [node for node in graph.parents if node not in pending_children]
        self._nodes_from_leaves: list[str] = []
        while ready_nodes:
            node = ready_nodes.pop()
            self._nodes_from_leaves.append(node)
            node_bit = 1 << bit_positions[node] if node in bit_positions else 0
            node_and_descendants = self._descendants[node] | node_bit
            for parent in dict.fromkeys(graph.parents.get(node, ())):
                self._descendants[parent] |= node_and_descendants
                pending_children[parent] -= 1
                if not pending_children[parent]:
                    ready_nodes.append(parent)

    def reach(self, node_ids: Iterable[str]) -> Reach:
        """Count what lies downstream of any of these nodes, under any name of their tables."""
        descendants = 0
        for node_id in node_ids:
            for table_id in self.shared_tables.get(node_id, (node_id,)):
                descendants |= self._descendants.get(table_id, 0)
        model_count = (descendants >> len(self._exposure_names)).bit_count()
        exposure_bits = descendants & ((1 << len(self._exposure_names)) - 1)
        names = (
            self._exposure_names[position] for position in lowest_bits(exposure_bits, MAX_EXPOSURES_NAMED)
        )
        return Reach(model_count, exposure_bits.bit_count(), tuple(names))

    def inherited_bits(self, bits_by_node: Mapping[str, int]) -> dict[str, int]:
        """Return for each node the union of the bit sets of the nodes that feed it or are its table."""
        inherited: dict[str, int] = defaultdict(int)
        # dbt's DAG does not link the nodes of one table, so bits that cross between them need another pass.
        needs_pass = True
        while needs_pass:
            needs_pass = False
            for node in reversed(self._nodes_from_leaves):
                if bits := inherited[node] | bits_by_node.get(node, 0):
                    for child in self.children.get(node, ()):
                        inherited[child] |= bits
                    for other in self.shared_tables.get(node, ()):
                        if new_bits := bits & ~(inherited[other] | bits_by_node.get(other, 0)):
                            inherited[other] |= new_bits
                            needs_pass = True
        return inherited


def lowest_bits(bits: int, limit: int) -> list[int]:
    """Return the positions of the lowest bits that are set, at most `limit` of them."""
    positions: list[int] = []
    while bits and len(positions) < limit:
        lowest_bit = bits & -bits
        positions.append(lowest_bit.bit_length() - 1)
        bits ^= lowest_bit
    return positions


def walk(start: set[str], edges: Mapping[str, list[str]], depth: int | None) -> set[str]:
    """Return the nodes in `start` and all within `depth` steps along `edges`. None means any depth."""
    visited = set(start)
    frontier = start
    steps = 0
    while frontier and steps != depth:
        frontier = {neighbour for node in frontier for neighbour in edges.get(node, ())} - visited
        visited |= frontier
        steps += 1
    return visited
