"""The test cases of dq.data_class."""

from harness.case import Case, column, error, example, good_and_bad, without_data

LONG_TEXT = "a." * 3000
CUSTOM_CLASSES = {
    "dq_data_classes": {
        "sku": {"regex": r"(?i)[a-z]{2}-\d+"},
        "size": {"values": ["S", "M", "d'XL"]},
        "Depot": {"to": column("text", "LON", "BER", None, name="code"), "field": "code"},
        "muddled": {"regex": "a", "values": ["a"]},
    }
}
EMAILS = column("text", "a@example.com", "a")


def class_case(name, good_values, bad_values):
    return good_and_bad(name, {"class": name}, good_values, [*bad_values, "", LONG_TEXT], vars=CUSTOM_CLASSES)


CASES = [
    example(
        "card",
        "text",
        ["4111 1111 1111 1111", "4111 1111 1111 1112"],
        {"class": "credit_card"},
        ("failed", 2, 1),
        bad_values=["4111 1111 1111 1112"],
    ),
    *without_data("text", "a", {"class": "credit_card"}),
    good_and_bad("all of the class", {"class": "US_ZIP"}, ["02134"], []),
    class_case(
        "email",
        [
            "a@example.com",
            "First.Last+tag@mail.example.co.uk",
            "o'brien@ex-ample.org",
            "josé@münchen.example",
        ],
        [
            "a@example",
            "a b@example.com",
            "a@@example.com",
            "a..b@example.com",
            ".a@example.com",
            "a@-x.com",
            "a@x.com\n",
        ],
    ),
    class_case(
        "credit_card",
        [
            "4111111111111111",
            "5500-0000-0000-0004",
            "378282246310005",
            "4222222222222",
            "6011 1111 1111 1117",
        ],
        ["4111111111111112", "1411111111111111", "0000000000000000", "18", "411111111111111x", "4" * 20],
    ),
    class_case(
        "iban",
        [
            "GB82WEST12345698765432",
            "DE89 3704 0044 0532 0130 00",
            "NO9386011117947",
            "MT84MALT011000012345MTLCAST001S",
        ],
        [
            "GB83WEST12345698765432",
            "GB82WEST12345698765423",
            "gb82west12345698765432",
            "GB88WEST1234569876543",
            "ZZ73WEST12345698765432",
        ],
    ),
    class_case(
        "phone",
        [
            "+44 20 7946 0958",
            "(202) 555-0143",
            "202.555.0143",
            "+12025550143",
            "555-0143 x12",
            "+44 (0)20 7946 0958",
        ],
        [
            "12345",
            "call me",
            "2024-01-15",
            "192.168.1.1",
            "(555 123 4567",
            "+1 202 555 0143 0143 0143",
            "555--0143",
            "202+5550143",
        ],
    ),
    class_case(
        "uuid",
        ["123e4567-e89b-12d3-a456-426614174000", "123E4567-E89B-12D3-A456-426614174000"],
        ["123e4567e89b12d3a456426614174000", "123e4567-e89b-12d3-a456-42661417400g"],
    ),
    class_case(
        "url",
        [
            "https://example.com",
            "HTTP://example.com:8080/a?b=c#d",
            "ftp://u:p@example.org/x",
            "http://[::1]/",
        ],
        [
            "example.com",
            "https://",
            "https://exa mple.com",
            "https://example.com/a b",
            "mailto:a@example.com",
        ],
    ),
    class_case(
        "ipv4",
        ["192.0.2.1", "0.0.0.0", "255.255.255.255"],
        ["256.0.0.1", "1.2.3", "1.2.3.4.5", "01.2.3.4", "1x2x3x4"],
    ),
    class_case("country_code", ["GB", "NA", "ZW", "AD"], ["UK", "gb", "USA", "XX"]),
    class_case("currency_code", ["EUR", "USD", "HRK"], ["eur", "ABC", "US"]),
    class_case("us_zip", ["02134", "02134-1234"], ["2134", "02134-123", "021341234"]),
    class_case(
        "uk_postcode",
        ["SW1A 1AA", "M1 1AE", "b338th", "DN55 1PT", "GIR 0AA"],
        ["SW1A", "QW1 1AA", "M1 1AC", "12345"],
    ),
    class_case(
        "us_ssn",
        ["123-45-6789", "123456789", "665-01-0001", "899-99-9999"],
        ["000-45-6789", "666-45-6789", "900-45-6789", "123-00-6789", "123-45-0000", "123-456789"],
    ),
    class_case("sku", ["KT-1", "kt-12"], ["xKT-1", "KT-1x"]),
    class_case("size", ["S", "d'XL"], ["s"]),
    class_case("depot", ["LON"], ["PAR"]),
    good_and_bad(
        "cards as numbers", {"class": "credit_card"}, [4111111111111111], [-4111111111111111], "bigint"
    ),
    Case("warns", EMAILS, {"class": "email", "warning": 0}, ("warning", 2, 1)),
    Case(
        "unknown class",
        EMAILS,
        {"class": "emial"},
        error("dq.data_class", "emial", "email", "sku"),
        vars=CUSTOM_CLASSES,
    ),
    Case(
        "a class defined twice over",
        EMAILS,
        {"class": "muddled"},
        error("muddled", "exactly one"),
        vars=CUSTOM_CLASSES,
    ),
]
