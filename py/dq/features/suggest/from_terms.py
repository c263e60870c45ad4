"""Proposes checks from business terms. A column names its terms, and the glossary gives their checks."""

from collections.abc import Iterator

from dq.features.suggest.records import Candidate, Priority
from dq.model.errors import closest_match
from dq.project.glossary import terms_of
from dq.project.workspace import Workspace


def term_candidates(workspace: Workspace, asset_id: str, notices: list[str]) -> Iterator[Candidate]:
    """Yield the checks of each term on the asset's columns. An unknown term adds a line to `notices`."""
    for column in workspace.documents.assets[asset_id].columns.values():
        for term_name in terms_of(column):
            term = workspace.glossary.get(term_name.lower())
            if term is None:
                guess = closest_match(term_name.lower(), workspace.glossary, cutoff=0.6)
                notices.append(
                    f"{workspace.label(asset_id)}.{column.name} has the term '{term_name}', "
                    "but no glossary does." + (f" Did you mean '{guess}'?" if guess else "")
                )
                continue
            evidence = f"the term '{term.name}' asks for it"
            for check, arguments in term.constraints.items():
                yield Candidate(
                    asset_id,
                    (column.name,),
                    check,
                    arguments,
                    "term",
                    evidence,
                    Priority.DECLARED,
                    may_fail=True,
                )
