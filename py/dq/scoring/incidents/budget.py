"""Bounds the time spent on lineage, as parsing a model's SQL takes a few milliseconds."""

from collections.abc import Sequence

from dq.model.records import Graph
from dq.model.symptoms import FaultLineage, Lead, Symptom

# Each of the two searches may read this many models without a sign that it will find a cause there.
MAX_MODELS_READ = 100


class LineageBudget:
    def __init__(self, lineage: FaultLineage, graph: Graph) -> None:
        self._lineage = lineage
        self._model_ids = graph.models
        self._read_ids: set[str] = set()
        self._models_left = MAX_MODELS_READ
        self.read_test = lineage.read_test
        # True if a symptom was not followed for want of budget.
        self.has_run_out = False

    def leads_for(self, symptom: Symptom, *, is_promising: bool = False) -> Sequence[Lead]:
        """Return the symptom's leads, or none if the budget is spent. A promising symptom costs nothing."""
        if not is_promising and symptom.asset in self._model_ids and symptom.asset not in self._read_ids:
            if not self._models_left:
                self.has_run_out = True
                return ()
            self._models_left -= 1
        self._read_ids.add(symptom.asset)
        return self._lineage.leads_for(symptom)
