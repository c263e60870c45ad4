"""Turns a mask as people write one, such as YYYY-MM-DD or INV-####, into a regular expression."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dq.sentences.tokens import Sentence

_MONTH = "(0[1-9]|1[0-2])"
_DAY = "(0[1-9]|[12][0-9]|3[01])"
ISO_DATE = f"[0-9]{{4}}-{_MONTH}-{_DAY}"

# MM is a month or a minute, so it gets only two digits where the mask has a time.
_DATE_PARTS = {"yyyy": "[0-9]{4}", "yy": "[0-9]{2}", "mmm": "[A-Za-z]{3}", "mon": "[A-Za-z]{3}", "dd": _DAY}
_DATE_PARTS |= {
    "mm": _MONTH,
    "hh24": "[0-2][0-9]",
    "hh": "[0-2][0-9]",
    "mi": "[0-5][0-9]",
    "ss": "[0-5][0-9]",
}
_DATE_PARTS |= {"www": "W[0-5][0-9]", "ww": "[0-5][0-9]", "qn": "Q[1-4]", "qx": "Q[1-4]", "qq": "Q[1-4]"}
_DATE_PART = re.compile("(?i)" + "|".join(_DATE_PARTS))
_HAS_DATE = re.compile(r"(?i)yyyy|yy[-/.]?mm|mm[-/.]?(yy|dd)|dd[-/.]?mm|hh:?m[mi]|fyyy|ccyy")
_PART = re.compile(
    r"<[^<>]+>|\{[^{}]+\}|(?i:yyyy|yy(?![a-z]))|[A-Za-z]+?(?=(?:NNN|XXX|nnn|xxx|YY))|[A-Za-z]+|[0-9]+|#+|."
)
_CLASS_BY_PLACEHOLDER = {
    "n": "[0-9]",
    "d": "[0-9]",
    "#": "[0-9]",
    "x": "[A-Za-z0-9]",
    "a": "[A-Za-z]",
    "l": "[A-Za-z]",
}
_REGULAR_EXPRESSION = re.compile(r"^\^.|\[[^\]]+-[^\]]+\]|\\[dw]")


class Chunk(NamedTuple):
    text: str
    # The position of the token after it.
    end: int


class Mask(NamedTuple):
    pattern: str
    # False for an example such as AB-1234, which is a mask only if the sentence calls it one.
    has_placeholders: bool
    is_all_digits: bool = False


def escape(text: str) -> str:
    return re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text)


def chunk_at(sentence: Sentence, start: int) -> Chunk | None:
    """Return the text from this token up to the next space, without the sentence's own punctuation."""
    tokens = sentence.tokens
    if sentence.word_at(start) in (None, "(") or (
        sentence.is_joined(start) and tokens[start - 1].word not in ("(", ":")
    ):
        return None
    end = start + 1
    while sentence.is_joined(end) and end - start < 200:
        end += 1
    while end - start > 1:
        text = sentence.span(start, end)
        if text[-1] not in ",;:." and not (text[-1] == ")" and text.count(")") > text.count("(")):
            break
        end -= 1
    return Chunk(sentence.span(start, end).strip("`"), end)


def chunks_at(sentence: Sentence, start: int) -> Iterator[Chunk]:
    """Yield what may be a mask at this token: a quoted text, a date and its time, or a chunk."""
    if start < len(sentence.tokens) and sentence.tokens[start].kind == "quoted":
        yield Chunk(sentence.tokens[start].text, start + 1)
    elif area_code := re.fullmatch(
        r"\(([NXnx#9])\1\1\)", sentence.span(start, start + 3).replace("# ", "#")
    ) and chunk_at(sentence, start + 3):
        yield Chunk(sentence.span(start, area_code.end), area_code.end)
    elif chunk := chunk_at(sentence, start):
        second = chunk_at(sentence, chunk.end)
        if (
            second
            and not sentence.is_joined(chunk.end)
            and re.fullmatch(r"(?i)hh\S+|([nxa9#])\1+\S*", second.text)
        ):
            yield Chunk(f"{chunk.text} {second.text}", second.end)
        yield chunk


def pattern_of(text: str) -> Mask | None:
    """Return the pattern for a mask, an example or a regular expression, or None for any other text."""
    if _REGULAR_EXPRESSION.search(text):
        return Mask(text, has_placeholders=text.startswith("^"))
    if len(text) > 60 or text.upper() == "E.164":
        return None
    has_date = bool(_HAS_DATE.search(text))
    # The Y of FY, for the fiscal year, is no placeholder.
    parts = _PART.findall(re.sub("(?<=FY)(?=(?i:yy|yyyy)\\b)", "\0", text.replace("CCYY", "YYYY")))
    pieces: list[str] = []
    has_placeholders = has_date
    for part in filter(lambda part: part != "\0", parts):
        repeat = "" if len(part) == 1 else f"{{{len(part)}}}"
        is_run = len(set(part)) == 1
        if has_date and re.fullmatch(f"(?i)(?:{'|'.join(_DATE_PARTS)}|t|z)+", part):
            is_minute = "h" in "".join(parts[: len(pieces) + 1]).lower()
            date_parts = _DATE_PARTS | ({"mm": "[0-5][0-9]"} if is_minute else {})
            pieces.append(_DATE_PART.sub(lambda match: date_parts[match[0].lower()], part))  # noqa: B023
        elif len(part) > 2 and part[0] in "<{":
            pieces.append(".+")
            has_placeholders = True
        elif is_run and part[0].lower() in _CLASS_BY_PLACEHOLDER and (len(part) > 1 or len(pieces) > 0):
            pieces.append(_CLASS_BY_PLACEHOLDER[part[0].lower()] + repeat)
            has_placeholders |= len(part) > 2 and len(parts) > 1
        elif part.isdecimal():
            pieces.append("[0-9]" + repeat)
        elif part.isalpha():
            pieces.append(part)
        else:
            pieces.append(escape(part))
    if not has_placeholders:
        if not re.search(r"[0-9#]|([NXA])\1", text) or len(parts) < 2:
            return None
        # In an example, the letters may vary as well as the digits.
        pieces = [
            f"[{'A-Z' if piece.isupper() else 'A-Za-z'}]{{{len(piece)}}}" if piece.isalpha() else piece
            for piece in pieces
        ]
    return Mask(f"^{''.join(pieces)}$", has_placeholders, is_all_digits=has_date and text.isalpha())
