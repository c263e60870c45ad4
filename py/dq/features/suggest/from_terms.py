"""Checks that follow from the business terms on columns."""

from collections.abc import Iterator

from dq.features.suggest.records import Candidate
from dq.model.errors import nearest
from dq.project.glossary import terms_of
from dq.project.workspace import Workspace


def from_terms(workspace: Workspace, asset: str, notices: list[str]) -> Iterator[Candidate]:
    for column in workspace.documents.assets[asset].columns.values():
        for name in terms_of(column):
            term = workspace.glossary.get(name.lower())
            if term is None:
                guess = nearest(name.lower(), workspace.glossary, cutoff=0.6)
                notices.append(
                    f"{workspace.label(asset)}.{column.name} has the term '{name}', but no glossary does."
                    + (f" Did you mean '{guess}'?" if guess else "")
                )
                continue
            for check, arguments in term.constraints.items():
                yield Candidate(
                    asset, (column.name,), check, arguments, "term", f"the term '{term.name}' asks for it"
                )
