"""Predicates about the form of a text: its length, letter case or pattern, or a standard that it follows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from dq.sentences import masks, terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import AllOf, AnyOf, Checked, Predicate, Satisfies
from dq.sentences.records import Statement
from dq.sentences.terms import Term

_LONGEST_CODE = 66
_TEXT_OR_NUMBER = ("text", "number")


def matches(pattern: str, kinds: tuple[str, ...] = ("text",)) -> Checked:
    return Checked("regex", f"matches {pattern}", (("pattern", pattern),), kinds)


def in_class(name: str) -> Checked:
    return Checked("data_class", f"a valid {name.replace('_', ' ')}", (("class", name),))


# Letter case

ENGLISH.means(
    "letter_case",
    "upper",
    "[all] (uppercase | uppercased | upper (case | cased) | caps | capitals) | all upper",
)
ENGLISH.means(
    "letter_case", "lower", "[all] (lowercase | lowercased | lower (case | cased) | downcased) | all lower"
)
ENGLISH.means("letter_case", "title", "titlecase | titlecased | (title | proper) (case | cased) | initcap")
ENGLISH.means(
    "letter_case", "upper", "[block | all] capital letters | block capitals | big letters", "upper '(' ')'"
)
ENGLISH.means("letter_case", "lower", "small letters", "lower '(' ')'")


@ENGLISH.rule("predicate", "[in] <letter_case> [letters | text] [only]")
@ENGLISH.rule("phrase", "(in | to) <letter_case>")
@ENGLISH.rule("adjective", "<letter_case>")
def in_letter_case(letter_case: str) -> Checked:
    return Checked("capitalization", f"in {letter_case} case", (("style", letter_case),))


ENGLISH.means("predicate", matches(r"^[^\p{Ll}]"), "capitalized | capitalised")
ENGLISH.means("action", matches(r"^\p{Lu}"), "$starts (a capital | an (uppercase | upper case)) [letter]")
ENGLISH.means(
    "assertion",
    in_letter_case("lower"),
    "no (capitals | capital letters | (uppercase | upper case) [letters | characters])",
)
ENGLISH.means("assertion", in_letter_case("upper"), "no (lowercase | lower case) [letters | characters]")

# Length


class Size(NamedTuple):
    least: int | None
    most: int | None

    @property
    def repeat(self) -> str:
        """Return the size as a regular expression's repeat."""
        if self.least == self.most:
            return "" if self.least == 1 else f"{{{self.least}}}"
        return "+" if self == (1, None) else f"{{{self.least or 1},{self.most or ''}}}"


ENGLISH.rule("size", "[exactly | fixed] <count>")(lambda count: Size(count, count))
ENGLISH.rule("size", "[between | from] <least:count> (to | - | and) <most:count>")(
    lambda least, most: Size(least, most) if least < most else None
)
ENGLISH.rule("size", "<least:count> or <most:count>")(
    lambda least, most: Size(least, most) if most == least + 1 else None
)


@ENGLISH.rule("size", "<operator:comparison> <count>", "<count> <operator:or_beyond>")
def bounded_size(operator: str, count: int) -> Size | None:
    sizes = {">": (count + 1, None), ">=": (count, None), "<": (None, count - 1), "<=": (None, count)}
    return Size(*sizes[operator]) if operator in sizes else None


@dataclass(frozen=True)
class HasLength(Predicate):
    is_exhaustive = True
    size: Size

    def sql(self, subject: Term) -> str | None:
        ends = zip((">=", "<="), self.size, strict=True)
        bounds = [f"length({subject.sql}) {operator} {end}" for operator, end in ends if end is not None]
        return f"({' and '.join(bounds)})" if subject.kind == "text" else None

    def statements(self, subject: Term) -> list[Statement]:
        ends = tuple(
            (name, end) for name, end in zip(("min", "max"), self.size, strict=True) if end is not None
        )
        text = "a length of " + " and ".join(
            f"at {'least' if name == 'min' else 'most'} {end}" for name, end in ends
        )
        if self.size.least == self.size.most:
            text = f"a length of {self.size.least}"
        return Checked("length", text, ends).statements(subject)

    def negated(self) -> Predicate:
        least, most = self.size
        if most is None and least:
            return HasLength(Size(None, least - 1))
        return HasLength(Size(most + 1, None)) if least is None and most is not None else super().negated()


