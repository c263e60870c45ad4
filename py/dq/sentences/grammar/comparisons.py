"""Predicates that compare: bounds, signs, scales, equality, the order of two columns, and being null."""

from collections.abc import Iterator
from decimal import Decimal

from dq.sentences import terms
from dq.sentences.patterns import ENGLISH, Match, Parser
from dq.sentences.predicates import (
    AllOf,
    Allowed,
    Between,
    Compare,
    Missing,
    Predicate,
    Present,
    Required,
    Satisfies,
    Scale,
    Truth,
)
from dq.sentences.records import TIME_KINDS
from dq.sentences.terms import Term

ZERO = terms.of_number(0)
IN_FUTURE = Compare(">", Term("current_date", "date"), needs_time=True)

# Being null

ENGLISH.means("predicate", Missing(), "[left | set to] (null | nulls) [values]")
ENGLISH.means(
    "predicate",
    Missing(counts_blanks=True),
    "[left] (empty | blank | blanks | missing | absent | omitted | unset | unpopulated) [values]",
    "null (/ | or) (empty | blank) [string]",
)
ENGLISH.means("predicate", Allowed("nulls"), "optional [field] | nullable")
ENGLISH.words(
    "filled",
    "populated | present | filled [in | out] | provided | set | given | supplied | recorded | available",
    "specified",
    "defined | known | there | captured | entered | assigned | stamped | informed",
)
ENGLISH.means("predicate", Present(), "$filled")
ENGLISH.means("adjective", Required(counts_blanks=False), "^ [a] non (null | nullable)")
ENGLISH.means("predicate", Required(), "(fully | 100 %) $filled")
ENGLISH.means("predicate", Present(), "completed", doubt=1)
ENGLISH.means(
    "predicate",
    Required(),
    "(required | mandatory | compulsory | obligatory | needed | a must have | a must)"
    " [field | column | value | attribute | entry]",
    "a (required | mandatory) (field | column | value | attribute)",
)
ENGLISH.means(
    "predicate", Required(counts_blanks=False), "non (null | nullable) | not nullable | not_null | notnull"
)
ENGLISH.means("predicate", Required(), "non (empty | blank | missing) | nonempty")
ENGLISH.means(
    "action",
    Present(),
    "($have | need | needs | require | requires) (a value | one | a non null value)",
)
ENGLISH.means("action", Missing(counts_blanks=True), "$have no (value | values | data)")
ENGLISH.means("action", Missing(), "$have (only nulls | nulls only | nothing but nulls)")
ENGLISH.means("predicate", Missing(), "nulled [out] | blanked [out] | set to missing")
ENGLISH.means(
    "action",
    Missing(),
    "($have | allow | allows | accept | accepts | permit | permits) [any] (nulls | null [values])",
)
ENGLISH.means(
    "action",
    Missing(counts_blanks=True),
    "$have [any] (blanks | gaps | (missing | empty | blank) (values | strings))",
)
ENGLISH.means(
    "assertion",
    Present(),
    "(missing [values | cases] | nulls | nullable) : (none | no | 0 [cases | %])",
    "required : yes",
)
ENGLISH.words(
    "forbidden",
    "[are | is] (not (allowed | permitted | possible | accepted | expected) | forbidden | rejected)",
)
ENGLISH.means(
    "assertion",
    Present(counts_blanks=False),
    "(no | without) (nulls | null values) [allowed]",
    "(nulls | null [values]) $forbidden",
)
ENGLISH.means(
    "assertion",
    Present(),
    "(no | without) [nulls (or | ,) [no]]"
    " (blanks | (missing | empty | blank) (values | strings | entries)) [or nulls] [allowed]",
    "(blanks | (missing | empty | blank) values) $forbidden",
    "$every_row [always | must | should | will] ($have | needs | need | gets | get)"
    " (one | a value | it | this)",
    "there will [always] be (a $noun | one) [here]",
    "(none | nothing) (is | are) (missing | null | blank | empty)",
    "no $thing_word (is without | lacks | is missing) (one | it)",
)
ENGLISH.words("have", "has | have | contains | contain | holds | hold | carries | carry | includes | include")
ENGLISH.words("thing_word", "$row | $noun")
ENGLISH.words("every_row", "(every | each | all) [single] $thing_word")

