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


{#
    A condition: the pattern matches somewhere in the text. Engines read some escapes differently, so
    the dialect rewrites those to one meaning, RE2's.
#}
{% macro matches_sql(scope, text, pattern) %}
    {% set dialect = scope.dialect %}
    {% set parts = [] %}
    {% set dot_is_any = modules.re.match('[(][?][a-z]*s[a-z]*[)]', pattern) %}
    {% for token in modules.re.findall('(?s)\\\\.|\\[\\^?\\]?(?:\\[:[a-z]+:\\]|\\\\.|[^\\]\\\\])*\\]|.', pattern) %}
        {% if token | length > 1 and token[0] == '[' %}
            {% for member in modules.re.findall('(?s)\\\\.|.', token) %}
                {% do parts.append(dialect.regex_in_brackets.get(member, member)) %}
            {% endfor %}
        {% else %}
            {% do parts.append(token if token == '.' and dot_is_any else dialect.regex_tokens.get(token, token)) %}
        {% endif %}
    {% endfor %}
    {% do return(dialect.matches.format(text=text, pattern=dq.quote_text(scope, parts | join))) %}
{% endmacro %}
