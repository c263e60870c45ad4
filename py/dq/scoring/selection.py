"""--select and --exclude, in dbt's syntax: spaces join, commas intersect, `+` follows the graph."""

import fnmatch
import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from dq.model.errors import DqError, nearest
from dq.model.records import Asset, Check, Definition, Run
from dq.scoring.graph import AssetGraph, walk

_TERM = re.compile(r"(?:(?P<up>\d{0,4})\+)?(?:(?P<method>[\w.]+):)?(?P<value>.+?)(?:\+(?P<down>\d{0,4}))?")
_METHODS = ("tag", "path", "file", "source", "fqn", "group", "owner")
_FILE_ENDINGS = (".sql", ".py", ".csv", ".yml", ".yaml")


class Selection(Struct, frozen=True):
    assets: list[Asset]
    checks: list[Check]
    notices: tuple[str, ...] = ()
    # For a part of the project: whether a check of an earlier run, which may have gone since, is in it.
    holds: Callable[[Definition], bool] | None = None


def select(run: Run, lineage: AssetGraph, include: Sequence[str], exclude: Sequence[str]) -> Selection:
    if not include and not exclude:
        return Selection(list(run.assets.values()), run.checks)

    assets = set() if include else set(run.assets)
    checks = set() if include else {check.id for check in run.checks}
    for selector in " ".join(include).split():
        found_assets, found_checks = _match_all(run, lineage, selector)
        if not found_assets and not found_checks:
            guess = nearest(selector, _selectors(run), cutoff=0.7)
            hint = f"Did you mean '{guess}'?" if guess else "Give a name, tag:NAME or path:FOLDER."
            raise DqError(f"--select '{selector}' matches no asset and no check. {hint}")
        assets |= found_assets
        checks |= found_checks

    notices = []
    for selector in " ".join(exclude).split():
        found_assets, found_checks = _match_all(run, lineage, selector)
        if not found_assets and not found_checks:
            notices.append(f"--exclude '{selector}' matches nothing.")
        assets -= found_assets
        checks -= found_checks

    kept = [check for check in run.checks if check.id in checks]
    shown = assets | {check.asset for check in kept if check.asset}
    is_kept = {name: check.id in checks for check in run.checks for name in (check.key, check.id)}

    def holds(old: Definition) -> bool:
        by_asset = old.asset in assets if old.asset in run.assets else not include
        return is_kept.get(old.key, is_kept.get(old.id, by_asset))

    return Selection(
        [asset for key, asset in run.assets.items() if key in shown], kept, tuple(notices), holds
    )


def _selectors(run: Run) -> set[str]:
    tags = {tag for asset in run.assets.values() for tag in asset.tags}
    tags |= {tag for check in run.checks for tag in check.tags}
    return {asset.label for asset in run.assets.values()} | {f"tag:{tag}" for tag in tags}


def _match_all(run: Run, lineage: AssetGraph, selector: str) -> tuple[set[str], set[str]]:
    matches = [_match(run, lineage, term) for term in selector.split(",")]
    return set.intersection(*(each[0] for each in matches)), set.intersection(*(each[1] for each in matches))


def _match(run: Run, lineage: AssetGraph, term: str) -> tuple[set[str], set[str]]:
    """The assets that a term names, and the checks that it names or that are on those assets."""
    parts = _TERM.fullmatch(term)
    if not parts:
        raise DqError("A selector has a stray comma. Separate selectors with spaces; a comma means 'both'.")
    value = parts["value"].replace("\\", "/")
    method = parts["method"] or (
        "path" if "/" in value else "file" if value.endswith(_FILE_ENDINGS) else "fqn"
    )
    if method not in _METHODS:
        raise DqError(f"The selector '{term}' uses the method '{method}'. Use one of {', '.join(_METHODS)}.")

    if method == "path":
        value = value.removeprefix("./").rstrip("/")
    # A path or a dotted name also selects all that lies under it.
    under = {"path": "/*", "fqn": ".*", "source": ".*"}.get(method, "")
    matches = re.compile(f"{fnmatch.translate(value)}|{fnmatch.translate(value + under)}").match

    named = {key for key, asset in run.assets.items() if any(map(matches, _asset_words(asset, method)))}
    if method == "fqn" and not named:
        # As in dbt, a model's name does not select the source table of that name.
        named = {key for key, asset in run.assets.items() if matches(asset.name)}
    assets = set(named)
    for steps, edges in ((parts["up"], lineage.parents), (parts["down"], lineage.children)):
        if steps is not None:
            assets |= walk(named, edges, int(steps) if steps else None) & run.assets.keys()
    checks = {
        check.id
        for check in run.checks
        if any(map(matches, _check_words(check, method)))
        # A check may have an owner of its own, and has its asset's otherwise.
        or (method != "owner" and (check.asset in assets or not assets.isdisjoint(check.reads)))
    }
    return assets, checks


def _asset_words(asset: Asset, method: str) -> Sequence[str]:
    if method == "fqn":
        dotted = [".".join(asset.fqn), ".".join(asset.fqn[1:])]
        return [asset.label, asset.label.replace(".v", "_v"), *dotted]
    if method == "source":
        return [asset.label] if asset.kind == "source" else []
    if method == "group":
        return [asset.group] if asset.group else []
    return _shared_words(asset, method, [asset.file, asset.yaml_file or asset.file])


def _check_words(check: Check, method: str) -> Sequence[str]:
    return [check.name] if method == "fqn" else _shared_words(check, method, [check.file])


def _shared_words(owner: Asset | Check, method: str, files: list[str]) -> Sequence[str]:
    if method == "file":
        return [file.rpartition("/")[2] for file in files]
    return {"tag": owner.tags, "owner": owner.owners, "path": files}.get(method, ())
