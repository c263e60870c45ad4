"""The Python API that `import dq` offers. It runs the same code as the commands, but prints nothing."""

from dq.features.api.functions import daily_scores, gate, score
from dq.features.api.results import GateResult, ScoreResult
from dq.model.errors import DqError

__all__ = ["DqError", "GateResult", "ScoreResult", "daily_scores", "gate", "score"]
