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
    {% set outside = ' < ' ~ min_length if max_length is none else ' <> ' ~ min_length if min_length == max_length else ' not between ' ~ min_length ~ ' and ' ~ max_length %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', 'length(' ~ dq.as_text(scope, column) ~ ')' ~ outside, limits, evaluate)) %}
{% endmacro %}
