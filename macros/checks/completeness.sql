{% macro check_completeness(model, column_name, empty_is_missing, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('completeness', model) %}
    {% set limits = dq.row_limits(scope, warning, failure, var('dq_completeness_failure', '5%')) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set missing = [column.sql ~ ' is null'] %}
    {% if (empty_is_missing is true or dq.read_flag(scope, 'empty_is_missing', empty_is_missing)) and column.kind in ('text', 'other', 'unknown') %}
        {% do missing.append(dq.is_blank_sql(scope, dq.as_text(scope, column))) %}
    {% endif %}
    {% do return(dq.row_check(scope, none, missing | join(' or '), limits, evaluate)) %}
{% endmacro %}
