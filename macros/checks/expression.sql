{# Return the check for tests/generic/expression.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_expression(model, expression, warning, failure, evaluate, column_name) %}
    {% set scope = dq.new_scope('expression', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set condition = dq.read_condition(scope, expression) %}
    {% set column = none if column_name is none else dq.find_column(scope, column_name) %}
    {% set lacks_subject = modules.re.match('(?i)(?:[<>=]|!=|(not\\s+)?(is|in|between|i?like)\\b)', condition.sql) %}
    {% if lacks_subject and not column %}
        {% do dq.reject(scope, '`expression` starts with a comparison. Name a column before it, or list the test under a column.') %}
    {% endif %}
    {#- The line break ends a comment in an engine's own style, such as # on BigQuery. -#}
    {% set holds = '(' ~ (column.sql ~ ' ' if lacks_subject else '') ~ condition.sql ~ '\n)' %}

    {% set check = dq.row_check(scope, holds ~ ' is not null', 'not ' ~ holds, limits, evaluate, {
        'measurable': scope.measurable and '__dbt__cte__' not in holds,
    }) %}
    {#- Some engines would read a number or a text as true or false, and so give a verdict. -#}
    {% if not condition.is_boolean and check.measurable %}
        {% set no_rows = '(select ' ~ holds ~ ' as dq_holds from ' ~ scope.source ~ ' limit 0) dq_typed' %}
        {% for type in adapter.dispatch('look_up_columns', 'dq')(scope, no_rows).values() if dq.kind_of(scope, type) != 'boolean' %}
            {% do dq.reject(scope, '`expression` gives ' ~ dq.without_labels(type) ~ ', and not true or false. Give a condition, such as amount > 0.') %}
        {% endfor %}
    {% elif not condition.is_boolean and scope.dialect.only_booleans %}
        {% do check.aggregates.update({'always_holds': scope.dialect.only_booleans.format(value=holds)}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{#
    Read the user's condition, or reject one that would reach out of the brackets around it. Return:

    sql         The condition without its comments and its final semicolon.
    is_boolean  Whether its outermost operator shows that it gives true or false, which saves asking the engine.
#}
{% macro read_condition(scope, expression) %}
    {% set re = modules.re %}
    {% set escapes_by_backslash = not scope.dialect.text_prefix and '\\' in scope.dialect.text_escapes | map('first') | list %}
    {% set quoted_patterns = ['`[^`]*`', '[$][$].*?[$][$]', "\\b[eE]'(?:\\\\.|''|[^'\\\\])*'", "\\b[rR]'[^']*'"] + (
        ["'(?:\\\\.|[^'\\\\])*'", '"(?:\\\\.|[^"\\\\])*"'] if escapes_by_backslash else ["'[^']*'", '"[^"]*"']
    ) %}
    {% set token_pattern = '(?s)--[^\\r\\n]*|/[*].*?[*]/|' ~ quoted_patterns | join('|') ~ '|\\w+|\\s+|.' %}

    {#- The outline is the condition with a ? for each quoted part, so that patterns can search it. -#}
    {% set sql_parts, outline_parts = [], [] %}
    {% for token in re.findall(token_pattern, expression if expression is string else '') %}
        {% set is_comment = token[:2] in ('--', '/*') %}
        {% do sql_parts.append(('\n' if token[0] == '-' else ' ') if is_comment else token) %}
        {% do outline_parts.append('?' if not is_comment and token | length > 1 and token[-1] in '\'"`$' else sql_parts[-1]) %}
    {% endfor %}
    {% set outline = (outline_parts | join | lower).rstrip('; \t\r\n').strip() %}
    {% if not outline %}
        {% do dq.reject(scope, '`expression` is ' ~ ('missing' if expression is none or expression is string else 'not a text') ~ '. Give a condition in SQL, such as shipped_at >= ordered_at.') %}
    {% elif ';' in outline or re.match('(select|with)\\b', outline) %}
        {% do dq.reject(scope, '`expression` is a statement. Give one condition on a row, or use dq.custom_query.') %}
    {% endif %}

    {#- Fold the brackets from the inside out. A subquery may have aggregates of its own. -#}
    {% set folded = namespace(outline=re.sub('\\b(any_value|array_agg|avg|bool_and|bool_or|count|count_?if|max|median|min|stddev|string_agg|sum|over)\\s*[(]', '(§', outline)) %}
    {% for bracket in range(outline.count('(')) %}
        {% set without_subqueries = re.sub('[(]\\s*(select|with)\\b[^()]*[)]', ' ? ', folded.outline) %}
        {% set keeping_aggregates = re.sub('[(](?!\\s*(?:select|with)\\b)[^()]*§[^()]*[)]', ' § ', without_subqueries) %}
        {% set folded.outline = re.sub('[(](?!\\s*(?:select|with)\\b)[^()§]*[)]', ' ? ', keeping_aggregates) %}
    {% endfor %}
    {% if re.search('[()\'"`]', folded.outline) or re.search('/[*]|[*]/', outline) %}
        {% do dq.reject(scope, '`expression` has a bracket, a quote or a comment without its other end. Add the missing one.') %}
    {% elif '§' in folded.outline %}
        {% do dq.reject(scope, '`expression` has an aggregate or a window function, but must be about one row. Use dq.custom_query, or compute the value in a model.') %}
    {% endif %}

    {% set operator_pattern = '^null$|\\b(and|or|not|is|in|between|i?like)\\b|[\\w\\s?](<=?|>=?|<>|!=|=)[\\w\\s?]' %}
    {% do return({
        'sql': (sql_parts | join).rstrip('; \t\r\n').strip(),
        'is_boolean': re.search(operator_pattern, folded.outline) and not re.search('\\bcase\\b|[{\\[]', folded.outline),
    }) %}
{% endmacro %}