ENGLISH.words("characters", "characters | character | chars | char")
ENGLISH.words("long", "long | in length | wide | in total")
ENGLISH.rule(
    "length",
    "<size> $characters [$long]",
    "[a] [fixed] (length | width) [of | is | : | =] <size> [$characters]",
)(lambda size: HasLength(size))


@ENGLISH.rule(
    "length",
    "<count> $characters <operator:or_beyond>",
    "[a] <operator:comparison> length [of | is | : | =] <count> [$characters]",
)
def bounded_length(count: int, operator: str) -> HasLength | None:
    size = bounded_size(operator, count)
    return size and HasLength(size)


ENGLISH.passes_on("predicate", "<length>")
ENGLISH.passes_on("action", "$have <length>")
ENGLISH.passes_on("phrase", "(of | with) <length>")


@ENGLISH.rule("adjective", "<size> (character | char)")
def described_length(size: Size) -> HasLength:
    # "A 200 character description" has room for that many.
    return HasLength(size._replace(least=None) if (size.most or 0) > _LONGEST_CODE else size)


ENGLISH.rule(
    "phrase", "(truncated | cut [off] | trimmed | clipped) (to | at | after) [the first] <count> $characters"
)(lambda count: HasLength(Size(None, count)))
ENGLISH.rule("action", "(exceed | exceeds) <count> $characters")(
    lambda count: HasLength(Size(count + 1, None))
)
ENGLISH.rule(
    "phrase",
    "[zero | left] padded [with [leading] (zeros | zeroes)] to [a (length | width) of] <count>"
    " [$characters | digits | places]",
)(lambda count: HasLength(Size(count, count)))

# Patterns that are described piece by piece

ENGLISH.means("alphabet", "[0-9]", "digits | digit | numbers | numerals | numeric [$characters | digits]")
ENGLISH.means(
    "alphabet", r"[\p{Lu}\p{Ll}]", "letters | letter | alphabetic [$characters] | alpha $characters"
)
ENGLISH.means(
    "alphabet",
    "[A-Z]",
    "(uppercase | upper case | capital) (letters | letter) | capitals",
    "(letter | letters) (uppercase | upper case)",
)
ENGLISH.means(
    "alphabet",
    "[a-z]",
    "(lowercase | lower case | small) (letters | letter) | (letter | letters) (lowercase | lower case)",
)
ENGLISH.words(
    "alphanumeric",
    "[$characters] (alphanumeric | alphanumerics | alpha numeric) [$characters]",
    "letters (and | or | /) (digits | numbers)",
)
ENGLISH.words("hex", "[$characters] (hex | hexadecimal) [$characters | digits]")
ENGLISH.means("alphabet", "[A-Za-z0-9]", "$alphanumeric")
ENGLISH.means("alphabet", "[A-Z0-9]", "[$characters] (uppercase | upper case | capital) $alphanumeric")
ENGLISH.means("alphabet", "[a-z0-9]", "[$characters] (lowercase | lower case) $alphanumeric")
ENGLISH.means("alphabet", "[0-9a-fA-F]", "$hex")
ENGLISH.means("alphabet", "[0-9a-f]", "[$characters] (lowercase | lower case) $hex")
ENGLISH.means("alphabet", "[0-9A-F]", "[$characters] (uppercase | upper case) $hex")
for _character, _names in {
    " ": "space | spaces | whitespace",
    "-": "dash | dashes | hyphen | hyphens",
    "_": "underscore | underscores",
    ".": "dot | dots | period | periods | full stop | decimal point",
    "/": "slash | slashes",
    ":": "colon | colons",
    ",": "comma | commas",
    "|": "pipe | pipes",
    "+": "plus sign",
    "#": "hash [sign]",
    "@": "at sign | @ [sign | symbol]",
}.items():
    ENGLISH.means("separator", _character, _names)


