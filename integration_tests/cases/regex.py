"""The test cases of dq.regex."""

from harness.case import Case, column, error, example, good_and_bad, without_data

CODES = column("text", "123", "ddd", "12", None)


def pattern_case(name, pattern, good_values, bad_values):
    return good_and_bad(name, {"pattern": pattern}, good_values, bad_values)


CASES = [
    example(
        "code",
        "text",
        ["123", "12", "1234"],
        {"pattern": r"^\d{3}$"},
        ("failed", 3, 2),
        bad_values=["12", "1234"],
    ),
    *without_data("text", "a", {"pattern": "a"}),
    Case("backslash", CODES, {"pattern": r"^\d{3}$"}, ("failed", 3, 2), bad_values=["ddd", "12"]),
    Case("warns", CODES, {"pattern": r"^\d+$", "warning": "10%", "failure": "50%"}, ("warning", 3, 1)),
    pattern_case("anywhere in the value", "A", ["xAy"], []),
    pattern_case("case counts", "A", ["A"], ["a"]),
    pattern_case("ignoring case", "(?i)^é$", ["É", "é"], ["e"]),
    pattern_case("quotes and comments", r"^d'Or\*/\\$", ["d'Or*/\\"], ["dOr"]),
    pattern_case("word boundary", r"\bcat\b", ["a cat", "cat", "écat"], ["concat"]),
    pattern_case("classes are ascii", r"^\w+\s\d$", ["a_1 2"], ["é 2", "a ٢", "a\u20032"]),
    pattern_case("classes in brackets", r"^[\w.-]+@[^\s]+$", ["a.b-c@x"], ["é@x", "a@x y"]),
    pattern_case("a dot is no line break", "^a.b$", ["a-b"], ["a\nb"]),
    pattern_case("a dot with the s flag", "(?s)^a.b$", ["a\nb"], []),
    pattern_case("a dot in brackets", r"^[.]\.$", [".."], ["a."]),
    pattern_case("the end is the end", "^a$", ["a"], ["a\n", "b\na"]),
    pattern_case("posix classes are ascii", "^[[:alpha:]]+$", ["Emile"], ["Émile"]),
    pattern_case("any letter", r"^\p{L}+$", ["Émile", "日本"], ["a1"]),
    pattern_case("flags after the anchor", "^(?i)émile$", ["Émile"], ["x"]),
    pattern_case("a character by its code", r"^\x{e9}[\x{1F600}a]$", ["é😀"], ["e😀"]),
    pattern_case("line by line", "(?m)^b$", ["a\nb\nc"], ["ab", "a\rb"]),
    pattern_case("operators of java", "^[a[&&]+$", ["a[&"], ["b"]),
    pattern_case("cased letters", r"^\p{Lu}\p{Ll}+$", ["Émile", "Ωμέγα"], ["émile", "日本"]),
    pattern_case(
        "two repeats", r"^\d{3}-\d{4}$", ["123-4567"], ["1234-567", "123-456", "123-45678", "123-4567\n"]
    ),
    pattern_case("a repeat of several bytes", r"^\p{L}{3}1$", ["é日a1"], ["é1", "éa1", "abcd1"]),
    pattern_case("a repeat on each line", r"(?m)^\d{3}$", ["a\n123"], ["12", "1234"]),
    pattern_case("a dollar at the end", r"^\d{3}\$", ["123$", "123$ or so"], ["123", "12$"]),
    Case("a broken repeat of another length", CODES, {"pattern": "^[9-0]{7}$"}, error()),
    pattern_case("posix class", "^[[:digit:].]+$", ["1.2"], ["1a"]),
    Case("numbers as text", column("integer", 123, 12), {"pattern": r"^\d{3}$"}, ("failed", 2, 1)),
    Case("no pattern", CODES, {}, error("dq.regex", "`pattern`")),
    Case("a pattern that yaml read as a list", CODES, {"pattern": ["a-z"]}, error("`pattern`", "quotes")),
    Case("broken pattern", CODES, {"pattern": "(a"}, error()),
]
