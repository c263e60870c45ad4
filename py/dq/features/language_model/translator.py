"""Has the model translate sentences, and keeps only the rules that are safe, valid and could be run."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from dq.config.language_model import ModelSettings
from dq.features.language_model.answer import ANSWER_SCHEMA, Answer, BadAnswer, read_answer
from dq.features.language_model.client import ChatClient, EndpointError, Message, NoAnswer, plain_text
from dq.features.language_model.prompt import first_messages, repair_messages
from dq.features.profile.records import TableProfile
from dq.features.rules.trial import Trial, try_rules
from dq.features.rules.untrusted import unsafe_reasons, with_references
from dq.model.errors import DqError
from dq.model.records import Asset
from dq.project.workspace import Workspace
from dq.warehouse.tables import Warehouse

Validate = Callable[[Sequence[dict[str, Any]]], list[Trial]]

_MAX_ALIAS_WORDS = 6


class Translation(NamedTuple):
    """What the model made of one sentence: all its rules, or a reason for having none."""

    sentence: str
    # Each rule, with what running it showed.
    trials: Sequence[Trial] = ()
    reason: str | None = None
    # True if the reason is a fault of the endpoint, and says nothing about the sentence.
    has_endpoint_failed: bool = False

    @property
    def rules(self) -> list[dict[str, Any]]:
        """The rules as they would stand in a ruleset. Each has the sentence as its name."""
        return [dict(trial.rule) for trial in self.trials]


def requests_to_send(
    sentences: Sequence[str], asset: Asset, workspace: Workspace, warehouse: Warehouse, profile: TableProfile
) -> list[dict[str, Any]]:
    """Return the `url` and the `body` of the first request for each sentence, and send nothing."""
    client = ChatClient(require_model(workspace), ANSWER_SCHEMA)
    conversations = first_messages(sentences, asset, workspace, warehouse, profile)
    return [{"url": client.url, "body": client.body(messages)} for messages in conversations]


def translate(
    sentences: Sequence[str],
    asset: Asset,
    workspace: Workspace,
    warehouse: Warehouse,
    profile: TableProfile,
    validate: Validate | None = None,
) -> list[Translation]:
    """Return a translation of each sentence. Once the endpoint has failed, nothing more is sent.

    `validate` tries rules on the asset, and is `try_rules` by default.
    """
    validate = validate or partial(try_rules, workspace, warehouse, asset)
    client = ChatClient(require_model(workspace), ANSWER_SCHEMA)
    translator = _Translator(client, asset, workspace, warehouse, validate)
    translations: list[Translation] = []
    # A database's message can quote a row, and a rejected answer's problems go back to the model.
    with warehouse.withholding_messages():
        conversations = first_messages(sentences, asset, workspace, warehouse, profile)
        try:
            for sentence, messages in zip(sentences, conversations, strict=True):
                translations.append(translator.translate(sentence, messages))
        except EndpointError as error:
            translations += [
                Translation(
                    sentence, reason=f"the model could not be asked: {error}", has_endpoint_failed=True
                )
                for sentence in sentences[len(translations) :]
            ]
    return translations


def require_model(workspace: Workspace) -> ModelSettings:
    if workspace.settings.language_model is None:
        raise DqError("dq.yml names no model. Give `language_model` there, with an `endpoint` and a `name`.")
    return workspace.settings.language_model


class _Translator(NamedTuple):
    client: ChatClient
    asset: Asset
    workspace: Workspace
    warehouse: Warehouse
    validate: Validate

    def translate(self, sentence: str, messages: list[Message]) -> Translation:
        try:
            text = self.client.complete(messages)
            try:
                return self._accept(sentence, text)
            except BadAnswer as error:
                repair = repair_messages(text, str(error).splitlines())
                return self._accept(sentence, self.client.complete(messages + repair))
        except NoAnswer as error:
            return Translation(sentence, reason=str(error))
        except BadAnswer as error:
            return Translation(sentence, reason=f"the model's answer was rejected: {plain_text(str(error))}")

    def _accept(self, sentence: str, text: str) -> Translation:
        """Raise BadAnswer, with a line for each problem, unless every rule of the answer passes."""
        answer = read_answer(text)
        if answer.cannot_tell:
            return Translation(sentence, reason=f"the model cannot tell: {plain_text(answer.cannot_tell)}")
        rules = self._safe_rules(answer)
        trials = self.validate(
            [{"alias": _alias(sentence, index), "name": sentence, **rule} for index, rule in enumerate(rules)]
        )
        _reject_if_any([trial.problems for trial in trials])
        return Translation(sentence, trials)

    def _safe_rules(self, answer: Answer) -> list[dict[str, Any]]:
        rules = [answered.as_rule() for answered in answer.rules]
        rules = [rule for index, rule in enumerate(rules) if rule not in rules[:index]]
        _reject_if_any([unsafe_reasons(rule, self.workspace, self.warehouse, self.asset) for rule in rules])
        return [with_references(rule, self.workspace, self.warehouse) for rule in rules]


def _reject_if_any(problems_of_rules: Sequence[Sequence[str]]) -> None:
    lines = [
        f"Rule {number}: {plain_text(problem, 400)}"
        for number, problems in enumerate(problems_of_rules, 1)
        for problem in problems
    ]
    if lines:
        raise BadAnswer("\n".join(lines))


def _alias(sentence: str, index: int) -> str:
    words = re.findall(r"[a-z0-9]+", sentence.lower())[:_MAX_ALIAS_WORDS] or ["rule"]
    return "_".join([*words, str(index + 1)] if index else words)