# Bounds and order

ENGLISH.words(
    "more", "more | greater | higher | larger | bigger | longer | heavier | steeper | taller | deeper | wider"
)
ENGLISH.words("less", "less | lower | smaller | fewer | shorter | lighter")
ENGLISH.means("comparison", ">", "> | $more than | above | over | in excess of | exceeding")
ENGLISH.means("comparison", "<", "< | $less than | below | under")
ENGLISH.means(
    "comparison",
    ">=",
    ">= | => | at least [as (large | big | high | much) as] | $more [than] or equal [to]",
    "(equal to | at) or ($more than | above)",
    "no $less than | [a | with a] (min | minimum) [.] [value | allowed] [of | is | : | =] | floored at",
    "[the] (lowest | smallest) [possible | allowed] [value | we $noun] is",
)
ENGLISH.means(
    "comparison",
    "<=",
    "<= | at most | $less [than] or equal [to] | (equal to | at) or ($less than | below) | no $more than",
    "[a | with a] (max | maximum | cap | ceiling) [.] [value | allowed] [of | is | : | =]",
    "up to [a maximum of]",
    "(capped | limited | bounded | top coded) (at | to | by)",
    "[the] (highest | largest) [possible | allowed] [value] is",
)
ENGLISH.means(
    "comparison",
    "=",
    "= | equal [to] | [exactly] the same as | same as | identical to | exactly | a copy of | copy of",
)
ENGLISH.means("comparison", "<>", "<> | (different | distinct) (from | to | than) | other than")
ENGLISH.means(
    "time_order", ">", "after | later than | newer than | past | subsequent to | beyond | following"
)
ENGLISH.means("time_order", "<", "before | earlier than | prior to | anterior to | sooner than")
ENGLISH.words("same_time", "on | at | equal to | [on] [the] same [day | date | time] [as]")
ENGLISH.means(
    "time_order",
    ">=",
    "$same_time or (after | later than) | (after | later than) or $same_time | no (earlier | sooner) than",
)
ENGLISH.means(
    "time_order",
    "<=",
    "$same_time or (before | earlier than) | (before | earlier than) or $same_time | no later than",
)
ENGLISH.means("time_order", "=", "on the same (day | date) as")


@ENGLISH.rule("predicate", "[strictly] <operator:comparison> <term>")
@ENGLISH.rule("action", "<operator:comparing_verb> <term>")
def comparison(operator: str, term: Term) -> Compare | None:
    # gap_in_time reads "at least 3 days before the end".
    return None if term.is_in_words and operator != "=" else Compare(operator, term)


@ENGLISH.rule("predicate", "[strictly] [dated | set] <operator:time_order> <term>")
@ENGLISH.rule("action", "<operator:ordering_verb> <term>")
def order_in_time(operator: str, term: Term) -> Compare:
    return Compare(operator, term, needs_time=True)


@ENGLISH.rule(
    "predicate",
    "(<operator:comparison> <duration:number> | <duration:number> <operator:or_beyond>) <direction>"
    " <moment:factor>",
)
def gap_in_time(operator: str, duration: Term, direction: str, moment: Term) -> Compare | None:
    """Read "at least 3 days before the end". Going further back makes a time smaller."""
    shifted = terms.combine(moment, direction, duration) if moment.kind in TIME_KINDS else None
    mirrored = operator.translate(str.maketrans("<>", "><"))
    return shifted and Compare(operator if direction == "+" else mirrored, shifted, needs_time=True)


