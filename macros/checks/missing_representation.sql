{# Return the check for tests/generic/missing_representation.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_missing_representation(model, column_name, style, tokens, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('missing_representation', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set style = dq.read_choice(scope, 'style', style, ['nulls', 'empty']) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set text_sql = dq.as_text(scope, column) %}
    {% set tokens = ['NULL', 'NA', 'N/A', 'N.A.', '#N/A', '<NA>', 'NaN', '\\N'] if tokens is none else dq.read_list(tokens) %}

    {% set bad_conditions = [dq.is_blank_sql(scope, text_sql) if style == 'nulls' else column.sql ~ ' is null'] %}
    {% set token_literals = [] %}
    {% for token in tokens %}
        {% if token is boolean or (token is iterable and token is not string) %}
            {% do dq.reject(scope, '`tokens` holds ' ~ token ~ ', which YAML did not read as text. Put it in quotes.') %}
        {% endif %}
        {#- YAML reads an unquoted NULL as none. -#}
        {% do token_literals.append('lower(' ~ dq.quote_text(scope, 'null' if token is none else token | string | trim) ~ ')') %}
        {#- A number such as -999 is compared by value, because as text it may be -999.00. -#}
        {% if column.is_number and dq.read_number(token) %}
            {% do bad_conditions.append(column.sql ~ ' = ' ~ dq.number_literal(scope, column, dq.read_number(token))) %}
        {% elif column.kind == 'unknown' and dq.read_number(token) %}
            {% set trailing_zeros = '0*' if '.' in token | string else '[.]0+' %}
            {% do bad_conditions.append(dq.matches_sql(scope, text_sql, modules.re.escape(token | string) ~ trailing_zeros, whole=true)) %}
        {% endif %}
    {% endfor %}
    {% if token_literals %}
        {% set trimmed = dq.replace_sql(scope, text_sql, '^[\\p{Blank}]+|[\\p{Blank}]+$', '') %}
        {% do bad_conditions.append('lower(' ~ trimmed ~ ') in (' ~ token_literals | join(', ') ~ ')') %}
    {% endif %}
    {% do return(dq.row_check(scope, none, bad_conditions | join(' or '), limits, evaluate)) %}
{% endmacro %}
