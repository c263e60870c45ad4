"""Which names a model's SQL makes each of its aliases from. It reads words, not grammar."""

import re
from collections.abc import Iterator

_TOKENS = re.compile(r"""--[^\n]*|"[^"\n]*"|`[^`\n]*`|\w+|[(),]""")


def aliases(sql: str) -> Iterator[tuple[str, set[str]]]:
    """In lower case, in the order of the text. A count says nothing of the values that it counts."""
    # The words of the expression so far, at each depth of brackets.
    open_: list[list[str]] = [[]]
    for token in _TOKENS.findall(sql.lower()):
        words = open_[-1]
        if token == "(":
            open_.append([])
        elif token == ")" and len(open_) > 1:
            inner = open_.pop()
            open_[-1] += [] if open_[-1][-1:] == ["count"] else [*inner, ")"]
        elif token == "select" or (token == "," and (len(open_) == 1 or words[:1] == ["select"])):
            words[:] = ["select"]
        elif not token.startswith("--"):
            if words[-1:] == ["as"] and words[0] == "select":
                yield token.strip('"`'), set(words)
            words.append(token.strip('"`'))
