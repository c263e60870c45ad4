"""Splits a text into sentences, and a sentence into words, numbers, dates, quoted texts and symbols."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

TokenKind = Literal["word", "number", "date", "quoted", "symbol"]

_PLAIN_PUNCTUATION = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2212": "-", "\u2013": "-", "\u00a0": " "}
    | {"\u2014": " - ", "\u2265": ">=", "\u2264": "<=", "\u2260": "<>", "\u00d7": "*", "\u00f7": "/"}
    | {"\u2192": "->", "\u2026": "...", "\u2022": "- "}
)
_MARKDOWN_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)")
_MARKDOWN_EMPHASIS = re.compile(
    r"(?<![\w*])(\*\*|\*|__|_(?=\w+ ))(?=[\w`'\"])([^*\n]{1,200}?)(?<=\S)\1(?![\w*])"
)
_MARKDOWN_TABLE_HEADER = re.compile(r"(?m)^[^|\n]*\|.*\n[ \t]*\|? *:?-{3}.*$|^[ \t]*-{3,}$")
_QUOTED = r"""`[^`\n]{1,400}`|"[^"\n]{0,80}"|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w)){0,80}'(?!\w)"""
# A blank line, or a line break before a bullet, a row of a table, or a line such as "2 = sent".
_BLOCK_BREAK = re.compile(
    r"\n[ \t]*\n|\n(?=[ \t]*(?:[-*+] |\||-?\d{1,3}(?:[.)] |  |\t| \.?[A-Z])"
    r"|\S{1,30} ?(?:=|: | - )|[A-Z][a-z]* ))"
)
_BULLET = re.compile(r"(?:[-*+] |\||\d{1,2}[.)] )\s*")
# A full stop ends a sentence unless it is quoted or belongs to an abbreviation.
_SENTENCE_END = re.compile(
    rf"(?i){_QUOTED}(?<![.!?]['\"])|\b(?:e\.?g|i\.?e|vs|incl|excl|approx|max|min|cf|u\.s)\.|\.\.\.?"
    r"|(?P<end>(?:[.!?]|\.['\"])(?= |$))"
)
_TOKEN = re.compile(
    rf"""(?P<quoted>{_QUOTED})
    |(?P<date>\d{{4}}-\d\d-\d\d(?!\d))
    |(?P<word>(?i:e\.g\.?|i\.e\.|n/a\b)|https?://(?:[^\s)]*[^\s).,])?|(?:[^\W\d]|\d+_)\w*(?:\.\w+)*(?:'[a-z]{{1,2}}\b)?)
    |(?P<number>(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d{{1,30}})(?:\.\d{{1,30}})?(?:st|nd|rd|th)?|(?<![\w.])\.\d{{1,30}})
    |(?P<symbol>>=|<=|<>|!=|==|=>|->|\|\||\.\.\.?|\S)""",
    re.VERBOSE,
)
# What stands between backticks is SQL, and not one name or value, if it has an operator or a call.
_SQL_IN_BACKTICKS = re.compile(
    r"(?i) [-+*/] |[\w ](?:[<>=]|\|\|)|^[<>=]|\w\(| is (?:not )?null| in \(|^not null"
)
_EXPANSIONS = {
    "cannot": ("can", "not"),
    "can't": ("can", "not"),
    "cant": ("can", "not"),
    "won't": ("will", "not"),
    "it's": ("it", "is"),
    "that's": ("that", "is"),
    "there's": ("there", "is"),
    "they're": ("they", "are"),
    "there'll": ("there", "will"),
    "it'll": ("it", "will"),
    "reqd": ("required",),
    "ie": ("i.e.",),
    "eg": ("e.g.",),
    "e.g": ("e.g.",),
    "==": ("=",),
    "!=": ("<>",),
}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Token(NamedTuple):
    kind: TokenKind
    # The token as it is written, without its quotes.
    text: str
    # What the grammar's words are compared with: the text in lower case, or nothing if it is quoted.
    word: str
    # The token's place in its sentence.
    start: int
    end: int


class Sentence(NamedTuple):
    text: str
    tokens: tuple[Token, ...]
    # True for an item of a Markdown list, and for a row of a Markdown table.
    is_bullet: bool = False

    def span(self, start: int, end: int) -> str:
        """Return the text from the token at `start` up to the one at `end`."""
        return (
            self.text[self.tokens[start].start : self.tokens[end - 1].end]
            if start < end <= len(self.tokens)
            else ""
        )

    def word_at(self, position: int) -> str | None:
        return self.tokens[position].word if 0 <= position < len(self.tokens) else None

    def words(self, start: int = 0, end: int | None = None) -> list[str]:
        return [token.word for token in self.tokens[start:end]]

    def is_joined(self, position: int) -> bool:
        """Return whether no space stands between this token and the one before it."""
        if not 0 < position < len(self.tokens):
            return False
        return " " not in self.text[self.tokens[position - 1].end : self.tokens[position].start]


def split_sentences(text: str) -> list[Sentence]:
    text = _MARKDOWN_EMPHASIS.sub(r"\2", _MARKDOWN_LINK.sub(r"\1", text.translate(_PLAIN_PUNCTUATION)))
    sentences = []
    for block_index, block in enumerate(_BLOCK_BREAK.split(_MARKDOWN_TABLE_HEADER.sub("", text))):
        # "1  Emergency" is a row of a table of codes.
        block = " ".join(
            re.sub(r"^\s*(-?\d{1,3})(?:  |\t| \.?(?=[A-Z][a-z]))", r"- \1: ", block).split()
            if block_index
            else block.split()
        )
        bullet = _BULLET.match(block)
        for index, sentence in enumerate(_sentences_of_block(block[bullet.end() :] if bullet else block)):
            if tokens := tokenize(sentence):
                sentences.append(Sentence(sentence, tokens, is_bullet=bool(bullet) and index == 0))
    return sentences


def _sentences_of_block(block: str) -> Iterator[str]:
    start = 0
    for match in _SENTENCE_END.finditer(block):
        if match["end"]:
            yield block[start : match.end()].strip()
            start = match.end()
    yield block[start:].strip()


def tokenize(text: str) -> tuple[Token, ...]:
    """Return the tokens without the final full stop, and without hyphens such as that of "two-letter"."""
    tokens = list(_tokens_between(text, 0, len(text)))
    while tokens and tokens[-1].word in (".", "!", "?"):
        tokens.pop()
    return tuple(token for index, token in enumerate(tokens) if not _is_hyphen(tokens, index))


def _tokens_between(text: str, start: int, end: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        written, place = match[0], match.span()
        if match["quoted"] and written[0] == "`" and _SQL_IN_BACKTICKS.search(written[1:-1]):
            yield from _tokens_between(text, match.start() + 1, match.end() - 1)
        elif match["quoted"] and written.lower() != "`null`":
            content = written[1:-1]
            if written[0] == "`" and re.fullmatch(_QUOTED, content):
                content = content[1:-1]
            # American punctuation puts a comma or a full stop inside the quotes.
            has_punctuation = written[0] != "`" and re.search(r"^[^.]*\w[.,]$", content)
            yield Token("quoted", content[:-1] if has_punctuation else content, "", *place)
            if has_punctuation:
                yield Token("symbol", content[-1], content[-1], match.end(), match.end())
        elif match["date"] or match["number"]:
            yield Token("date" if match["date"] else "number", written, written, *place)
        else:
            for word in _expand(written.strip("`").lower() or written):
                yield Token("symbol" if match["symbol"] else "word", written, word, *place)


def _expand(word: str) -> tuple[str, ...]:
    if word in _EXPANSIONS:
        return _EXPANSIONS[word]
    return (word[:-3], "not") if word.endswith("n't") else (word.removesuffix("'s"),)


def _is_hyphen(tokens: list[Token], index: int) -> bool:
    if tokens[index].word != "-" or not 0 < index < len(tokens) - 1:
        return False
    before, hyphen, after = tokens[index - 1 : index + 2]
    is_joined = before.end == hyphen.start and hyphen.end == after.start
    # "1-5" is a range, and "gross_amount-tax" a difference.
    has_word = "word" in (before.kind, after.kind) and {before.kind, after.kind} <= {"word", "number"}
    return is_joined and has_word and before.word != "k" and "_" not in before.text + after.text
