{# Return the check for tests/generic/capitalization.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_capitalization(model, column_name, style, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('capitalization', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {#-
        Each pattern matches what breaks its style. Either case may follow a digit or a punctuation mark, so that
        O'Brien, Don't and 3rd all fit `title`. A combining accent belongs to its letter.
    -#}
    {% set fault_patterns = {
        'lower': '\\p{Lu}',
        'upper': '\\p{Ll}',
        'title': '(^|[\\p{Blank}])[^\\p{Lu}\\p{Ll}0-9\\p{Blank}]*\\p{Ll}|[\\p{Lu}\\p{Ll}][\\x{300}-\\x{36f}]*\\p{Lu}',
        'sentence': '^[^\\p{Lu}\\p{Ll}0-9]*\\p{Ll}|[\\p{Lu}\\p{Ll}][^\\p{Lu}\\p{Ll}.!?]*\\p{Lu}',
    } %}
    {% set style = dq.read_choice(scope, 'style', style, fault_patterns) %}
    {% set column = dq.find_column(scope, column_name) %}
    {% do dq.require_kind(scope, column, ('text', 'other', 'parsed'), 'only text has a capitalization') %}
    {% set is_bad = dq.matches_sql(scope, dq.as_text(scope, column), fault_patterns[style]) %}
    {% do return(dq.row_check(scope, column.sql ~ ' is not null', is_bad, limits, evaluate)) %}
{% endmacro %}