ENGLISH.means(
    "comparing_verb", ">", "exceed | exceeds | surpass | surpasses | top | tops | outnumber | outnumbers"
)
ENGLISH.means("comparing_verb", "=", "equal | equals | match | matches | mirror | mirrors")
ENGLISH.words("adds_up_to", "(add | adds | sum | sums) [up] to | (make | makes) up | (come | comes) to")
ENGLISH.means("comparing_verb", ">=", "reach | reaches")
ENGLISH.means("comparing_verb", "<>", "(differ | differs) from")
ENGLISH.means(
    "comparing_verb",
    ">=",
    "(start | starts | starting | begin | begins | counts | counting | numbered) [up] (at | from)",
)
ENGLISH.means("adjective", Compare(">=", terms.of_number(1)), "(1 | one) (based | indexed)")
ENGLISH.means("adjective", Compare(">=", ZERO), "(0 | zero) (based | indexed)")
ENGLISH.means("comparing_verb", "<=", "(top | tops | max | maxes) out at")
ENGLISH.means("ordering_verb", "<", "precede | precedes | predate | predates | pre date")
ENGLISH.means("ordering_verb", ">", "follow | follows | postdate | postdates")
ENGLISH.means(
    "or_beyond",
    ">=",
    "(or | and) ($more | above | over | up | upwards | later | after | older | newer | positive | better)",
    "+",
    "minimum | at (least | the least)",
    "onwards",
    "onward",
)
ENGLISH.means(
    "or_beyond",
    "<=",
    "(or | and) ($less | below | under | earlier | before | younger | negative) | at [the [very]] most",
    "max | maximum",
)


@ENGLISH.rule("predicate", "[[valid] from] <term:factor> [$label_of_end] <operator:or_beyond>")
def bound_with_end(term: Term, operator: str) -> Compare:
    return Compare(operator, term)


ENGLISH.words(
    "number_noun",
    "number | numbers | figure | integer | integers | amount | amounts | value | values | decimal | count",
)
ENGLISH.means("sign", Compare(">", ZERO), "[strictly] positive")
ENGLISH.means("sign", Compare("<", ZERO), "[strictly] negative")
ENGLISH.means("sign", Compare(">=", ZERO), "non negative | nonnegative | unsigned | positive or (zero | 0)")
ENGLISH.means("sign", Compare("<=", ZERO), "non positive | negative or (zero | 0)")
ENGLISH.means("sign", Compare("<>", ZERO), "non zero | nonzero")
ENGLISH.rule("action", "<operator:comparing_verb> <term:factor> or (more | less)")(comparison)
ENGLISH.passes_on("predicate", "[a | an] <sign> [$number_noun] [only]")
ENGLISH.passes_on("adjective", "^ [a | an] <sign> [whole] $number_noun", "as [a] <sign> $number_noun")
ENGLISH.means("predicate", Compare("<=", ZERO), "negatives")
ENGLISH.means("adjective", Compare(">=", ZERO), "non negative")
ENGLISH.means(
    "assertion",
    Compare(">=", ZERO),
    "no (negatives | negative $number_noun) [allowed]",
    "(negatives | negative $number_noun) $forbidden",
)


@ENGLISH.scanner("label_of_end")
def scan_label_of_end(parser: Parser, start: int) -> Iterator[Match]:
    """Match a few words in brackets, as in "1 (not at all) to 5"."""
    words = [token.word for token in parser.tokens[start : start + 7]]
    if (
        words[:1] == ["("]
        and ")" in words
        and not {"inclusive", "exclusive"} & set(words[: words.index(")")])
    ):
        yield Match(start + words.index(")") + 1, True)


ENGLISH.passes_on("end", "<literal> [$label_of_end]")
ENGLISH.rule("end", "[the] <day>")(lambda day: terms.of_number(day))
ENGLISH.means(
    "inclusion",
    (True, True),
    "[,] [both] [ends] (inclusive | included) | '(' [both] [ends] (inclusive | included) ')'",
)
ENGLISH.means("inclusion", (False, False), "[,] exclusive | '(' exclusive ')'")


@ENGLISH.rule(
    "interval",
    "between <low:term> [$label_of_end] (and | to | - | &) <high:term> [$label_of_end] [<inclusion>]",
    "[from] <low:end> (to | through | thru | until | (up | down) to | - | .. | ...) <high:end> [<inclusion>]",
    "'[' <low:literal> (, | ;) <high:literal> ']'",
)
def interval(low: Term, high: Term, inclusion: tuple[bool, bool] = (True, True)) -> Between | None:
    if low.kind == high.kind == "number" and low.literal and high.literal:
        return Between(low, high, *inclusion) if Decimal(low.literal) < Decimal(high.literal) else None
    return Between(low, high, *inclusion) if "text" not in (low.kind, high.kind) else None


