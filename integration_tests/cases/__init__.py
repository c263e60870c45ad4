"""The checks' test cases. Each check has a module of its own name; `kernel` and `generated` span checks.

A module called only_ENGINE holds the cases for what is particular to that engine.
"""

import re
from importlib import import_module
from pkgutil import iter_modules

from cases import generated, generated_rules, groups, kernel
from harness.projects import REPOSITORY


def _test_name(check, case):
    return f"{check}__" + re.sub(r"\W+", "_", case.name.lower(), flags=re.ASCII).strip("_")


CHECKS = sorted(path.stem for path in (REPOSITORY / "tests/generic").glob("*.sql"))
_ENGINE_MODULES = sorted(module.name for module in iter_modules(__path__) if module.name.startswith("only_"))
_CHECKS_AND_CASES = [
    *((check, case) for check in CHECKS for case in import_module(f"cases.{check}").CASES),
    *kernel.CASES,
    *groups.CASES,
    *generated.CASES,
    *generated_rules.CASES,
    *(pair for module in _ENGINE_MODULES for pair in import_module(f"cases.{module}").CASES),
]
# Each check and case, by the name of the dbt test that runs it.
ALL_CASES = {_test_name(check, case): (check, case) for check, case in _CHECKS_AND_CASES}
assert len(ALL_CASES) == len(_CHECKS_AND_CASES), "Two cases share a name."
