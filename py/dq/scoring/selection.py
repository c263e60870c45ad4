"""Applies --select and --exclude, in dbt's syntax.

Spaces separate selectors, and mean "or". Commas separate the terms of one selector, and mean "and". A `+`
before or after a term adds what lies upstream or downstream, and an `@` before it adds what lies downstream
and all that feeds that. An asset is a table, and a check is a test.
"""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dq.model.errors import DqError, closest_match
from dq.model.records import Asset, Check, Definition, Run
from dq.scoring.graph import AssetGraph, walk
from dq.scoring.node_methods import NODE_METHODS, find_nodes, is_node_method

CheckPredicate = Callable[[Definition], bool]

# A term such as "2+tag:finance+". `up` and `down` are the depths, and are empty for no limit.
_TERM = re.compile(
    r"(?P<at>@)?(?:(?P<up>\d{0,4})\+)?(?:(?P<method>config\.[^:]+|[\w.]+):)?"
    r"(?P<value>.+?)(?:\+(?P<down>\d{0,4}))?"
)
_METHODS = ("tag", "path", "file", "source", "fqn", "group", "owner", "ruleset")
_FILE_EXTENSIONS = (".sql", ".py", ".csv", ".yml", ".yaml")
# A path or a dotted name also selects all that lies under it.
_DESCENDANT_GLOBS = {"path": "/*", "fqn": ".*", "source": ".*"}


class Selection(Struct, frozen=True):
    """The assets and checks that are selected."""

    assets: list[Asset]
    checks: list[Check]
    notices: tuple[str, ...] = ()
    # Says whether a check of an earlier run, which may have been removed since, is in the selection.
    # It is None when the whole project is selected.
    is_selected: CheckPredicate | None = None
    # The selected checks of paused rules, which are not in `checks`.
    paused: list[Check] = []


def select(run: Run, graph: AssetGraph, include: Sequence[str], exclude: Sequence[str]) -> Selection:
    """Apply the selectors. One that matches nothing is an error in `include`, and a notice in `exclude`."""
    if not include and not exclude:
        return Selection(list(run.assets.values()), run.checks, paused=run.paused)

    # A paused check is matched like any other, so that pausing a rule does not make a selector an error.
    paused_ids = {check.id for check in run.paused}
    run = replace(run, checks=run.checks + run.paused)
    asset_ids = set() if include else set(run.assets)
    check_ids = set() if include else {check.id for check in run.checks}
    for selector in " ".join(include).split():
        matched_assets, matched_checks = _match_selector(run, graph, selector)
        if not matched_assets and not matched_checks:
            guess = closest_match(selector, _selectors_to_suggest(run), cutoff=0.7)
            hint = f"Did you mean '{guess}'?" if guess else "Give a name, tag:NAME or path:FOLDER."
            raise DqError(f"--select '{selector}' matches no asset and no check. {hint}")
        asset_ids |= matched_assets
        check_ids |= matched_checks

    notices = []
    for selector in " ".join(exclude).split():
        matched_assets, matched_checks = _match_selector(run, graph, selector)
        if not matched_assets and not matched_checks:
            notices.append(f"--exclude '{selector}' matches nothing.")
        asset_ids -= matched_assets
        check_ids -= matched_checks

    checks = [check for check in run.checks if check.id in check_ids]
    shown_asset_ids = asset_ids | {check.asset for check in checks if check.asset}
    assets = [asset for asset_id, asset in run.assets.items() if asset_id in shown_asset_ids]
    selected_by_key_or_id = {
        key_or_id: check.id in check_ids for check in run.checks for key_or_id in (check.key, check.id)
    }

    def is_selected(old_check: Definition) -> bool:
        # Go by the current check with the same key, else by the one with the same id, else by the asset.
        # If the asset has gone too, the check is selected unless --select was given.
        is_asset_selected = old_check.asset in asset_ids if old_check.asset in run.assets else not include
        is_id_selected = selected_by_key_or_id.get(old_check.id, is_asset_selected)
        return selected_by_key_or_id.get(old_check.key, is_id_selected)

    return Selection(
        assets=assets,
        checks=[check for check in checks if check.id not in paused_ids],
        notices=tuple(notices),
        is_selected=is_selected,
        paused=[check for check in checks if check.id in paused_ids],
    )


def select_assets(run: Run, graph: AssetGraph, include: Sequence[str], exclude: Sequence[str]) -> list[Asset]:
    """Return the selected assets, but none that is there only because its test reads a selected one."""
    checks = [replace(check, also_reads=()) if check.also_reads else check for check in run.checks]
    return select(replace(run, checks=checks), graph, include, exclude).assets


def _selectors_to_suggest(run: Run) -> set[str]:
    tags = {tag for asset in run.assets.values() for tag in asset.tags}
    tags |= {tag for check in run.checks for tag in check.tags}
    owners = {owner for asset in run.assets.values() for owner in asset.owners}
    owners |= {owner for check in run.checks for owner in check.owners}
    return {
        *(asset.label for asset in run.assets.values()),
        *(f"tag:{tag}" for tag in tags),
        *(f"owner:{owner}" for owner in owners),
        *(f"ruleset:{check.ruleset}" for check in run.checks if check.ruleset),
    }


