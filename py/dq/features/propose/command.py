"""The steps of `dq rules propose`: read the requests, try their rules, and add those if asked."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal, NamedTuple

from dq.dbt.compat.session import Session, open_session
from dq.dbt.connection import Connection
from dq.features.language_model import translator
from dq.features.profile.filters import declared_filters
from dq.features.profile.profiler import Profiler
from dq.features.profile.records import TableProfile
from dq.features.propose.rules import Rule, as_rules, check_for_statement, check_for_suggestion
from dq.features.rules.adding import add_rules, find_ruleset, with_free_aliases
from dq.features.rules.library import Library
from dq.features.rules.trial import Trial, try_rules
from dq.features.statements import tables_for_reading
from dq.features.suggest.suggester import Suggester
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.workspace import Workspace, read_workspace
from dq.sentences import read_request, with_qualifiers
from dq.sentences.records import Unread
from dq.sentences.tokens import Sentence
from dq.warehouse.tables import Relation, Warehouse, open_warehouse

# "profile" means that there was no request, and dq proposed what the table lacks.
ReadBy = Literal["grammar", "model", "profile"]

# A few rows that all fail say little about whether a sentence was misread.
_MIN_ROWS_TO_DOUBT = 10


class Draft(NamedTuple):
    """The rules for one sentence, before they are tried."""

    sentence: str
    rules: list[Rule]
    read_by: ReadBy
    # True if dq had to guess what a word means.
    is_guess: bool = False


class Proposal(NamedTuple):
    sentence: str
    read_by: ReadBy
    trial: Trial


class Repeat(NamedTuple):
    """A sentence that a rule of the ruleset, or an earlier proposal, says already."""

    sentence: str
    alias: str


class Proposals(NamedTuple):
    asset: Asset
    proposed: list[Proposal]
    repeats: list[Repeat]
    # The sentences that gave no rule.
    unread: list[Unread]
    # None unless the rules were applied.
    written_files: list[str] | None
    # Why the language model could not be asked.
    endpoint_failure: str | None


@contextmanager
def open_proposer(
    connection: Connection, asset_name: str, *, shows_database_messages: bool
) -> Iterator["Proposer"]:
    with open_session(connection) as session:
        workspace = read_workspace(session.project, session.artifacts)
        asset = workspace.asset_named(asset_name)
        if not workspace.is_in_root_project(asset.id):
            raise DqError(f"{asset.label} belongs to another package, whose YAML dq does not change.")
        filters = declared_filters(workspace)
        with open_warehouse(
            session, shows_database_messages=shows_database_messages, filters=filters
        ) as warehouse:
            yield Proposer(session, workspace, warehouse, asset)


class Proposer:
    def __init__(self, session: Session, workspace: Workspace, warehouse: Warehouse, asset: Asset) -> None:
        self._session = session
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

    def propose(self, requests: Sequence[Sentence] | None, *, applies: bool) -> Proposals:
        """Propose rules for the requests or, if they are None, for what the table most lacks."""
        drafts, unread = (self._draft_what_is_lacking(), []) if requests is None else self._draft(requests)
        endpoint_failure = None
        if unread and self._workspace.settings.language_model:
            translations = translator.translate(*self._arguments_for_model(unread))
            drafts += [Draft(found.sentence, found.rules, "model") for found in translations if found.rules]
            unread = [
                Unread(text, f"{reason}; {translation.reason}")
                for (text, reason), translation in zip(unread, translations, strict=True)
                if not translation.rules
            ]
            endpoint_failure = next(
                (found.reason for found in translations if found.has_endpoint_failed), None
            )
        proposed, repeats, refused = self._try(drafts)
        rules = [proposal.trial.rule for proposal in proposed]
        written_files: list[str] | None = [] if applies else None
        if applies and rules:
            written_files = add_rules(self._session, self._workspace, self._warehouse, self._asset, rules)
        return Proposals(self._asset, proposed, repeats, unread + refused, written_files, endpoint_failure)

    def requests_for_model(self, requests: Sequence[Sentence]) -> list[dict[str, Any]]:
        """Return what `propose` would send to the language model, and send nothing."""
        _, unread = self._draft(requests)
        has_model = self._workspace.settings.language_model is not None
        return translator.requests_to_send(*self._arguments_for_model(unread)) if unread and has_model else []

    def _arguments_for_model(
        self, unread: Sequence[Unread]
    ) -> tuple[list[str], Asset, Workspace, Warehouse, TableProfile]:
        return [text for text, _ in unread], self._asset, self._workspace, self._warehouse, self._profile

    @cached_property
    def _profile(self) -> TableProfile:
        model = self._workspace.settings.language_model
        (profile,) = Profiler(self._warehouse, self._workspace).profile(
            [self._asset], wants_values=lambda _: bool(model and model.send_values)
        )
        if profile.error:
            raise DqError(f"{self._asset.label} cannot be read: {profile.error}")
        return profile

    def _draft(self, requests: Sequence[Sentence]) -> tuple[list[Draft], list[Unread]]:
        table = tables_for_reading(self._workspace, self._warehouse, [self._profile])[self._asset.id]
        drafts, unread = [], []
        for sentence in with_qualifiers(requests, table):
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
                rules = as_rules(checks, sentence.text, self._templates, self._relation)
                is_guess = any(statement.certainty != "certain" for statement in statements)
                drafts.append(Draft(sentence.text, rules, "grammar", is_guess))
        return drafts, unread

    def _draft_what_is_lacking(self) -> list[Draft]:
        suggester = Suggester(self._workspace, self._warehouse, 0, lists_values=False)
        suggestions = suggester.suggest([self._asset], None, (), lists_all=False, closes_gaps=True)
        drafts = []
        for suggestion in suggestions.suggested:
            # A rule is judged by its thresholds, and a monitor has better ones of its own.
            if suggestion.candidate.check != "historical_stability":
                check = suggestion.candidate.check.replace("_", " ")
                name = f"{suggestion.column or self._asset.label} {check}: {suggestion.candidate.evidence}"
                rules = as_rules([check_for_suggestion(suggestion)], name, self._templates, self._relation)
                drafts.append(Draft(name, rules, "profile"))
        return drafts

    def _try(self, drafts: Sequence[Draft]) -> tuple[list[Proposal], list[Repeat], list[Unread]]:
        """Return the valid rules that the ruleset lacks. A sentence gives all its rules or none."""
        rules = with_free_aliases([rule for draft in drafts for rule in draft.rules], self._ruleset)
        trials = iter(try_rules(self._workspace, self._warehouse, self._asset, rules))
        existing_rules = self._ruleset.rules if self._ruleset else []
        aliases_by_meaning = {rule.meaning: rule.alias for rule in existing_rules}
        proposed: list[Proposal] = []
        repeats: list[Repeat] = []
        refused: list[Unread] = []
        for draft in drafts:
            own_trials = [next(trials) for _ in draft.rules]
            new_trials = [trial for trial in own_trials if trial.meaning not in aliases_by_meaning]
            if problems := [problem for trial in own_trials for problem in trial.problems]:
                refused.append(Unread(draft.sentence, f"its rule is not valid: {problems[0]}"))
            elif not new_trials:
                repeats.append(Repeat(draft.sentence, aliases_by_meaning[own_trials[0].meaning]))
            elif draft.is_guess and any(map(_fails_nearly_everywhere, new_trials)):
                reason = "dq had to guess, and its guess fails on nearly all rows; name the columns exactly"
                refused.append(Unread(draft.sentence, reason))
            else:
                proposed += (Proposal(draft.sentence, draft.read_by, trial) for trial in new_trials)
                aliases_by_meaning |= {trial.meaning: trial.rule["alias"] for trial in new_trials}
        return proposed, repeats, refused


def _fails_nearly_everywhere(trial: Trial) -> bool:
    rows = trial.rows_scanned or 0
    return trial.holds is False and rows >= _MIN_ROWS_TO_DOUBT and (trial.failed_rows or 0) >= 0.9 * rows
