"""A module a check, named after it, and `kernel` for what all checks share, and `generated`."""

from importlib import import_module

from cases import generated, kernel
from harness.projects import REPOSITORY
from harness.suite import identify

CHECKS = sorted(path.stem for path in (REPOSITORY / "tests/generic").glob("*.sql"))
_PAIRS = (
    [(check, case) for check in CHECKS for case in import_module(f"cases.{check}").CASES]
    + kernel.CASES
    + generated.CASES
)
ALL_CASES = {identify(check, case): (check, case) for check, case in _PAIRS}
assert len(ALL_CASES) == len(_PAIRS), "two cases share a name"