@ENGLISH.scanner("fixed_text")
def scan_fixed_text(parser: Parser, start: int) -> Iterator[Match]:
    """Match a text that stands for itself. Without quotes it must look like a code, as INV- and cus_ do."""
    for end, text, _ in parser.match("quoted", start):
        yield Match(end, text)
    chunk = masks.chunk_at(parser.sentence, start)
    if chunk and re.fullmatch(
        r"[A-Z0-9]+[-_:/]?|\w+[-_:/]|[^\w\s()]{1,2}\d*|0x|[.@][\w.]+|https?(://)?|www\.", chunk.text
    ):
        yield Match(chunk.end, chunk.text)


ENGLISH.passes_on(
    "fixed_piece",
    "[the | a | an] [letter | letters | prefix | literal | string | text | suffix] <fixed_text>"
    " [prefix | suffix]",
    "[a | an | one] [leading | single] <separator>",
)
ENGLISH.rule("piece", "<fixed_piece>")(lambda fixed_piece: masks.escape(fixed_piece))
ENGLISH.words(
    "piece_noun",
    "number | sequence [number] | serial [number] | counter | suffix | prefix | code | year | month | id",
    "string",
)


@ENGLISH.rule(
    "counted_piece",
    "[a | an] [zero padded] <size> [zero padded | check] <alphabet> [zero padded] [[$noun] $piece_noun]",
)
def counted_piece(size: Size, alphabet: str) -> str | None:
    return alphabet + size.repeat if max(size.least or 0, size.most or 0) <= 255 else None


ENGLISH.passes_on("piece", "<counted_piece>")
ENGLISH.rule("piece", "(a | an) [check] <alphabet>")(lambda alphabet: alphabet)
ENGLISH.rule("piece", "[some] <alphabet>")(lambda alphabet: f"{alphabet}+")
ENGLISH.means("piece", "[0-9]+", "(a | the) [$noun] number")
ENGLISH.means("piece", "[0-9]{4}", "the year")
ENGLISH.words("then", "[,] [and] (followed by | then) | , [and] | and | plus | +")


@ENGLISH.rule("pieces", "<piece> $then (<rest:pieces> | <rest:piece>)")
def sequence_of_pieces(piece: str, rest: str) -> str:
    return piece + rest


@ENGLISH.rule("predicate", "[made [up] of | composed of] <pieces>")
@ENGLISH.rule("action", "(consists | consist) of <pieces>", "$starts <pieces>", "$have <pieces>")
def whole_of_pieces(pieces: str) -> Checked | None:
    # "Letters and digits" is a mixture, and not a sequence.
    has_order = not re.fullmatch(r"(\[[^\]]*\]\+|\\?[-_ ./:,])+", pieces)
    return matches(f"^{pieces}$") if has_order and "[" in pieces else None


@ENGLISH.rule("predicate", "<piece:counted_piece> [$long] [only]")
@ENGLISH.rule("action", "($have | consists of | consist of) <piece:counted_piece>")
def whole_of_piece(piece: str) -> Checked:
    return matches(f"^{piece}$", _TEXT_OR_NUMBER if piece.startswith("[0-9]") else ("text",))


@ENGLISH.rule("adjective", "<size> <alphabet>")
def described_code(size: Size, alphabet: str) -> Checked | None:
    piece = counted_piece(size, alphabet)
    return whole_of_piece(piece) if piece and size.least else None


@ENGLISH.rule(
    "characters_allowed",
    "(<alphabet> | <separator>) [(, | and | or | , and | , or) <rest:characters_allowed>]",
)
def characters_allowed(alphabet: str = "", separator: str = "", rest: str = "") -> str:
    return alphabet[1:-1] + masks.escape(separator).replace("-", r"\-") + rest