def _match_selector(run: Run, graph: AssetGraph, selector: str) -> tuple[set[str], set[str]]:
    """Return the ids of the assets and of the checks that match every term of a selector."""
    term_matches = [_match_term(run, graph, term) for term in selector.split(",")]
    asset_id_sets, check_id_sets = zip(*term_matches, strict=True)
    return set.intersection(*asset_id_sets), set.intersection(*check_id_sets)


def _match_term(run: Run, graph: AssetGraph, term: str) -> tuple[set[str], set[str]]:
    """Return the ids of the assets and of the checks that match a term. An asset brings its checks along."""
    parts = _TERM.fullmatch(term)
    if not parts:
        raise DqError("A selector has a stray comma. Separate selectors with spaces; a comma means 'both'.")
    if is_node_method(parts["method"] or ""):
        return _match_nodes(run, graph, parts)
    glob = parts["value"].replace("\\", "/")
    method = parts["method"] or _default_method(glob)
    if method not in _METHODS:
        methods = ", ".join(_METHODS + NODE_METHODS)
        raise DqError(f"The selector '{term}' uses the method '{method}'. Use one of {methods}.")

    if method == "path":
        glob = glob.removeprefix("./").rstrip("/")
    descendant_glob = glob + _DESCENDANT_GLOBS.get(method, "")
    # "Finance" and "finance" are one owner. dbt's own methods tell letter case apart.
    flags = re.IGNORECASE if method == "owner" else re.NOFLAG
    matches = re.compile(f"{fnmatch.translate(glob)}|{fnmatch.translate(descendant_glob)}", flags).match

    named_ids = {
        asset_id for asset_id, asset in run.assets.items() if any(map(matches, _asset_names(asset, method)))
    }
    if method == "fqn" and not named_ids:
        # A source's table matches its bare name only as a last resort. As in dbt, a model of that name wins.
        named_ids = {asset_id for asset_id, asset in run.assets.items() if matches(asset.name)}
    asset_ids = _with_relatives(named_ids, parts, graph.parents, graph.children) & run.assets.keys()
    check_ids = {
        check.id
        for check in run.checks
        if any(map(matches, _check_names(check, method)))
        # Under `owner:`, an asset does not bring its checks along, because a check can have another owner.
        or (method != "owner" and (check.asset in asset_ids or not asset_ids.isdisjoint(check.reads)))
    }
    return asset_ids, check_ids


def _match_nodes(run: Run, graph: AssetGraph, parts: re.Match[str]) -> tuple[set[str], set[str]]:
    """Match a term of node_methods.py as dbt does: a test comes along with any asset that it reads."""
    test_parents = {
        check.id: [check.asset, *check.also_reads] if check.asset else list(check.reads)
        for check in run.checks
        # A source's freshness rule has the id of the source itself.
        if check.id != check.asset
    }
    parents = graph.parents | test_parents
    children = defaultdict(list)
    for node_id, parent_ids in parents.items():
        for parent_id in parent_ids:
            children[parent_id].append(node_id)
    named_ids = find_nodes(run, parents, parts["method"], parts["value"])
    node_ids = _with_relatives(named_ids, parts, parents, children)
    check_ids = {
        check.id
        for check in run.checks
        if check.id in node_ids or not node_ids.isdisjoint(test_parents.get(check.id, ()))
    }
    return node_ids & run.assets.keys(), check_ids


def _with_relatives(
    node_ids: set[str],
    parts: re.Match[str],
    parents: Mapping[str, list[str]],
    children: Mapping[str, list[str]],
) -> set[str]:
    """Return the nodes, and those that the term's graph operators add."""
    relatives = walk(walk(node_ids, children, None), parents, None) if parts["at"] else set(node_ids)
    for depth, edges in ((parts["up"], parents), (parts["down"], children)):
        if depth is not None:
            relatives |= walk(node_ids, edges, int(depth) if depth else None)
    return relatives


def _default_method(glob: str) -> str:
    if "/" in glob:
        return "path"
    return "file" if glob.endswith(_FILE_EXTENSIONS) else "fqn"


def _asset_names(asset: Asset, method: str) -> Sequence[str]:
    """Return the names by which a method can select an asset."""
    if method == "fqn":
        dotted_names = [".".join(asset.fqn), ".".join(asset.fqn[1:])]
        return [asset.label, asset.label.replace(".v", "_v"), *dotted_names]
    if method == "source":
        return [asset.label] if asset.kind == "source" else []
    if method == "group":
        return [asset.group] if asset.group else []
    return _node_names(asset, method, [asset.file, asset.yaml_file or asset.file])


def _check_names(check: Check, method: str) -> Sequence[str]:
    """Return the names by which a method can select a check."""
    if method == "ruleset":
        return [check.ruleset] if check.ruleset else []
    return [check.name] if method == "fqn" else _node_names(check, method, [check.file])


def _node_names(node: Asset | Check, method: str, paths: list[str]) -> Sequence[str]:
    """Return the names for the methods that treat assets and checks alike."""
    if method == "file":
        return [path.rpartition("/")[2] for path in paths]
    return {"tag": node.tags, "owner": node.owners, "path": paths}.get(method, ())
