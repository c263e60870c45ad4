{# A condition: the pattern matches somewhere in the text or, with `whole`, matches all of it. #}
{% macro matches_sql(scope, text, pattern, whole=false) %}
    {% set start, flags, rest = modules.re.fullmatch('(?s)(\\^?)(?:[(][?]([ims]+)[)])?(.*)', pattern).groups('') %}
    {% set pattern = '^(' ~ rest ~ ')$' if whole and '|' in rest else '^' ~ rest ~ '$' if whole else start ~ rest %}
    {% set opened = scope.dialect.opens_repeats and not flags and modules.re.search('[{][0-9]', pattern) and dq.open_repeat(pattern) %}
    {% set literal = dq.pattern_literal(scope, opened.pattern if opened else pattern, flags) %}
    {% set matches = scope.dialect.matches.format(text=text, pattern=literal, flags=flags) %}
    {#- The pattern comes first, so that a broken one is an error whatever the lengths. -#}
    {% do return('(' ~ matches ~ ' and length(' ~ text ~ ') = ' ~ opened.length ~ ')' if opened else matches) %}
{% endmacro %}


{#
    ^[A-Z]{2}-[0-9]{6}$ matches the same texts as ^[A-Z]{2}-[0-9]*$ does among those of 9 characters. This gives that
    {pattern, length} for a pattern that is only single characters with exact counts, and none for any other.
#}
{% macro open_repeat(pattern) %}
    {% set brackets = '\\[\\^?(?:\\[:[a-z]+:\\]|\\\\[^c]|[^\\[\\]\\\\^])(?:\\[:[a-z]+:\\]|\\\\[^c]|[^\\[\\]\\\\])*\\]' %}
    {% set escape = '\\\\[dswDSW!-/:-@\\[-`{-~ ]|\\\\p[{]L[lu]?[}]' %}
    {% set plain = '[ !-#%-\',-/0-9:->@A-Z_`a-z~]' %}
    {% set steps = modules.re.findall('(?s)((' ~ brackets ~ '|' ~ escape ~ '|' ~ plain ~ ')(?:[{]([0-9]{1,3})[}])?)|.', pattern[1:-1]) %}
    {% set parts = steps | map(attribute=0) | list %}
    {% set counts = steps | map(attribute=2) | map('int', 1) | list %}
    {% if '^' ~ parts | join ~ '$' != pattern or counts | max < 3 %}
        {% do return(none) %}
    {% endif %}
    {% set longest = counts.index(counts | max) %}
    {% do return({
        'pattern': '^' ~ parts[:longest] | join ~ steps[longest][1] ~ '*' ~ parts[longest + 1:] | join ~ '$',
        'length': counts | sum,
    }) %}
{% endmacro %}


{% macro replace_sql(scope, text, pattern, by) %}
    {% do return(scope.dialect.replace_all.format(text=text, pattern=dq.pattern_literal(scope, pattern, ''), by=dq.quote_text(scope, by))) %}
{% endmacro %}


{# Rewriting takes longer than many a query, so each pattern is rewritten once a run. #}
{% macro pattern_literal(scope, pattern, flags) %}
    {% set key = 'dq pattern ' ~ flags ~ ' ' ~ pattern %}
    {% if key not in graph %}
        {% set prefix = scope.dialect.regex_flags.format(flags=flags) if flags else '' %}
        {% do graph.update({key: dq.quote_text(scope, prefix ~ dq.rewrite_pattern(scope.dialect, pattern, flags))}) %}
    {% endif %}
    {% do return(graph[key]) %}
{% endmacro %}


{#
    Engines read some escapes, classes and anchors differently. Each is put in a form that they share, or
    in the dialect's own. \p{Blank}, in brackets, is all that looks like a space.
#}
{% macro rewrite_pattern(dialect, pattern, flags) %}
    {% set classes = {
        '\\d': '0-9', '\\w': '_A-Za-z0-9', '\\s': ' \\t\\n\\f\\r',
        '[:digit:]': '0-9', '[:upper:]': 'A-Z', '[:lower:]': 'a-z', '[:alpha:]': 'A-Za-z', '[:alnum:]': '0-9A-Za-z',
        '[:xdigit:]': '0-9A-Fa-f', '[:word:]': '_A-Za-z0-9', '[:space:]': ' \\t-\\r', '[:blank:]': ' \\t',
        '[:punct:]': '!-/:-@\\[-`{-~', '[:graph:]': '!-~', '[:print:]': ' -~',
    } %}
    {% set escape = '\\\\x[{][0-9A-Fa-f]{1,5}[}]|\\\\p[{]\\w+[}]|\\\\.' %}
    {% set brackets = '\\[\\^?\\]?(?:\\[:[a-z]+:\\]|\\\\.|[^\\]\\\\])*\\]' %}
    {% set pattern = pattern.replace('\\p{Blank}', '\\t-\\r \\x{a0}\\x{2000}-\\x{200b}\\x{202f}\\x{3000}\\x{feff}') %}
    {% set parts = [] %}
    {% for token in modules.re.findall('(?s)[^\\\\\\[.$]+|' ~ escape ~ '|' ~ brackets ~ '|.', pattern) %}
        {% if token | length > 1 and token[0] == '[' %}
            {% do parts.append('[') %}
            {% for member in modules.re.findall('(?s)\\[:[a-z]+:\\]|' ~ escape ~ '|.', token[1:]) %}
                {% do parts.append(classes.get(member) or dialect.regex_in_brackets.get(member) or dq.spell_code(dialect, member)) %}
            {% endfor %}
        {% elif token | lower in classes %}
            {% do parts.append(('[' if token in classes else '[^') ~ classes[token | lower] ~ ']') %}
        {% elif token.startswith('\\p') and token in dialect.regex_in_brackets %}
            {% do parts.append('[' ~ dialect.regex_in_brackets[token] ~ ']') %}
        {% elif token == '.' %}
            {% do parts.append('.' if 's' in flags else '[^\\n]') %}
        {% else %}
            {% do parts.append(token if token == '$' and 'm' in flags else dialect.regex_tokens.get(token) or dq.spell_code(dialect, token)) %}
        {% endif %}
    {% endfor %}
    {% do return(parts | join) %}
{% endmacro %}


{# \x{a0} is the character with that code. Any other token stays as it is. #}
{% macro spell_code(dialect, token) %}
    {% do return(dialect.regex_code.format(code=token[3:-1] | int(base=16)) if token.startswith('\\x{') else token) %}
{% endmacro %}
