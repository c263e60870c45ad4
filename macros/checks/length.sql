{# Return the check for tests/generic/length.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_length(model, column_name, min, max, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('length', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% if min is none and max is none %}
        {% do dq.reject(scope, 'it has no bound. Give `min`, `max` or both.') %}
    {% endif %}
    {% set min_length = 0 if min is none else dq.read_amount(scope, 'min', min, 'characters') %}
    {% set max_length = none if max is none else dq.read_amount(scope, 'max', max, 'characters') %}
    {% do dq.require_order(scope, 'min', min_length, 'max', max_length) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% if max_length is none %}
        {% set out_of_bounds = ' < ' ~ min_length %}
    {% elif min_length == max_length %}
        {% set out_of_bounds = ' <> ' ~ min_length %}
    {% else %}
        {% set out_of_bounds = ' not between ' ~ min_length ~ ' and ' ~ max_length %}
    {% endif %}
    {% set is_bad = 'length(' ~ dq.as_text(scope, column) ~ ')' ~ out_of_bounds %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', is_bad, limits, evaluate)) %}
{% endmacro %}
