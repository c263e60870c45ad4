"""See how good a dbt project's data is, what to fix first and what nobody checks.

The names here are the public API, which docs/api.md describes. Everything in the subpackages is internal.

    card = dq.score("target")
    print(card.score, card.issues)
"""

from typing import TYPE_CHECKING

__all__ = ["DqError", "GateResult", "ScoreResult", "daily_scores", "gate", "score"]

if TYPE_CHECKING:
    from dq.features.api import DqError, GateResult, ScoreResult, daily_scores, gate, score
else:
    # Every command imports this package, so the API is loaded only when one of its names is used.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'dq' has no attribute {name!r}")

        from dq.features import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__})
