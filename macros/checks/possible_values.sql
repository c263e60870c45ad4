{% macro check_possible_values(model, column_name, values, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('possible_values', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', dq.not_listed_sql(scope, column, values), limits, evaluate)) %}
{% endmacro %}


{% macro not_listed_sql(scope, column, values) %}
    {#- NULLs are not judged, and one inside NOT IN would let every row pass. -#}
    {% set allowed = values | reject('none') | list if values is iterable and values is not string and values is not mapping else [] %}
    {% if not allowed %}
        {% do dq.reject(scope, '`values` lists no value. Give the allowed ones as a list, such as [placed, shipped].') %}
    {% endif %}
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

    {#- Spark gives an untyped literal the column's type in a comparison, but not in a list. -#}
    {% if column.kind == 'unknown' and not by_text %}
        {% do return(column.sql ~ ' <> ' ~ literals | join(' and ' ~ column.sql ~ ' <> ')) %}
    {% endif %}
    {% do return((dq.as_text(scope, column) if by_text else column.sql) ~ ' not in (' ~ literals | join(', ') ~ ')') %}
{% endmacro %}
