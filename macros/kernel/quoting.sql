{# Every value that a user wrote reaches SQL through quote_text, or as a number that read_number accepted. #}

{% macro quote_text(scope, value) %}
    {% set text = namespace(sql=value | string) %}
    {% for plain, escaped in scope.dialect.text_escapes if plain in text.sql %}
        {% set text.sql = text.sql.replace(plain, escaped) %}
    {% endfor %}
    {% do return((scope.dialect.text_prefix if '\\' in text.sql else '') ~ "'" ~ text.sql ~ "'") %}
{% endmacro %}


{# adapter.quote does not escape a quote inside the name. #}
{% macro quote_name(scope, name) %}
    {% set text = namespace(sql=name) %}
    {% for plain, escaped in scope.dialect.name_escapes if plain in name %}
        {% set text.sql = text.sql.replace(plain, escaped) %}
    {% endfor %}
    {% do return(scope.dialect.name_quote ~ text.sql ~ scope.dialect.name_quote) %}
{% endmacro %}


{# A float column is compared in its own precision: stored as a real, 0.1 is above the decimal 0.1. #}
{% macro number_literal(scope, column, number) %}
    {% if column.kind not in ('real', 'double') %}
        {% do return(scope.dialect.exact_number.format(number=number)) %}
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