@ENGLISH.rule(
    "predicate",
    "(only | purely | all | just | nothing but) <characters_allowed>",
    "<characters_allowed> only",
)
@ENGLISH.rule(
    "action",
    "($have | consists of | consist of | uses | use)"
    " ((only | nothing but) <characters_allowed> | <characters_allowed> only)",
)
@ENGLISH.rule("action", "only ($have) <characters_allowed>")
def only_characters(characters_allowed: str) -> Checked:
    return matches(f"^[{characters_allowed}]*$")


ENGLISH.rule("assertion", "(can | may) (contain | have | use) only <characters_allowed>")(only_characters)


ENGLISH.means("predicate", only_characters("A-Za-z0-9"), "alphanumeric")


@ENGLISH.rule(
    "assertion",
    "(no | without | with no) [any | the | a] <characters_allowed>",
    "<characters_allowed> [are] (removed | stripped)",
)
@ENGLISH.rule("action", "$have no <characters_allowed>")
def without_characters(characters_allowed: str) -> Checked:
    return matches(f"^[^{characters_allowed}]*$")


TRIMMED = Satisfies("{} = trim({})", "trimmed", ("text",))
ENGLISH.words(
    "outer_spaces",
    "((leading | trailing) [(or | and | /) (leading | trailing)] | surrounding)"
    " (spaces | whitespace | white space | blanks)",
)
ENGLISH.means(
    "predicate",
    TRIMMED,
    "[whitespace] trimmed [of (whitespace | spaces | $outer_spaces)]",
    "stripped of $outer_spaces",
)
ENGLISH.means(
    "assertion",
    TRIMMED,
    "(no | without | with no) $outer_spaces",
    "[with] ($outer_spaces | whitespace) [is | are] (removed | stripped | trimmed)",
)
ENGLISH.means("action", TRIMMED.negated(), "$have $outer_spaces")

ENGLISH.words("starts", "(starts | start | begins | begin) [always] [with | by]")
ENGLISH.means("phrase", matches(r"^\p{Lu}"), "(starting | beginning) with a capital [letter]")
ENGLISH.words("ends", "(ends | end | finishes | finish) [always] (with | in | by)")


def _has_text(text: str, *, at_start: bool = False, at_end: bool = False) -> Checked:
    pattern = "^" * at_start + masks.escape(text) + "$" * at_end
    side = "left" if at_start else "right"
    template = (
        f"{side}({{}}, {len(text)}) = {terms.quote(text)}"
        if at_start or at_end
        else f"strpos({{}}, {terms.quote(text)}) > 0"
    )
    return replace(matches(pattern, _TEXT_OR_NUMBER if text.isdecimal() else ("text",)), template=template)


@ENGLISH.rule("alternatives", "<fixed_piece> [(, | or | , or) <alternatives>]")
def alternative_texts(fixed_piece: str, alternatives: tuple[str, ...] = ()) -> tuple[str, ...] | None:
    return (fixed_piece, *alternatives) if fixed_piece else None


@ENGLISH.rule("action", "$starts [either] <alternatives>")
@ENGLISH.rule(
    "phrase",
    "(prefixed [with | by] | (starting | beginning) with | [with] [a | the] prefix [is | of | :]"
    " | with a leading) <alternatives>",
)
def starting_with(alternatives: tuple[str, ...]) -> Predicate:
    return AnyOf(tuple(_has_text(text, at_start=True) for text in alternatives))


ENGLISH.rule("action", "[all] $have (the | a | an) <alternatives> prefix")(starting_with)


@ENGLISH.rule("action", "$ends [either] <alternatives>")
@ENGLISH.rule("phrase", "(suffixed [with | by] | ending (with | in)) <alternatives>")
def ending_with(alternatives: tuple[str, ...]) -> Predicate:
    return AnyOf(tuple(_has_text(text, at_end=True) for text in alternatives))


