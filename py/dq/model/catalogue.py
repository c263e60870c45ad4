"""The generic tests of dq, dbt and popular packages: each one's dimension, and what its failure means.

A dimension is the aspect of quality that a test looks at, such as completeness. No test here has the
dimension accuracy, and only tests of a relationship between tables have integrity.
"""

from typing import Any, NamedTuple

from dq.model.checks import CHECK_TYPES
from dq.model.records import SOURCE_FRESHNESS, Dimension


class KnownTest(NamedTuple):
    """What dq knows about a generic test."""

    # None if the dimension depends on what the user asks of the test.
    dimension: Dimension | None
    # What is wrong when the test fails. scoring/problems.py fills in the placeholders. "{n}" becomes
    # "3 rows" and "{values}" becomes "3 distinct values", so use each only if the test counts just that.
    fault: str


def _tests_of_package(package: str, *groups: tuple[Dimension | None, str, str]) -> dict[str, KnownTest]:
    """Return the tests by full name. A group is a dimension, a fault and test names separated by spaces."""
    return {
        f"{package}.{name}": KnownTest(dimension, fault)
        for dimension, fault, names in groups
        for name in names.split()
    }


_DQ = {f"dq.{name}": KnownTest(check.dimension, check.fault) for name, check in CHECK_TYPES.items()}

_DBT = _tests_of_package(
    "dbt",
    ("completeness", "no value in {n}", "not_null"),
    ("integrity", "no parent{parent} for {n}", "relationships"),
    ("uniqueness", "duplicates of {values}", "unique"),
    ("validity", "{values} outside the allowed list", "accepted_values"),
) | {SOURCE_FRESHNESS: KnownTest("timeliness", "the newest row is too old")}

_DBT_UTILS = _tests_of_package(
    "dbt_utils",
    ("completeness", "the column has no value at all", "at_least_one"),
    ("completeness", "values are null", "not_null_where"),
    ("completeness", "values are empty", "not_empty_string not_empty_array"),
    ("completeness", "the share of nulls is out of bounds", "not_null_proportion"),
    ("completeness", "the sequence has gaps", "sequential_values"),
    ("consistency", "the row count differs from the other table's", "equal_rowcount"),
    ("consistency", "it has no fewer rows than the other table", "fewer_rows_than"),
    ("consistency", "rows differ from the other table's", "equality"),
    ("consistency", "value counts differ from the other table's", "cardinality_equality"),
    ("consistency", "ranges overlap or leave gaps", "mutually_exclusive_ranges"),
    ("consistency", "one key has several dependent values", "functional_dependency"),
    ("integrity", "rows have no parent{parent}", "relationships_where"),
    ("timeliness", "there is no recent row", "recency"),
    ("uniqueness", "keys occur more than once", "unique_combination_of_columns unique_where"),
    ("validity", "values are {bounds}", "accepted_range"),
    ("validity", "forbidden values occur", "not_accepted_values"),
    ("validity", "every row has the same value", "not_constant"),
    (None, "the expression is false{expression}", "expression_is_true"),
)

