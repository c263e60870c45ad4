"""Writes the YAML to paste to close a gap: a quality dimension in which an asset has no check."""

import json
import re
from functools import cache
from pathlib import Path
from textwrap import indent

import yaml

from dq.config.yaml_files import parse_mapping
from dq.model.records import Asset, Dimension
from dq.scoring.coverage import REMEDIES, Gap

# YAML reads these as booleans or null unless they are quoted.
_YAML_KEYWORDS = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}


def _yaml_name(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name) and name.lower() not in _YAML_KEYWORDS
    return name if is_plain else json.dumps(name, ensure_ascii=False)


@cache
def _example_test(dimension: Dimension) -> str:
    """Return the dimension's example test as an item of a YAML list, in block style."""
    (test,) = parse_mapping(f"tests:\n{REMEDIES[dimension].example}", Path(__file__))["tests"]
    if isinstance(test, str):
        return f"- {test}"
    ((name, body),) = test.items()
    body_yaml = yaml.safe_dump(body, default_flow_style=None, sort_keys=False).rstrip()
    return f"- {name}:\n" + indent(body_yaml, "    ")


def gap_yaml(asset: Asset, gap: Gap) -> str:
    """Return the example test nested under its asset and column, so that the user sees where it goes."""
    snippet = "data_tests:\n" + indent(_example_test(gap.dimension), "  ")
    if REMEDIES[gap.dimension].columns:
        column = _yaml_name(gap.column) if gap.column else "your_column"
        snippet = f"columns:\n  - name: {column}\n" + indent(snippet, "    ")
    snippet = f"  - name: {_yaml_name(asset.name)}\n" + indent(snippet, "    ")
    if asset.kind != "source":
        return f"{asset.kind}s:\n{snippet}"
    source = asset.label.removesuffix("." + asset.name)
    return f"sources:\n  - name: {_yaml_name(source)}\n    tables:\n" + indent(snippet, "    ")
