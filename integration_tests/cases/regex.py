from harness.case import Case, column, error, example, sorting, without_data

CODES = column("text", "123", "ddd", "12", None)


def matching(name, pattern, good, bad):
    return sorting(name, {"pattern": pattern}, good, bad)


CASES = [
    example(
        "code", "text", ["123", "12", "1234"], {"pattern": r"^\d{3}$"}, ("failed", 3, 2), bad=["12", "1234"]
    ),
    *without_data("text", "a", {"pattern": "a"}),
    Case("backslash", CODES, {"pattern": r"^\d{3}$"}, ("failed", 3, 2), bad=["ddd", "12"]),
    Case("warns", CODES, {"pattern": r"^\d+$", "warning": "10%", "failure": "50%"}, ("warning", 3, 1)),
    matching("anywhere in the value", "A", ["xAy"], []),
    matching("case counts", "A", ["A"], ["a"]),
    matching("ignoring case", "(?i)^é$", ["É", "é"], ["e"]),
    matching("quotes and comments", r"^d'Or\*/\\$", ["d'Or*/\\"], ["dOr"]),
    matching("word boundary", r"\bcat\b", ["a cat", "cat", "écat"], ["concat"]),
    matching("classes are ascii", r"^\w+\s\d$", ["a_1 2"], ["é 2", "a ٢", "a\u20032"]),
    matching("classes in brackets", r"^[\w.-]+@[^\s]+$", ["a.b-c@x"], ["é@x", "a@x y"]),
    matching("a dot is no line break", "^a.b$", ["a-b"], ["a\nb"]),
    matching("a dot with the s flag", "(?s)^a.b$", ["a\nb"], []),
    matching("a dot in brackets", r"^[.]\.$", [".."], ["a."]),
    matching("the end is the end", "^a$", ["a"], ["a\n", "b\na"]),
    matching("posix classes are ascii", "^[[:alpha:]]+$", ["Emile"], ["Émile"]),
    matching("any letter", r"^\p{L}+$", ["Émile", "日本"], ["a1"]),
    matching("flags after the anchor", "^(?i)émile$", ["Émile"], ["x"]),
    matching("a character by its code", r"^\x{e9}[\x{1F600}a]$", ["é😀"], ["e😀"]),
    matching("line by line", "(?m)^b$", ["a\nb\nc"], ["ab", "a\rb"]),
    matching("operators of java", "^[a[&&]+$", ["a[&"], ["b"]),
    matching("cased letters", r"^\p{Lu}\p{Ll}+$", ["Émile", "Ωμέγα"], ["émile", "日本"]),
    matching(
        "two repeats", r"^\d{3}-\d{4}$", ["123-4567"], ["1234-567", "123-456", "123-45678", "123-4567\n"]
    ),
    matching("a repeat of several bytes", r"^\p{L}{3}1$", ["é日a1"], ["é1", "éa1", "abcd1"]),
    matching("a repeat on each line", r"(?m)^\d{3}$", ["a\n123"], ["12", "1234"]),
    matching("a dollar at the end", r"^\d{3}\$", ["123$", "123$ or so"], ["123", "12$"]),
    Case("a broken repeat of another length", CODES, {"pattern": "^[9-0]{7}$"}, error()),
    matching("posix class", "^[[:digit:].]+$", ["1.2"], ["1a"]),
    Case("numbers as text", column("integer", 123, 12), {"pattern": r"^\d{3}$"}, ("failed", 2, 1)),
    Case("no pattern", CODES, {}, error("dq.regex", "`pattern`")),
    Case("a pattern that yaml read as a list", CODES, {"pattern": ["a-z"]}, error("`pattern`", "quotes")),
    Case("broken pattern", CODES, {"pattern": "(a"}, error()),
]