ENGLISH.rule("phrase", "(bounded by | [within the] limits of) <low:literal> and <high:literal>")(interval)
ENGLISH.rule("interval", "strictly <interval>")(
    lambda interval: Between(interval.low, interval.high, False, False)
)
ENGLISH.rule("interval", "'(' <low:number> , <high:number> ']'")(
    lambda low, high: Between(low, high, False, True)
)
ENGLISH.rule("interval", "'[' <low:number> , <high:number> ')'")(
    lambda low, high: Between(low, high, True, False)
)
ENGLISH.words("range", "range | scale | interval")
ENGLISH.passes_on(
    "predicate",
    "[in | within | anywhere] <interval>",
    "[valid | allowed] $range [is | : | of | =] <interval>",
)
ENGLISH.passes_on(
    "phrase",
    "(on | in | within | using) [a | an | the] $range [of | : | going] <interval>",
    "[on | in | within | using] [a | an | the] <interval> [point | star] $range",
    "(ranging | bounded | clamped | clipped | constrained | restricted | limited | scaled"
    " | normalized | normalised | rated | scored | graded | numbered) [to] [the range] <interval>",
)
ENGLISH.rule("loose_phrase", "<interval>")(
    lambda interval: interval if interval.low.literal or interval.high.literal else None
)
ENGLISH.passes_on(
    "action", "(range | ranges | run | runs | go | goes | vary | varies | span | spans) <interval>"
)
ENGLISH.passes_on("predicate", "[a] ($fraction | percentage | score | rating) <interval>")
ENGLISH.rule("predicate", "within ((the | its | their) <column> | <column:exact_column>)")(
    lambda column: Compare("<=", column) if column.kind == "number" else None
)
ENGLISH.rule("predicate", "outside [of] [the range [of]] <interval>")(lambda interval: interval.negated())


@ENGLISH.rule("phrase", "out of [a possible] <number>", "[on] [a] <number> (point | star) scale")
def out_of(number: Term) -> Between:
    return Between(ZERO, number)


@ENGLISH.rule("predicate", "within <duration:number> (of | after | from) <moment:term>")
def within_time_of(duration: Term, moment: Term) -> Between | None:
    earliest, latest = (terms.combine(moment, operator, duration) for operator in "-+")
    return Between(earliest, latest) if earliest and latest else None


ENGLISH.means(
    "predicate",
    IN_FUTURE,
    "in the future | [a] future (date | dates | dated)",
)
ENGLISH.means("predicate", Compare("<=", Term("current_date", "date"), needs_time=True), "in the past")

# Flags

ENGLISH.means("predicate", Truth(is_on=True), "[set to] true")
ENGLISH.means("predicate", Truth(is_on=False), "[set to] false")

# Scales and steps

ENGLISH.words("fraction", "[decimal] fraction | proportion | probability")
ENGLISH.means("predicate", Scale("fraction"), "[a] $fraction", "[a] ratio")
ENGLISH.means(
    "phrase", Scale("fraction"), "as a ($fraction | decimal | share) [of (1 | one)]", "multiply by 100"
)
ENGLISH.means("adjective", Scale("fraction"), "^ [the | a] [predicted | estimated | modelled] ($fraction)")
ENGLISH.means("predicate", Scale("percent"), "[a] (percent | percentage | pct | %)")
ENGLISH.means("phrase", Scale("percent"), "(in | as [a]) [whole] (percent | percentage | pct | %) [points]")
ENGLISH.means("adjective", Scale("share in percent"), "^ [the | a] (percent | percentage) of")
ENGLISH.means("predicate", Scale("cents"), "cents | pence")
ENGLISH.means(
    "phrase",
    Scale("cents"),
    "in [whole | integer | us | euro | usd] (cents | pence | minor [currency] units)",
)


@ENGLISH.rule(
    "assertion",
    "[so | e.g. [,] | i.e. [,]] <stored:amount> (= | is | means | for | represents | stands for)"
    " <meant:number>",
)
def scale_by_example(stored: Decimal, meant: Term) -> Scale | None:
    """Read "0.25 means 25%"."""
    if meant.unit != "%" or not stored:
        return None
    return {stored: Scale("percent"), stored * 100: Scale("fraction")}.get(Decimal(meant.sql))


