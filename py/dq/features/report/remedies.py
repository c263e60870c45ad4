"""The YAML that closes a gap."""

import json
import re
from functools import cache
from textwrap import indent

import yaml

from dq.model.records import Asset, Dimension
from dq.scoring.coverage import REMEDIES, Gap

_NOT_TEXT = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}


def _scalar(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name) and name.lower() not in _NOT_TEXT
    return name if is_plain else json.dumps(name, ensure_ascii=False)


@cache
def _test(dimension: Dimension) -> str:
    (test,) = yaml.safe_load(REMEDIES[dimension].example)
    if isinstance(test, str):
        return f"- {test}"
    ((name, body),) = test.items()
    return f"- {name}:\n" + indent(
        yaml.safe_dump(body, default_flow_style=None, sort_keys=False).rstrip(), "    "
    )


def gap_yaml(asset: Asset, gap: Gap) -> str:
    """From the top of the file, so that one sees where it goes."""
    text = "data_tests:\n" + indent(_test(gap.dimension), "  ")
    if REMEDIES[gap.dimension].columns:
        column = _scalar(gap.column) if gap.column else "your_column"
        text = f"columns:\n  - name: {column}\n" + indent(text, "    ")
    text = f"  - name: {_scalar(asset.name)}\n" + indent(text, "    ")
    if asset.kind != "source":
        return f"{asset.kind}s:\n{text}"
    source = asset.label.removesuffix("." + asset.name)
    return f"sources:\n  - name: {_scalar(source)}\n    tables:\n" + indent(text, "    ")
