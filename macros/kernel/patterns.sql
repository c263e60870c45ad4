{#
    A condition: the pattern matches somewhere in the text. Engines read some escapes, classes and
    anchors differently, so each token is first put in a form that they share, or in the dialect's own.
#}
{% macro matches_sql(scope, text, pattern) %}
    {% set dialect = scope.dialect %}
    {% set start, flags, rest = modules.re.fullmatch('(?s)(\\^?)(?:[(][?]([ims]+)[)])?(.*)', pattern).groups('') %}
    {% set classes = {
        '\\d': '0-9', '\\w': '_A-Za-z0-9', '\\s': ' \\t\\n\\f\\r',
        '[:digit:]': '0-9', '[:upper:]': 'A-Z', '[:lower:]': 'a-z', '[:alpha:]': 'A-Za-z', '[:alnum:]': '0-9A-Za-z',
        '[:xdigit:]': '0-9A-Fa-f', '[:word:]': '_A-Za-z0-9', '[:space:]': ' \\t\\n\\x0b\\f\\r', '[:blank:]': ' \\t',
        '[:punct:]': '!-/:-@\\[-`{-~', '[:graph:]': '!-~', '[:print:]': ' -~',
    } %}
    {% set parts = [] %}
    {% for token in modules.re.findall('(?s)\\\\p[{]\\w+[}]|\\\\.|\\[\\^?\\]?(?:\\[:[a-z]+:\\]|\\\\.|[^\\]\\\\])*\\]|.', start ~ rest) %}
        {% if token | length > 1 and token[0] == '[' %}
            {% do parts.append('[') %}
            {% for member in modules.re.findall('(?s)\\[:[a-z]+:\\]|\\\\p[{]\\w+[}]|\\\\.|.', token[1:]) %}
                {% do parts.append(classes.get(member) or dialect.regex_in_brackets.get(member, member)) %}
            {% endfor %}
        {% elif token | lower in classes %}
            {% do parts.append(('[' if token in classes else '[^') ~ classes[token | lower] ~ ']') %}
        {% elif token.startswith('\\p') and token in dialect.regex_in_brackets %}
            {% do parts.append('[' ~ dialect.regex_in_brackets[token] ~ ']') %}
        {% elif token == '.' %}
            {% do parts.append('.' if 's' in flags else '[^\\n]') %}
        {% else %}
            {% do parts.append(token if token == '$' and 'm' in flags else dialect.regex_tokens.get(token, token)) %}
        {% endif %}
    {% endfor %}
    {% set prefix = '(?' ~ flags ~ ')' if flags else '' %}
    {% do return(dialect.matches.format(text=text, pattern=dq.quote_text(scope, prefix ~ parts | join))) %}
{% endmacro %}
