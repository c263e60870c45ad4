"""Turns Markdown into a tree that the page draws with `element`, so that no text is ever read as HTML."""

import re
from collections.abc import Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# Text, or the arguments of `element` in dom.js: a tag, optionally its attributes, and its children.
Node = str | list["Node | dict[str, str]"]

# Most descriptions are one line without any of Markdown's signs, and parsing them would take seconds.
_MAY_BE_MARKDOWN = re.compile(r"[\n\r*`\[<&\\~]|(?<![^\W_])_|^([-+#>\s]|\d+[.)](?!\d))")
_SAFE_ADDRESS = re.compile(r"(?i)https?://|mailto:")


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Parse every link, so that one whose address is dropped later still shows as its words."""
        return True


_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])


@lru_cache(maxsize=4096)
def rich_text(markdown: str) -> str | list[Node]:
    """Return plain text as it is, and any other as a list of blocks."""
    if not _MAY_BE_MARKDOWN.search(markdown):
        return markdown
    try:
        return _children(SyntaxTreeNode(_PARSER.parse(markdown))) or markdown
    except RecursionError:
        # A long run of asterisks is emphasis within emphasis, hundreds deep.
        return markdown


def _children(parent: SyntaxTreeNode) -> list[Node]:
    return [node for child in parent.children for node in _convert(child)]


def _convert(node: SyntaxTreeNode) -> Iterator[Node]:
    match node.type:
        case "text" | "text_special":
            yield node.content
        case "softbreak":
            yield " "
        case "code_inline":
            yield ["code", node.content]
        case "fence" | "code_block":
            yield ["pre", node.content.rstrip("\n")]
        case "inline":
            yield from _children(node)
        case "heading":
            # A real heading would break the outline of the page.
            yield ["p.name", *_children(node)]
        case "ordered_list":
            yield ["ol", {"start": str(node.attrs.get("start", 1))}, *_children(node)]
        case "link" | "image":
            # An image becomes a link, as the page fetches nothing.
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            words = _children(node)
            if _SAFE_ADDRESS.match(address):
                yield ["a", {"href": address, "rel": "noreferrer"}, *(words or [address])]
            else:
                yield from words
        case _:
            yield [node.tag, *_children(node)]
