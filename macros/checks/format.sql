{# Return the check for tests/generic/format.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_format(model, column_name, pattern, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('format', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set class_by_symbol = {'A': '\\p{Lu}', 'a': '\\p{Ll}', '9': '[0-9]'} %}
    {% set patterns = [] %}
    {% for mask in dq.read_list(pattern) or [none] %}
        {#-
            YAML reads an unquoted mask of digits as a number. That is harmless for 99999, but changes the spelling of
            9.90 and 0999.
        -#}
        {% set is_all_nines = mask is integer and not (mask | string).strip('9') %}
        {% if mask == '' or not (mask is string or is_all_nines) %}
            {% set received = 'missing' if mask is none else (mask | string or 'empty') %}
            {% do dq.reject(scope, '`pattern` is ' ~ received ~ ". Give a mask in quotes, such as 'AA-9999', or a list of them.") %}
        {% endif %}
        {% set parts = [] %}
        {#- A long run of one symbol is split, because PostgreSQL allows at most 255 repeats. -#}
        {% for repeated, symbol in modules.re.findall('(?s)((.)\\2{0,199})', mask | string) %}
            {% do parts.append(class_by_symbol.get(symbol) or ('\\' if symbol in '\\.^$*+?()[]{}|' else '') ~ symbol) %}
            {% do parts.append('{' ~ repeated | length ~ '}' if repeated | length > 1 else '') %}
        {% endfor %}
        {% do patterns.append(parts | join) %}
    {% endfor %}
    {% set column = dq.find_column(scope, column_name) %}
    {% set matches = dq.matches_sql(scope, dq.as_text(scope, column), patterns | join('|'), whole=true) %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', 'not (' ~ matches ~ ')', limits, evaluate)) %}
{% endmacro %}