@ENGLISH.rule("action", "(contains | contain | must include) [any] <alternatives>")
def containing(alternatives: tuple[str, ...]) -> Predicate:
    return AnyOf(tuple(map(_has_text, alternatives)))


@ENGLISH.rule("phrase", "(prefixed [with | by] | (starting | beginning) with) <pieces>")
def prefixed_pieces(pieces: str) -> Checked | None:
    return whole_of_pieces(pieces)


# Masks and regular expressions


@ENGLISH.scanner("mask")
def scan_mask(parser: Parser, start: int) -> Iterator[Match]:
    for chunk in masks.chunks_at(parser.sentence, start):
        if pattern := masks.pattern_of(chunk.text):
            yield Match(chunk.end, pattern)
            return


@ENGLISH.rule("masks", "<mask> [or <masks>]")
def alternative_masks(mask: masks.Mask, masks: Predicate | None = None) -> Predicate:
    predicate = matches(mask.pattern, _TEXT_OR_NUMBER if mask.is_all_digits else ("text",))
    return AnyOf((predicate, masks)) if masks else predicate


@ENGLISH.rule("plain_mask", "<mask>")
def unmistakable_mask(mask: masks.Mask) -> Predicate | None:
    return alternative_masks(mask) if mask.has_placeholders else None


ENGLISH.words(
    "format", "format | form | pattern | shape | layout | mask | regex | regexp | regular expression"
)
ENGLISH.passes_on(
    "phrase",
    "[in | of | with | using | following | matching] [the | a] $format [is | : | = | of] [always] <masks>",
    "(in | as | using) [the | a] <masks> ($format | notation | style)",
    "(formatted | shaped | written) [as | like] <masks>",
    "[in | as] [a] <plain_mask> [$format | string | text]",
)
ENGLISH.passes_on(
    "action",
    "(follow | follows | match | matches | has | have | take | takes | use | uses | fit | fits)"
    " [the $format] [:] <masks>",
)
ENGLISH.passes_on("action", "(look | looks) like <masks>", doubt=1)

# Standards


@dataclass(frozen=True)
class IsoCode(Predicate):
    """A country or a currency. Its code is in upper case, though many systems store all in lower case."""

    class_name: str
    length: int

    def statements(self, subject: Term) -> list[Statement]:
        stored = subject.column.values if subject.column else ()
        if stored and all(map(str.islower, stored)):
            return matches(f"^[a-z]{{{self.length}}}$").statements(subject)
        return in_class(self.class_name).statements(subject)


