{#
    A column is {name, sql, type, kind, is_number}. `kind` is one of the dialect's kinds, 'other' for a type that it
    does not list, or 'unknown' where the relation cannot be looked at.
#}

{% macro find_column(scope, name, relation=none, alias='dq_row') %}
    {% if name is none or name == '' or (name is iterable and name is not string) %}
        {% do dq.reject(scope, 'it checks one column. List it under a column, or give `column_name`.') %}
    {% endif %}
    {% set relation = dq.unfiltered(scope.model) if relation is none else relation | string %}
    {% set written = name | string %}
    {#- With `quote: true`, dbt passes the name in quotes. -#}
    {% set quoted = written | length > 2 and written[0] == written[-1] and written[0] in '"`' %}
    {% set name = written[1:-1] if quoted else written %}
    {% set types = dq.column_types(scope, relation) %}

    {% if not types %}
        {#- Left unquoted, a plain name has its case folded as in the model's own SQL. The alias keeps `user` a column. -#}
        {% set plain = not quoted and modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_]*([.][A-Za-z_][A-Za-z0-9_]*)*', name) %}
        {% do return({'name': name, 'sql': alias ~ '.' ~ (name if plain else dq.quote_name(scope, name)), 'type': none, 'kind': 'unknown'}) %}
    {% endif %}

    {% set found = dq.match_name(scope, name, types) %}
    {% if found is not none %}
        {% set column = {'name': found, 'sql': alias ~ '.' ~ dq.quote_name(scope, found), 'type': types[found], 'kind': 'other'} %}
        {% for kind, pattern in scope.dialect.kinds.items() if modules.re.fullmatch(pattern, column.type | lower) %}
            {% do column.update({'kind': kind, 'is_number': kind in ('exact', 'numeric', 'real', 'double')}) %}
        {% endfor %}
        {% do return(column) %}
    {% endif %}

    {% set path = name.split('.') %}
    {% set struct = dq.match_name(scope, path[0], types) %}
    {% if struct is none %}
        {% set names = types.keys() | list %}
        {% do dq.reject(scope, 'there is no column ' ~ name ~ ' in ' ~ relation ~ '. Use one of: ' ~ names[:30] | join(', ') ~ (', ...' if names | length > 30 else '.')) %}
    {% endif %}
    {% set sql = namespace(text='(' ~ alias ~ '.' ~ dq.quote_name(scope, struct) ~ ')') %}
    {% for field in path[1:] %}
        {% set sql.text = sql.text ~ '.' ~ dq.quote_name(scope, field) %}
    {% endfor %}
    {% do return({'name': name, 'sql': sql.text, 'type': none, 'kind': 'unknown'}) %}
{% endmacro %}


{# The warehouse's spelling of a name: the same, or the only one that differs in case alone. #}
{% macro match_name(scope, name, types) %}
    {% if name in types %}
        {% do return(name) %}
    {% endif %}
    {% set alike = [] %}
    {% for candidate in types if candidate | lower == name | lower %}
        {% do alike.append(candidate) %}
    {% endfor %}
    {% if alike | length > 1 %}
        {% do dq.reject(scope, 'the column ' ~ name ~ ' could be ' ~ alike | join(' or ') ~ '. Spell it as the warehouse does.') %}
    {% endif %}
    {% do return(alike[0] if alike else none) %}
{% endmacro %}


{# {name: type}, looked up once a run; `graph` is the only mapping that all tests share. #}
{% macro column_types(scope, relation) %}
    {% if not dq.is_measurable(relation) %}
        {% do return({}) %}
    {% endif %}
    {% set key = 'dq columns ' ~ invocation_id ~ ' ' ~ relation %}
    {% set types = graph.get(key) or adapter.dispatch('look_up_columns', 'dq')(scope, relation) %}
    {% do graph.update({key: types}) %}
    {% do return(types) %}
{% endmacro %}


{# With `where`, dbt passes the model as a subquery. All filters on a relation share its columns. #}
{% macro unfiltered(model) %}
    {% set text = model | string %}
    {% set head = '(select * from ' %}
    {% set tail = ' where ' ~ config.get('where') ~ ') dbt_subquery' %}
    {% do return(text[head | length:-(tail | length)] if text.startswith(head) and text.endswith(tail) else text) %}
{% endmacro %}


{% macro require_kind(scope, column, kinds, expected) %}
    {% if column.kind not in kinds and column.kind != 'unknown' %}
        {% do dq.reject(scope, 'the column ' ~ column.name ~ ' is ' ~ column.type ~ ', but ' ~ expected ~ '. Cast it in a model, and check that.') %}
    {% endif %}
{% endmacro %}
