"""Proposes checks from business terms. A column names its terms, and the glossary gives their checks."""

from collections.abc import Iterator

from dq.features.suggest.records import Candidate, Priority
from dq.model.errors import closest_match
from dq.project.glossary import terms_of
from dq.project.workspace import Workspace


def term_candidates(workspace: Workspace, asset_id: str) -> Iterator[Candidate]:
    """Yield the checks of each term on the asset's columns."""
    for column in workspace.documents.assets[asset_id].columns.values():
        for term in filter(None, (workspace.glossary.get(name.lower()) for name in terms_of(column))):
            for check, arguments in term.constraints.items():
                yield Candidate(
                    asset_id,
                    (column.name,),
                    check,
                    arguments,
                    origin="term",
                    evidence=f"the term '{term.name}' asks for it",
                    priority=Priority.ESSENTIAL,
                    is_declared=True,
                    can_stop_build=True,
                )


def unknown_term_notices(workspace: Workspace, asset_id: str) -> Iterator[str]:
    for column in workspace.documents.assets[asset_id].columns.values():
        for term_name in terms_of(column):
            if term_name.lower() not in workspace.glossary:
                guess = closest_match(term_name.lower(), workspace.glossary, cutoff=0.6)
                yield (
                    f"{workspace.label(asset_id)}.{column.name} has the term '{term_name}', "
                    "but no glossary does." + (f" Did you mean '{guess}'?" if guess else "")
                )
