"""The test cases of dq.capitalization."""

from harness.case import Case, column, error, example, good_and_bad, without_data

NEUTRAL = ["", "42", "-", "日本"]
NAMES = column("text", "Ann", "ann")

CASES = [
    example(
        "city",
        "text",
        ["São Paulo", "ÉVORA", "New york"],
        {"style": "title"},
        ("failed", 3, 2),
        bad_values=["ÉVORA", "New york"],
    ),
    *without_data("text", "a", {"style": "lower"}),
    good_and_bad("all lower", {"style": " Lower"}, ["a"], []),
    good_and_bad("lower", {"style": "lower"}, [*NEUTRAL, "école 3", "straße"], ["École", "aB", "Ω"]),
    good_and_bad("upper", {"style": "upper"}, [*NEUTRAL, "ÉCOLE-3", "ЖУК"], ["éCOLE", "Ab", "ÿ"]),
    good_and_bad(
        "title",
        {"style": "title"},
        [*NEUTRAL, "Émile Zola", "O'Brien", "Don't", "Jean-Luc", "3rd Street", "(New) A", "E\u0301mile"],
        ["émile Zola", "Émile zola", "ÉMILE", "McDonald", "(new) A", "A\nb", "E\u0301Mile", "A\u00a0b"],
    ),
    good_and_bad(
        "sentence",
        {"style": "sentence"},
        [*NEUTRAL, "École is out", "It ran. It stopped!", "See e.g. this", '"Yes", he said', "3 apples"],
        ["école", "It Ran", "IT", '"yes"', "It, Ran"],
    ),
    Case("warns", NAMES, {"style": "title", "warning": 0}, ("warning", 2, 1)),
    Case("unknown style", NAMES, {"style": "camel"}, error("dq.capitalization", "camel", "sentence")),
    Case("no style", NAMES, {}, error("`style`", "missing")),
    Case("numbers", column("integer", 1), {"style": "lower"}, error("only text"), ephemeral=False),
]