_DBT_EXPECTATIONS = _tests_of_package(
    "dbt_expectations",
    ("completeness", "values are null", "expect_column_values_to_not_be_null"),
    (
        "completeness",
        "the share of nulls is out of bounds",
        "expect_column_proportion_of_non_null_values_to_be_between",
    ),
    (
        "completeness",
        "the row count is out of bounds",
        "expect_table_row_count_to_be_between expect_table_row_count_to_equal",
    ),
    ("completeness", "some periods have no rows", "expect_row_values_to_have_data_for_every_n_datepart"),
    ("completeness", "required values do not occur", "expect_column_distinct_values_to_contain_set"),
    (
        "consistency",
        "the columns are not the expected ones",
        """expect_column_to_exist expect_table_column_count_to_be_between expect_table_column_count_to_equal
        expect_table_column_count_to_equal_other_table expect_table_columns_to_contain_set
        expect_table_columns_to_not_contain_set expect_table_columns_to_match_ordered_list
        expect_table_columns_to_match_set""",
    ),
    (
        "consistency",
        "the column has another type",
        "expect_column_values_to_be_of_type expect_column_values_to_be_in_type_list",
    ),
    (
        "consistency",
        "a total differs from the other table's",
        """expect_table_aggregation_to_equal_other_table expect_table_row_count_to_equal_other_table
        expect_table_row_count_to_equal_other_table_times_factor
        expect_column_distinct_count_to_equal_other_table""",
    ),
    (
        "consistency",
        "columns of one row disagree",
        """expect_column_pair_values_A_to_be_greater_than_B expect_column_pair_values_to_be_equal
        expect_multicolumn_sum_to_equal""",
    ),
    (
        "consistency",
        "values are out of order",
        "expect_column_values_to_be_increasing expect_column_values_to_be_decreasing",
    ),
    ("consistency", "a value occurs in several casings", "expect_column_values_to_have_consistent_casing"),
    (
        "consistency",
        "values are far from the mean",
        "expect_column_values_to_be_within_n_stdevs expect_column_values_to_be_within_n_moving_stdevs",
    ),
    (
        "timeliness",
        "there is no recent row",
        "expect_row_values_to_have_recent_data expect_grouped_row_values_to_have_recent_data",
    ),
    (
        "uniqueness",
        "keys occur more than once",
        "expect_column_values_to_be_unique expect_compound_columns_to_be_unique",
    ),
    (
        "uniqueness",
        "the share of distinct values is out of bounds",
        "expect_column_proportion_of_unique_values_to_be_between",
    ),
    ("uniqueness", "a value repeats within a row", "expect_select_column_values_to_be_unique_within_record"),
    ("validity", "values are {bounds}", "expect_column_values_to_be_between"),
    ("validity", "values that must be null are not", "expect_column_values_to_be_null"),
    (
        "validity",
        "values are not the allowed ones",
        """expect_column_values_to_be_in_set expect_column_values_to_not_be_in_set
        expect_column_distinct_values_to_be_in_set expect_column_distinct_values_to_equal_set
        expect_column_most_common_value_to_be_in_set expect_column_pair_values_to_be_in_set""",
    ),
    (
        "validity",
        "values have the wrong length",
        "expect_column_value_lengths_to_be_between expect_column_value_lengths_to_equal",
    ),
    (
        "validity",
        "values do not match the pattern",
        """expect_column_values_to_match_regex expect_column_values_to_match_regex_list
        expect_column_values_to_match_like_pattern expect_column_values_to_match_like_pattern_list""",
    ),
    (
        "validity",
        "values match a forbidden pattern",
        """expect_column_values_to_not_match_regex expect_column_values_to_not_match_regex_list
        expect_column_values_to_not_match_like_pattern expect_column_values_to_not_match_like_pattern_list""",
    ),
    (
        "validity",
        "the number of distinct values is out of bounds",
        """expect_column_distinct_count_to_be_greater_than expect_column_distinct_count_to_be_less_than
        expect_column_distinct_count_to_equal expect_column_unique_value_count_to_be_between""",
    ),
    (
        "validity",
        "the statistic is {bounds}",
        """expect_column_max_to_be_between expect_column_min_to_be_between expect_column_mean_to_be_between
        expect_column_median_to_be_between expect_column_quantile_values_to_be_between
        expect_column_stdev_to_be_between expect_column_sum_to_be_between
        expect_multicolumn_sum_to_be_between""",
    ),
    ("consistency", "the two expressions differ", "equal_expression"),
    (None, "the expression is false{expression}", "expression_is_true"),
    (None, "the expression is {bounds}", "expression_between"),
)

_ELEMENTARY = _tests_of_package(
    "elementary",
    ("completeness", "the row count is unusual", "volume_anomalies volume_threshold volume"),
    ("completeness", "a table metric is unusual", "table_anomalies"),
    (
        "consistency",
        "a column's statistics are unusual",
        "column_anomalies all_columns_anomalies column_value_anomalies",
    ),
    ("consistency", "the spread of rows over groups is unusual", "dimension_anomalies"),
    ("consistency", "figures of past periods changed", "metric_stability"),
    ("consistency", "the schema changed", "schema_changes schema_changes_from_baseline"),
    ("consistency", "an exposure expects other columns", "exposure_schema_validity"),
    ("timeliness", "data arrived unusually late", "freshness_anomalies event_freshness_anomalies freshness"),
    ("timeliness", "the deadline was missed", "data_freshness_sla execution_sla"),
    ("validity", "values do not fit the JSON schema", "json_schema"),
    (
        None,
        "the test found faults",
        "python collect_metrics ai_data_validation unstructured_data_validation validate_unstructured_data",
    ),
) | {
    # Elementary's copies of other packages' tests, which keep more columns in their samples.
    f"elementary.{test.partition('.')[2]}_with_context": original
    for test, original in (_DBT | _DBT_EXPECTATIONS | _DBT_UTILS).items()
}

