{# SQL on a column's values that several checks share. #}

{% macro as_text(scope, column) %}
    {% do return('cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.text ~ ')') %}
{% endmacro %}


{% macro trimmed_sql(scope, text) %}
    {% set spaces = dq.quote_text(scope, ' \t\n\r\f\v\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u3000\ufeff') %}
    {% do return(scope.dialect.trim.format(text=text, characters=spaces)) %}
{% endmacro %}


{# Trimming is slow, and the first character rules out nearly every value. #}
{% macro is_blank_sql(scope, text) %}
    {% do return('(' ~ scope.dialect.first_code.format(text=text) ~ ' not between 33 and 159 and ' ~ dq.trimmed_sql(scope, text) ~ " = '')") %}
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
