{# Written by scripts/reference, from the constants of the same names in py/dq. #}
{% macro load_vocabulary() %}
    {% set tests = {} %}
    {% for package, dimension, names in [
        ('dbt', 'completeness', 'not_null'),
        ('dbt', 'integrity', 'relationships'),
        ('dbt', 'timeliness', 'source_freshness'),
        ('dbt', 'uniqueness', 'unique'),
        ('dbt', 'validity', 'accepted_values'),
        ('dbt_expectations', 'completeness', 'expect_column_distinct_values_to_contain_set
            expect_column_proportion_of_non_null_values_to_be_between expect_column_values_to_not_be_null
            expect_row_values_to_have_data_for_every_n_datepart expect_table_row_count_to_be_between
            expect_table_row_count_to_equal'),
        ('dbt_expectations', 'consistency', 'equal_expression expect_column_distinct_count_to_equal_other_table
            expect_column_pair_values_A_to_be_greater_than_B expect_column_pair_values_to_be_equal
            expect_column_to_exist expect_column_values_to_be_decreasing expect_column_values_to_be_in_type_list
            expect_column_values_to_be_increasing expect_column_values_to_be_of_type
            expect_column_values_to_be_within_n_moving_stdevs expect_column_values_to_be_within_n_stdevs
            expect_column_values_to_have_consistent_casing expect_multicolumn_sum_to_equal
            expect_table_aggregation_to_equal_other_table expect_table_column_count_to_be_between
            expect_table_column_count_to_equal expect_table_column_count_to_equal_other_table
            expect_table_columns_to_contain_set expect_table_columns_to_match_ordered_list
            expect_table_columns_to_match_set expect_table_columns_to_not_contain_set
            expect_table_row_count_to_equal_other_table expect_table_row_count_to_equal_other_table_times_factor'),
        ('dbt_expectations', 'timeliness', 'expect_grouped_row_values_to_have_recent_data
            expect_row_values_to_have_recent_data'),
        ('dbt_expectations', 'uniqueness', 'expect_column_proportion_of_unique_values_to_be_between
            expect_column_values_to_be_unique expect_compound_columns_to_be_unique
            expect_select_column_values_to_be_unique_within_record'),
        ('dbt_expectations', 'validity', 'expect_column_distinct_count_to_be_greater_than
            expect_column_distinct_count_to_be_less_than expect_column_distinct_count_to_equal
            expect_column_distinct_values_to_be_in_set expect_column_distinct_values_to_equal_set
            expect_column_max_to_be_between expect_column_mean_to_be_between expect_column_median_to_be_between
            expect_column_min_to_be_between expect_column_most_common_value_to_be_in_set
            expect_column_pair_values_to_be_in_set expect_column_quantile_values_to_be_between
            expect_column_stdev_to_be_between expect_column_sum_to_be_between
            expect_column_unique_value_count_to_be_between expect_column_value_lengths_to_be_between
            expect_column_value_lengths_to_equal expect_column_values_to_be_between expect_column_values_to_be_in_set
            expect_column_values_to_be_null expect_column_values_to_match_like_pattern
            expect_column_values_to_match_like_pattern_list expect_column_values_to_match_regex
            expect_column_values_to_match_regex_list expect_column_values_to_not_be_in_set
            expect_column_values_to_not_match_like_pattern expect_column_values_to_not_match_like_pattern_list
            expect_column_values_to_not_match_regex expect_column_values_to_not_match_regex_list
            expect_multicolumn_sum_to_be_between'),
        ('dbt_utils', 'completeness', 'at_least_one not_empty_array not_empty_string not_null_proportion not_null_where
            sequential_values'),
        ('dbt_utils', 'consistency', 'cardinality_equality equal_rowcount equality fewer_rows_than functional_dependency
            mutually_exclusive_ranges'),
        ('dbt_utils', 'integrity', 'relationships_where'),
        ('dbt_utils', 'timeliness', 'recency'),
        ('dbt_utils', 'uniqueness', 'unique_combination_of_columns unique_where'),
        ('dbt_utils', 'validity', 'accepted_range not_accepted_values not_constant'),
        ('dq', 'completeness', 'completeness historical_stability row_count'),
        ('dq', 'consistency', 'capitalization comparison missing_representation schema_compliance suspect_values'),
        ('dq', 'integrity', 'referential_integrity'),
        ('dq', 'timeliness', 'freshness'),
        ('dq', 'uniqueness', 'uniqueness'),
        ('dq', 'validity', 'data_class data_type format length possible_values range regex'),
        ('elementary', 'completeness', 'at_least_one_with_context
            expect_column_distinct_values_to_contain_set_with_context
            expect_column_proportion_of_non_null_values_to_be_between_with_context
            expect_column_values_to_not_be_null_with_context
            expect_row_values_to_have_data_for_every_n_datepart_with_context
            expect_table_row_count_to_be_between_with_context expect_table_row_count_to_equal_with_context
            not_empty_array_with_context not_empty_string_with_context not_null_proportion_with_context
            not_null_where_with_context not_null_with_context sequential_values_with_context table_anomalies volume
            volume_anomalies volume_threshold'),
        ('elementary', 'consistency', 'all_columns_anomalies cardinality_equality_with_context column_anomalies
            column_value_anomalies dimension_anomalies equal_expression_with_context equal_rowcount_with_context
            equality_with_context expect_column_distinct_count_to_equal_other_table_with_context
            expect_column_pair_values_A_to_be_greater_than_B_with_context
            expect_column_pair_values_to_be_equal_with_context expect_column_to_exist_with_context
            expect_column_values_to_be_decreasing_with_context expect_column_values_to_be_in_type_list_with_context
            expect_column_values_to_be_increasing_with_context expect_column_values_to_be_of_type_with_context
            expect_column_values_to_be_within_n_moving_stdevs_with_context
            expect_column_values_to_be_within_n_stdevs_with_context
            expect_column_values_to_have_consistent_casing_with_context expect_multicolumn_sum_to_equal_with_context
            expect_table_aggregation_to_equal_other_table_with_context
            expect_table_column_count_to_be_between_with_context
            expect_table_column_count_to_equal_other_table_with_context expect_table_column_count_to_equal_with_context
            expect_table_columns_to_contain_set_with_context expect_table_columns_to_match_ordered_list_with_context
            expect_table_columns_to_match_set_with_context expect_table_columns_to_not_contain_set_with_context
            expect_table_row_count_to_equal_other_table_times_factor_with_context
            expect_table_row_count_to_equal_other_table_with_context exposure_schema_validity
            fewer_rows_than_with_context functional_dependency_with_context metric_stability
            mutually_exclusive_ranges_with_context schema_changes schema_changes_from_baseline'),
        ('elementary', 'integrity', 'relationships_where_with_context relationships_with_context'),
        ('elementary', 'timeliness', 'data_freshness_sla event_freshness_anomalies execution_sla
            expect_grouped_row_values_to_have_recent_data_with_context
            expect_row_values_to_have_recent_data_with_context freshness freshness_anomalies recency_with_context
            source_freshness_with_context'),
        ('elementary', 'uniqueness', 'expect_column_proportion_of_unique_values_to_be_between_with_context
            expect_column_values_to_be_unique_with_context expect_compound_columns_to_be_unique_with_context
            expect_select_column_values_to_be_unique_within_record_with_context
            unique_combination_of_columns_with_context unique_where_with_context unique_with_context'),
        ('elementary', 'validity', 'accepted_range_with_context accepted_values_with_context
            expect_column_distinct_count_to_be_greater_than_with_context
            expect_column_distinct_count_to_be_less_than_with_context expect_column_distinct_count_to_equal_with_context
            expect_column_distinct_values_to_be_in_set_with_context
            expect_column_distinct_values_to_equal_set_with_context expect_column_max_to_be_between_with_context
            expect_column_mean_to_be_between_with_context expect_column_median_to_be_between_with_context
            expect_column_min_to_be_between_with_context expect_column_most_common_value_to_be_in_set_with_context
            expect_column_pair_values_to_be_in_set_with_context expect_column_quantile_values_to_be_between_with_context
            expect_column_stdev_to_be_between_with_context expect_column_sum_to_be_between_with_context
            expect_column_unique_value_count_to_be_between_with_context
            expect_column_value_lengths_to_be_between_with_context expect_column_value_lengths_to_equal_with_context
            expect_column_values_to_be_between_with_context expect_column_values_to_be_in_set_with_context
            expect_column_values_to_be_null_with_context expect_column_values_to_match_like_pattern_list_with_context
            expect_column_values_to_match_like_pattern_with_context
            expect_column_values_to_match_regex_list_with_context expect_column_values_to_match_regex_with_context
            expect_column_values_to_not_be_in_set_with_context
            expect_column_values_to_not_match_like_pattern_list_with_context
            expect_column_values_to_not_match_like_pattern_with_context
            expect_column_values_to_not_match_regex_list_with_context
            expect_column_values_to_not_match_regex_with_context expect_multicolumn_sum_to_be_between_with_context
            json_schema not_accepted_values_with_context not_constant_with_context'),
    ] %}
        {% for name in names.split() %}
            {% do tests.update({package ~ '.' ~ name: dimension}) %}
        {% endfor %}
    {% endfor %}
    {% do graph.update({'dq vocabulary': {
        'tests': tests,
        'dimensions': {'accuracy': 'accuracy', 'completeness': 'completeness', 'consistency': 'consistency',
            'integrity': 'integrity', 'timeliness': 'timeliness', 'uniqueness': 'uniqueness', 'validity': 'validity',
            'freshness': 'timeliness', 'volume': 'completeness', 'schema': 'consistency', 'homogeneity': 'consistency',
            'conformity': 'validity'},
        'not_identifying': ['anomaly_sensitivity', 'at_least', 'at_most', 'evaluate', 'failure', 'interval',
            'kpi_category', 'max', 'max_value', 'min', 'min_value', 'model', 'severity_level', 'sigma_threshold',
            'tolerance', 'tolerance_percent', 'warn_max', 'warn_min', 'warning'],
        'not_identifying_by_test': {'dq.historical_stability': ['delay_hours', 'direction', 'exclude_dates',
            'lookback']},
        'wrapping': '^\\s*((\\w+ )?Error( in (test|macro) .*)?|compiled (code|Code|SQL) at .*|> (in|called by) .*|LINE \\d+:.*|\\^+|\\(in .*:\\d+:\\d+\\)|Error materializing test .*)\\s*$|^Failed to render SQL invalid operation: Compilation Error( for .*? from .*?)?: ',
        'own_message': 'dq\\.\\w+: |it could not run',
        'name': '(?:message="[^"\'`]{0,80})?(?:`[^`]{1,80}`\\.){0,2}["\'`]([^"\'`\\n]{1,80})["\'`]|(?:with name|column|for \\w+|name:|Name) ([\\w.]+)',
        'suggestions': 'Candidate bindings|Did you mean|HINT:|DETAIL:',
        'not_static': "current_?(?:date|time)|localtime|sysdate|systimestamp|run_started_at|datetime\\.|_hook|\\\\'|\\b(?:now|today|yesterday|cur(?:date|time)|get\\w*date|\\w+_timestamp)\\s*\\(\\s*\\)|\\b(?:now|today)\\s*['(]",
        'jinja_without_sql': '(?s)[{]#.*?#[}]|[{][{]-?\\s*config\\s*\\(.*?[}][}]|[{]%-?\\s*set\\s+\\w+\\s*=.*?%[}]',
        'jinja_ref': '[{][{]-?\\s*(?:ref|source)\\s*\\([^(){}]*\\)\\s*-?[}][}]',
        'other_jinja': '(?s)[{][{].*?[}][}]|[{]%.*?%[}]',
        'sql_token': '(?s)--[^\\n]*|/\\*.*?\\*/|\'[^\']*\'|"[^"]*"|`[^`]*`|[\\w.]+|[(),]|[<>!]?=',
        'words_after_from_clause': ('where', 'group', 'having', 'qualify', 'window', 'order', 'limit'),
        'kinds': [
            ('a conversion error', 'conversion error|could not (convert|cast)|invalid input (syntax|value)|cast_invalid|invalid_cast_argument|is not recognized|bad \\w+ value|out of range|overflow|failed to cast|out of representable range'),
            ('a missing column', 'unresolved_column|invalid identifier|unrecognized name|have a column named|not found inside|column_not_found|column (\\S+|\\W.{0,80}\\W) (does not exist|not found|referenced that exists)'),
            ('a missing function, or a wrong type for one', '(function|operator) .{0,200}does not exist|no function matches|no matching signature|unresolved_routine|type_mismatch|cannot compare|unknown function|invalid argument types|does not support \\S+ argument type|function_not_found'),
            ('a missing table, schema or file', 'table_or_view_not_found|schema_not_found|no files found|not found: (table|dataset)|(table|relation|schema|object|catalog) .{0,200}does not exist'),
            ('a permission error', 'permission denied|access denied|insufficient privileges|read-only'),
            ("a missing filter on a table's partitions", 'can be used for partition elimination'),
            ('a syntax error', 'syntax.error|parser error'),
            ('an invalid regular expression', 'regular expression|invalid_parameter_value.pattern|missing [)\\]]|end pattern|char.class'),
            ('a division by zero', 'division by zero|divide_by_zero'),
            ('a lack of memory or time', 'out of memory|timeout|timed out|resources exceeded|exceeded_\\w+_limit'),
            ('a connection error', 'could not connect|connection (refused|to server)|could not set lock'),
        ],
        'naming_kinds': ('a missing column', 'a missing table, schema or file', 'a permission error'),
        'own_names': ('rows_scanned', 'failed_rows', 'metric_value'),
        'unknown_kind': 'it failed to run',
        'withheld': "; the message is in dbt's log, as it can quote the data",
    }}) %}
    {% do return(graph['dq vocabulary']) %}
{% endmacro %}