# The keys are "package.test".
KNOWN_TESTS = _DQ | _DBT | _DBT_UTILS | _DBT_EXPECTATIONS | _ELEMENTARY

# For each of dq's own generic tests ("checks"), the tests of other packages that ask the same question.
# A name without a package belongs to dbt_expectations.
_TESTS_BY_EQUIVALENT_CHECK = {
    "capitalization": "expect_column_values_to_have_consistent_casing",
    "completeness": """dbt.not_null dbt_utils.not_null_where dbt_utils.not_null_proportion
        dbt_utils.not_empty_string expect_column_values_to_not_be_null expect_column_values_to_be_null
        expect_column_proportion_of_non_null_values_to_be_between""",
    "data_type": "expect_column_values_to_be_of_type expect_column_values_to_be_in_type_list",
    "format": "expect_column_values_to_match_like_pattern expect_column_values_to_match_like_pattern_list",
    "freshness": """dbt_utils.recency expect_row_values_to_have_recent_data
        expect_grouped_row_values_to_have_recent_data elementary.freshness_anomalies
        elementary.event_freshness_anomalies elementary.data_freshness_sla""",
    "historical_stability": "elementary.volume_anomalies elementary.table_anomalies",
    "length": "expect_column_value_lengths_to_be_between expect_column_value_lengths_to_equal",
    "possible_values": """dbt.accepted_values expect_column_values_to_be_in_set
        expect_column_distinct_values_to_be_in_set expect_column_distinct_values_to_equal_set""",
    "range": """dbt_utils.accepted_range expect_column_values_to_be_between
        expect_column_min_to_be_between""",
    "referential_integrity": "dbt.relationships dbt_utils.relationships_where",
    "regex": "expect_column_values_to_match_regex expect_column_values_to_match_regex_list",
    "row_count": """expect_table_row_count_to_be_between expect_table_row_count_to_equal
        elementary.volume_threshold""",
    "schema_compliance": "elementary.schema_changes elementary.schema_changes_from_baseline",
    "suspect_values": """expect_column_values_to_be_within_n_stdevs
        expect_column_values_to_be_within_n_moving_stdevs""",
    "uniqueness": """dbt.unique dbt_utils.unique_where dbt_utils.unique_combination_of_columns
        expect_column_values_to_be_unique expect_compound_columns_to_be_unique
        expect_column_proportion_of_unique_values_to_be_between""",
}
# The name of dq's equivalent check, by "package.test".
EQUIVALENTS = {
    test if "." in test else f"dbt_expectations.{test}": check
    for check, tests in _TESTS_BY_EQUIVALENT_CHECK.items()
    for test in tests.split()
} | {f"dq.{check}": check for check in CHECK_TYPES}
_EQUIVALENTS_BY_BARE_NAME = {
    test.partition(".")[2]: check for test, check in EQUIVALENTS.items() if not test.startswith("dq.")
}


def equivalent_check(test: str) -> str | None:
    """Return the name of dq's check that asks the same question as "package.test", or None.

    A project's override of a test, and Elementary's copy of it, count as that test.
    """
    return EQUIVALENTS.get(test) or _EQUIVALENTS_BY_BARE_NAME.get(
        test.partition(".")[2].removesuffix("_with_context")
    )


def known_test_dimension(test: str, arguments: dict[str, Any]) -> Dimension | None:
    """Return the dimension of "package.test", or None if it is unknown.

    For two tests it depends on the arguments. macros/history/catalog.sql makes the same exceptions.
    """
    if test == "dq.historical_stability":
        metric = str(arguments.get("metric", "row_count")).strip().lower()
        if metric != "row_count":
            return "consistency"
    if test == "elementary.table_anomalies":
        monitors = arguments.get("table_anomalies")
        if isinstance(monitors, list) and monitors and "row_count" not in monitors:
            return "timeliness"
    known_test = KNOWN_TESTS.get(test)
    return known_test.dimension if known_test else None
