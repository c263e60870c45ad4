{# Return the check for tests/generic/regex.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_regex(model, column_name, pattern, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('regex', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% if pattern is not string or pattern == '' %}
        {% do dq.reject(scope, "`pattern` is missing or is not text. Give a regular expression in single quotes, such as '^[A-Z]{2}$'.") %}
    {% endif %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set matches = dq.matches_sql(scope, dq.as_text(scope, column), pattern) %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', 'not (' ~ matches ~ ')', limits, evaluate)) %}
{% endmacro %}