_COUNTRY = IsoCode("country_code", 2)
ENGLISH.words("iso_country", "iso 3166 [- 1] | iso3166 [- 1]")
ENGLISH.means(
    "standard",
    _COUNTRY,
    "[$iso_country | iso] ['('] alpha 2 [')']",
    "iso 2 | iso2",
    "(2 | two) letter iso [3166] country",
)
ENGLISH.means(
    "standard",
    matches("^[A-Za-z]{3}$"),
    "[$iso_country | iso] ['('] alpha 3 [')']",
    "iso 3 | iso3",
    "iata [airport] code",
    "iata airport",
)
ENGLISH.means("standard", IsoCode("currency_code", 3), "iso 4217 | iso4217 | iso currency")
ENGLISH.means("standard", matches("^[A-Za-z]{2,3}$"), "iso country")
ENGLISH.means("standard", matches("^[a-z]{2}$"), "iso 639 - 1")
ENGLISH.means("standard", matches(r"^\+[1-9][0-9]{1,14}$"), "e.164 | e164")
ENGLISH.means(
    "standard",
    matches(f"^{masks.ISO_DATE}([T ][0-9]{{2}}:[0-9]{{2}}.*)?$"),
    "iso 8601 | iso8601 | iso (date | timestamp)",
)
ENGLISH.means("standard", in_class("uuid"), "[v4] (uuid | guid | uuidv4 | uuid4) [v4]")
ENGLISH.means("standard", in_class("ipv4"), "ipv4 | dotted quad")
ENGLISH.means("standard", matches("^([0-9][- ]?){13}$"), "isbn 13 | isbn13 | ean 13 | ean13")
ENGLISH.means("standard", matches("^[0-9a-fA-F]{32}$"), "md5")
ENGLISH.means("standard", matches("^[0-9a-fA-F]{40}$"), "sha 1 | sha1")
ENGLISH.means("standard", matches("^[0-9a-fA-F]{64}$"), "sha 256 | sha256")
ENGLISH.means(
    "standard", matches("^[a-z0-9]+(_[a-z0-9]+)*$"), "[lower | lowercase] (snake_case | snake (case | cased))"
)
ENGLISH.means(
    "standard",
    matches("^[A-Z0-9]+(_[A-Z0-9]+)*$"),
    "(upper | screaming) (snake_case | snake case) | upper_snake_case | screaming_snake_case",
)
ENGLISH.means("standard", matches("^[a-z0-9]+(-[a-z0-9]+)*$"), "kebab (case | cased)")
ENGLISH.means(
    "standard",
    matches(r"^v?[0-9]+\.[0-9]+\.[0-9]+([-+].*)?$"),
    "semver | semantic version | major.minor.patch",
)
ENGLISH.means("standard", matches("^#?[0-9a-fA-F]{6}$"), "hex (color | colour) | # rrggbb")
ENGLISH.passes_on("adjective", "<standard>")
ENGLISH.words("standard_noun", "code | codes | $format | string | hash | digest | address | number")
ENGLISH.passes_on("predicate", "[a | an | in] [$valid] <standard> [$noun] [$standard_noun]")

# These name what a column holds in any definition, so they claim a form only if it is called valid.
ENGLISH.means("kind_of_value", in_class("email"), "(email | emails | e mail) [address | addresses]")
ENGLISH.means("kind_of_value", in_class("url"), "[absolute | full] (url | urls | web address | link)")
ENGLISH.means("kind_of_value", in_class("phone"), "(phone | telephone) [number | numbers]")
ENGLISH.means("kind_of_value", in_class("iban"), "iban | ibans")
ENGLISH.means("kind_of_value", in_class("credit_card"), "[credit] card (number | numbers)")
ENGLISH.means("kind_of_value", in_class("us_zip"), "[us] zip [code | codes]")
ENGLISH.means("kind_of_value", in_class("uk_postcode"), "uk (postcode | postcodes)")
ENGLISH.means("kind_of_value", in_class("ipv4"), "ip [address | addresses]")
ENGLISH.means("kind_of_value", _COUNTRY, "country (code | codes)")
ENGLISH.means("kind_of_value", IsoCode("currency_code", 3), "currency (code | codes)")
ENGLISH.means("kind_of_value", Checked("data_type", "a valid date", (("type", "date"),)), "date | dates")
ENGLISH.words(
    "valid", "[syntactically] valid | validated | well formed | proper | real | correctly formatted"
)
ENGLISH.passes_on("adjective", "$valid <kind_of_value>")
ENGLISH.passes_on("predicate", "[a | an] $valid <kind_of_value>", "[a | an] <kind_of_value> $format")
ENGLISH.passes_on("noun_complement", "[a | an] <kind_of_value>")
ENGLISH.passes_on("action", "(look | looks) like [a | an] [$valid] <kind_of_value>")
ENGLISH.means(
    "noun_complement", Checked("data_type", "a number", (("type", "decimal"),)), "numeric | a number"
)


@ENGLISH.rule("predicate", "[a | an] <first:adjective> [,] <second:adjective> [$noun]")
def two_adjectives(first: Predicate, second: Predicate) -> AllOf:
    return AllOf((first, second))


ENGLISH.passes_on("noun_complement", "[a | an] <adjective> [$noun]")
