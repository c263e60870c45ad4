{% macro check_range(model, column_name, min, max, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('range', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% if min is none and max is none %}
        {% do dq.reject(scope, 'it has no bound. Give `min`, `max` or both.') %}
    {% endif %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set temporal = ('date', 'timestamp', 'timestamptz') %}
    {% do dq.require_kind(scope, column, ('exact', 'numeric', 'real', 'double') + temporal, 'a range is for numbers, dates and timestamps') %}
    {% set of_time = column.kind in temporal or (column.kind == 'unknown' and dq.read_number(max if min is none else min) is none) %}

    {% set outside = [] %}
    {% set order = [] %}
    {% for argument, value, operator in [('min', min, ' < '), ('max', max, ' > ')] if value is not none %}
        {% set bound = dq.read_moment(value) if of_time else dq.read_number(value) %}
        {% if bound is none %}
            {% set expected = 'a date or timestamp with the year first, such as 2024-01-31, or today or now' if of_time else 'a number, such as 0 or 99.5' %}
            {% do dq.reject(scope, '`' ~ argument ~ '` is ' ~ value ~ '. For the column ' ~ column.name ~ ', give ' ~ expected ~ '.') %}
        {% elif of_time %}
            {#- A date lasts until its day ends. -#}
            {% set at = bound.at.replace(hour=23, minute=59, second=59, microsecond=999999) if bound.is_date and argument == 'max' else bound.at %}
            {% do outside.append(column.sql ~ operator ~ dq.moment_literal(scope, column, at)) %}
            {% do order.append(at) %}
        {% else %}
            {% do outside.append(column.sql ~ operator ~ dq.number_literal(scope, column, bound)) %}
            {% do order.append(bound | float) %}
        {% endif %}
    {% endfor %}
    {% if order[0] > order[-1] %}
        {% do dq.reject(scope, '`min` (' ~ min ~ ') is above `max` (' ~ max ~ '). Swap them.') %}
    {% endif %}

    {#- NaN sorts above every number, so only a maximum catches it unasked. -#}
    {% if max is none and column.kind in ('numeric', 'real', 'double') %}
        {% do outside.append(scope.dialect.is_nan.format(value=column.sql)) %}
    {% elif max is none and column.kind == 'unknown' and not of_time %}
        {% do outside.append('lower(' ~ dq.as_text(scope, column) ~ ") in ('nan', '-nan')") %}
    {% endif %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', outside | join(' or '), limits, evaluate)) %}
{% endmacro %}
