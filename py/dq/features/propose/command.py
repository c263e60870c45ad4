"""The steps of `dq rules propose`: read the requests, try their rules, and add those if asked."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from dq.dbt.compat.session import open_session
from dq.dbt.connection import Connection
from dq.features.profile.filters import declared_filters
from dq.features.profile.profiler import Profiler
from dq.features.propose.rules import Rule, as_rules, check_for_statement, check_for_suggestion
from dq.features.rules.adding import add_rules, find_ruleset, with_free_aliases
from dq.features.rules.library import Library
from dq.features.rules.trial import Trial, try_rules
from dq.features.statements import tables_for_reading
from dq.features.suggest.suggester import Suggester
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.workspace import Workspace, read_workspace
from dq.sentences import read_request
from dq.sentences.records import Unread
from dq.sentences.tokens import Sentence
from dq.warehouse.tables import Relation, Warehouse, open_warehouse

# "profile" means that there was no request, and dq proposed what the table lacks.
ReadBy = Literal["grammar", "model", "profile"]


class Draft(NamedTuple):
    """The rules for one sentence, before they are tried."""

    sentence: str
    rules: list[Rule]
    read_by: ReadBy


class Proposal(NamedTuple):
    sentence: str
    read_by: ReadBy
    trial: Trial


class Proposals(NamedTuple):
    asset: Asset
    proposed: list[Proposal]
    # The sentences that gave no rule.
    unread: list[Unread]
    # None unless the rules were applied.
    written_files: list[str] | None


def propose_rules(
    connection: Connection,
    asset_name: str,
    requests: Sequence[Sentence] | None,
    *,
    applies: bool,
    shows_database_messages: bool,
) -> Proposals:
    """Propose rules for the requests or, if they are None, for what the table most lacks."""
    with open_session(connection) as session:
        workspace = read_workspace(session.project, session.artifacts)
        asset = workspace.asset_named(asset_name)
        if not workspace.is_in_root_project(asset.id):
            raise DqError(f"{asset.label} belongs to another package, whose YAML dq does not change.")
        filters = declared_filters(workspace)
        with open_warehouse(
            session, shows_database_messages=shows_database_messages, filters=filters
        ) as warehouse:
            proposer = _Proposer(workspace, warehouse, asset)
            drafts, unread = (
                (proposer.draft_what_is_lacking(), []) if requests is None else proposer.draft(requests)
            )
            proposed, refused = proposer.try_drafts(drafts)
            written_files = None
            if applies:
                rules = [proposal.trial.rule for proposal in proposed]
                written_files = add_rules(session, workspace, warehouse, asset, rules) if rules else []
    return Proposals(asset, proposed, unread + refused, written_files)


class _Proposer:
    def __init__(self, workspace: Workspace, warehouse: Warehouse, asset: Asset) -> None:
        self._workspace = workspace
        self._warehouse = warehouse
        self._asset = asset
        relation = warehouse.relations([asset.id])[asset.id]
        if not isinstance(relation, Relation):
            raise DqError(f"The columns of {asset.label} cannot be read; is it built? {relation}")
        self._relation = relation
        # The newest version of a template comes first.
        self._templates = Library(workspace.folder).search((), None, None)[::-1]
        self._ruleset = find_ruleset(workspace, asset)

    def draft(self, requests: Sequence[Sentence]) -> tuple[list[Draft], list[Unread]]:
        (profile,) = Profiler(self._warehouse, self._workspace).profile([self._asset])
        if profile.error:
            raise DqError(f"{self._asset.label} cannot be read: {profile.error}")
        table = tables_for_reading(self._workspace, self._warehouse, [profile])[self._asset.id]
        drafts, unread = [], []
        for sentence in requests:
            statements = read_request(sentence, table)
            if isinstance(statements, Unread):
                unread.append(statements)
            elif any(re.search(r"\{[{%#]", statement.where or "") for statement in statements):
                unread.append(Unread(sentence.text, "dbt would take a value in its condition for Jinja"))
            else:
                checks = [
                    check_for_statement(statement, table, self._relation, self._warehouse)
                    for statement in statements
                ]
                drafts.append(
                    Draft(
                        sentence.text,
                        as_rules(checks, sentence.text, self._templates, self._relation),
                        "grammar",
                    )
                )
        return drafts, unread

    def draft_what_is_lacking(self) -> list[Draft]:
        suggester = Suggester(self._workspace, self._warehouse, 0, lists_values=False)
        suggestions = suggester.suggest([self._asset], None, (), lists_all=False, closes_gaps=True)
        drafts = []
        for suggestion in suggestions.suggested:
            # A rule is judged by its thresholds, and a monitor has better ones of its own.
            if suggestion.candidate.check != "historical_stability":
                name = f"{suggestion.column or self._asset.label}: {suggestion.candidate.evidence}"
                drafts.append(
                    Draft(
                        name,
                        as_rules([check_for_suggestion(suggestion)], name, self._templates, self._relation),
                        "profile",
                    )
                )
        return drafts

    def try_drafts(self, drafts: Sequence[Draft]) -> tuple[list[Proposal], list[Unread]]:
        """Return the valid rules that the ruleset lacks. A sentence gives all its rules or none."""
        rules = with_free_aliases([rule for draft in drafts for rule in draft.rules], self._ruleset)
        trials = iter(try_rules(self._workspace, self._warehouse, self._asset, rules))
        aliases_by_checks = (
            {rule.meaning: rule.alias for rule in self._ruleset.rules} if self._ruleset else {}
        )
        proposed: list[Proposal] = []
        refused: list[Unread] = []
        for draft in drafts:
            own_trials = [next(trials) for _ in draft.rules]
            new_trials = [trial for trial in own_trials if trial.meaning not in aliases_by_checks]
            if problems := [problem for trial in own_trials for problem in trial.problems]:
                refused.append(Unread(draft.sentence, f"its rule is not valid: {problems[0]}"))
            elif not new_trials:
                refused.append(
                    Unread(
                        draft.sentence,
                        f"the rule {aliases_by_checks[own_trials[0].meaning]} says that already",
                    )
                )
            else:
                proposed += (Proposal(draft.sentence, draft.read_by, trial) for trial in new_trials)
        return proposed, refused
