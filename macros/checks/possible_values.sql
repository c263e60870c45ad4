{% macro check_possible_values(model, column_name, values, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('possible_values', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {#- NULLs are not judged, and one inside NOT IN would let every row pass. -#}
    {% set allowed = values | reject('none') | list if values is iterable and values is not string and values is not mapping else [] %}
    {% if not allowed %}
        {% do dq.reject(scope, '`values` lists no value. Give the allowed ones as a list, such as [placed, shipped].') %}
    {% endif %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set by_text = column.kind in ('text', 'other') or (column.kind == 'unknown' and not allowed | reject('string') | list) %}

    {% set literals = [] %}
    {% for value in allowed %}
        {% if value is iterable and value is not string %}
            {% do dq.reject(scope, '`values` holds ' ~ value ~ ', which is not a single value. Put it in quotes.') %}
        {% elif by_text and value is boolean %}
            {% do dq.reject(scope, '`values` holds ' ~ value | lower ~ ', but the column ' ~ column.name ~ ' is text. YAML reads yes, no, on, off, true and false as booleans: put them in quotes.') %}
        {% elif by_text and value is float %}
            {% do dq.reject(scope, '`values` holds the number ' ~ value ~ ', but the column ' ~ column.name ~ ' is text. YAML reads 1.10 as 1.1: put it in quotes.') %}
        {% endif %}
        {% set literal = dq.quote_text(scope, value) if by_text else dq.typed_literal(scope, column, value) %}
        {% if literal is none %}
            {% do dq.reject(scope, '`values` holds ' ~ value ~ ', which the column ' ~ column.name ~ ' (' ~ column.type ~ ') cannot hold. Correct it or take it out.') %}
        {% endif %}
        {% do literals.append(literal) %}
    {% endfor %}

    {% set bad = (dq.as_text(scope, column) if by_text else column.sql) ~ ' not in (' ~ literals | join(', ') ~ ')' %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', bad, limits, evaluate)) %}
{% endmacro %}


{# A value as a literal of the column's type, or none if it is not of that type. #}
{% macro typed_literal(scope, column, value) %}
    {% if column.kind in ('unknown', 'parsed') %}
        {% do return(value | lower if value is boolean else dq.quote_text(scope, value)) %}
    {% elif column.kind == 'boolean' %}
        {% do return({'true': 'true', '1': 'true', 'false': 'false', '0': 'false'}.get(value | string | lower)) %}
    {% elif column.kind in ('date', 'timestamp', 'timestamptz') %}
        {% set moment = dq.read_moment(value) %}
        {% do return(dq.moment_literal(scope, column, moment.at) if moment else none) %}
    {% endif %}
    {% set number = dq.read_number(value) %}
    {% do return(dq.number_literal(scope, column, number) if number else none) %}
{% endmacro %}