def _is_multiple(step: Decimal, text: str) -> Satisfies:
    # The margin is for floats.
    return Satisfies(f"abs({{}} / {step:f} - round({{}} / {step:f})) < 0.000001", text, ("number",), "unit")


@ENGLISH.rule(
    "predicate",
    "[a] (multiple | multiples) of <number>",
    "divisible by <number>",
)
@ENGLISH.rule(
    "phrase",
    "in (steps | increments | multiples) of <number>",
    "in <number> (steps | increments)",
    "rounded [up | down] to the (nearest | next) <number>",
)
def multiple_of(number: Term) -> Satisfies | None:
    step = Decimal(number.sql)
    return _is_multiple(step, f"a multiple of {number.sql}") if step > 0 else None


@ENGLISH.rule(
    "predicate", "[with] [at most | up to | no more than | max | exactly | to] <decimals:decimal_places>"
)
@ENGLISH.rule(
    "phrase", "(rounded | truncated | stored | given | kept | reported) [up | down] (to | with) <decimals>"
)
def decimal_places(decimals: int) -> Satisfies | None:
    return (
        _is_multiple(Decimal(1).scaleb(-decimals), f"at most {decimals} decimals") if decimals <= 6 else None
    )


ENGLISH.passes_on("decimal_places", "<count> (decimals | decimal [places | place] | dp)")
_WHOLE = _is_multiple(Decimal(1), "a whole number")
ENGLISH.means(
    "predicate",
    _WHOLE,
    "[a] whole [$noun] [only]",
    "[an] (integer | integers) [only]",
    "no (decimals | fractions)",
)
ENGLISH.means("adjective", _WHOLE, "(^ | in | as) [a] whole $noun")
ENGLISH.means("assertion", _WHOLE, "never fractional")


@ENGLISH.rule("predicate", "[a | an] <sign> (whole (number | numbers) | integer | integers)")
def signed_whole_number(sign: Predicate) -> AllOf:
    return AllOf((sign, _WHOLE))


# The calendar

_WEEKDAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
# Engines number the days of the week differently, but agree on the days since a known Sunday.
_WEEKDAY = "date_diff('day', date '1899-12-31', cast({} as date)) % 7"
for _number, _weekday in enumerate(_WEEKDAYS):
    _is_weekday = Satisfies(f"{_WEEKDAY} = {_number}", f"a {_weekday.title()}", TIME_KINDS)
    ENGLISH.means(
        "predicate", _is_weekday, f"[on] [a | the] ({_weekday} | {_weekday}s) [of (the | that | its) week]"
    )
_ON_WEEKEND = Satisfies(f"{_WEEKDAY} in (0, 6)", "on a weekend", TIME_KINDS)
ENGLISH.means("predicate", _ON_WEEKEND, "[on | at] [a | the] (weekend | weekends | saturday or [a] sunday)")
ENGLISH.means(
    "predicate", _ON_WEEKEND.negated(), "[on] [a] (weekday | weekdays | monday (to | - | through) friday)"
)
ENGLISH.words("of_month", "of [the | a | each | its | that] [$noun] month")
ENGLISH.means(
    "predicate",
    Satisfies("extract(day from {}) = 1", "the first day of a month", TIME_KINDS),
    "[on] [the] ((first | 1st) [day] | start | beginning) $of_month",
    "truncated to [the] [(first [day] | start) of [the]] month",
)
ENGLISH.means(
    "predicate",
    Satisfies("extract(day from {} + interval 1 day) = 1", "the last day of a month", TIME_KINDS),
    "[on] [the] (last [calendar] day | end) $of_month",
    "[a] month end [date]",
)
ENGLISH.means(
    "predicate",
    Satisfies("{} = date_trunc('day', {})", "at midnight", ("timestamp",)),
    "[at] midnight [utc] | truncated to [the] (day | midnight)",
)
ENGLISH.means(
    "predicate",
    Satisfies("{} = date_trunc('hour', {})", "on the hour", ("timestamp",)),
    "on the hour | (truncated | rounded [down]) to the [(start | top) of the] hour",
)
