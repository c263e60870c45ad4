"""Bounds the time spent on lineage, as parsing a model's SQL takes a few milliseconds."""

from collections.abc import Sequence

from dq.model.records import Graph
from dq.model.symptoms import FaultLineage, Lead, Symptom

# The search for causes stops after reading this many models, except where a parent has a fitting fault.
MAX_MODELS_FOR_CAUSES = 100
# The search for suspects may then read this many more.
MAX_MODELS_FOR_SUSPECTS = 60


class LineageBudget:
    def __init__(self, lineage: FaultLineage, graph: Graph) -> None:
        self._lineage = lineage
        self._model_ids = graph.models
        self._read_ids: set[str] = set()
        self._limit = MAX_MODELS_FOR_CAUSES
        self.read_test = lineage.read_test
        # True if a symptom was not followed for want of budget.
        self.has_run_out = False

    @property
    def is_spent(self) -> bool:
        return len(self._read_ids) >= self._limit

    def extend_for_suspects(self) -> None:
        self._limit = max(self._limit, len(self._read_ids)) + MAX_MODELS_FOR_SUSPECTS

    def leads_for(self, symptom: Symptom, *, is_promising: bool = False) -> Sequence[Lead]:
        """Return the symptom's leads, or none if the budget is spent and the symptom is not promising."""
        if symptom.asset in self._model_ids and symptom.asset not in self._read_ids:
            if self.is_spent and not is_promising:
                self.has_run_out = True
                return ()
            self._read_ids.add(symptom.asset)
        return self._lineage.leads_for(symptom)
