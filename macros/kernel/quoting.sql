{# Every value that a user wrote reaches SQL through quote_text, or as a number that read_number accepted. #}

{% macro quote_text(scope, value) %}
    {% set text = namespace(sql=value | string) %}
    {% for plain, escaped in scope.dialect.text_escapes %}
        {% set text.sql = text.sql.replace(plain, escaped) %}
    {% endfor %}
    {% do return(scope.dialect.text_prefix ~ "'" ~ text.sql ~ "'") %}
{% endmacro %}


{# adapter.quote does not escape a quote inside the name. #}
{% macro quote_name(scope, name) %}
    {% set mark = scope.dialect.name_quote %}
    {% do return(mark ~ name.replace(mark, mark ~ mark) ~ mark) %}
{% endmacro %}


{% macro as_text(scope, column) %}
    {% do return('cast(' ~ column.sql ~ ' as ' ~ scope.dialect.types.text ~ ')') %}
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
            {% set number = dq.as_text(scope, {'sql': 'cast(' ~ text ~ ' as decimal(38, 10))'}) %}
            {% set is_number = dq.matches_sql(scope, text, '^-?[0-9]{1,28}([.][0-9]{1,10})?$') %}
            {% set text = 'case when ' ~ is_number ~ ' then ' ~ number ~ ' else ' ~ text ~ ' end' %}
        {% endif %}
        {% do pair.append(text) %}
    {% endfor %}
    {% do return(pair) %}
{% endmacro %}


{# A float column is compared in its own precision: stored as a real, 0.1 is above the decimal 0.1. #}
{% macro number_literal(scope, column, number) %}
    {% if column.kind not in ('real', 'double') %}
        {% do return(number) %}
    {% endif %}
    {% set size = number | float | abs %}
    {% set kind = column.kind if size == 0 or 1.0e-37 < size < 3.4e38 else 'double' %}
    {% do return('cast(' ~ dq.quote_text(scope, number) ~ ' as ' ~ scope.dialect.types[kind] ~ ')') %}
{% endmacro %}


{# `at` is in UTC, whatever the connection's zone. An untyped literal takes the type of the column. #}
{% macro moment_literal(scope, column, at) %}
    {% set zoned = column.kind in ('timestamptz', 'unknown') %}
    {% set text = dq.quote_text(scope, at.isoformat(' ') ~ ('+00:00' if zoned else '')) %}
    {% if column.kind == 'unknown' %}
        {% do return(text) %}
    {% endif %}
    {% do return('cast(' ~ text ~ ' as ' ~ scope.dialect.types['timestamptz' if zoned else 'timestamp'] ~ ')') %}
{% endmacro %}
