{# Return the check for tests/generic/completeness.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_completeness(model, column_name, empty_is_missing, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('completeness', model) %}
    {% set limits = dq.row_limits(scope, warning, failure, var('dq_completeness_failure', '5%')) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set counts_blanks = empty_is_missing is true or dq.read_flag(scope, 'empty_is_missing', empty_is_missing) %}
    {% set is_missing = dq.is_missing_sql(scope, column) if counts_blanks else column.sql ~ ' is null' %}
    {% do return(dq.row_check(scope, none, is_missing, limits, evaluate)) %}
{% endmacro %}
