{# SQL on a column's values that several checks share. #}

{% macro as_text(scope, column) %}
    {% do return('cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.text ~ ')') %}
{% endmacro %}


{# A pattern is slow, and the first character rules out nearly every value. #}
{% macro is_blank_sql(scope, text) %}
    {% set blank = dq.matches_sql(scope, text, '^[\\p{Blank}]*$') %}
    {% do return('(' ~ scope.dialect.first_code.format(text=text) ~ ' not between 33 and 159 and ' ~ blank ~ ')') %}
{% endmacro %}


{#
    Two columns as SQL that can be compared. Left to the engine, text against another type is an error,
    or a cast that one bad value breaks. Against a number, text is read as one where it is one.
#}
{% macro comparable(scope, one, other) %}
    {% if (one.kind == 'text') == (other.kind == 'text') %}
        {% do return([one.sql, other.sql]) %}
    {% endif %}
    {% set pair = [] %}
    {% for column in (one, other) %}
        {% set text = dq.as_text(scope, column) %}
        {% if one.is_number or other.is_number %}
            {% set number = dq.as_text(scope, {'sql': 'cast(' ~ text ~ ' as ' ~ scope.dialect.types.decimal.format(scale=10) ~ ')'}) %}
            {% set is_number = dq.matches_sql(scope, text, '^-?[0-9]{1,28}([.][0-9]{1,10})?$') %}
            {% set text = 'case when ' ~ is_number ~ ' then ' ~ number ~ ' else ' ~ text ~ ' end' %}
        {% endif %}
        {% do pair.append(text) %}
    {% endfor %}
    {% do return(pair) %}
{% endmacro %}
