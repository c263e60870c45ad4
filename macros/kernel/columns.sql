{#
    A column is {name, sql, type, kind, is_number}. `kind` is one of the dialect's kinds, 'other' for a type that it
    does not list, or 'unknown' where the relation cannot be looked at. A relation's columns are looked up once a run.
#}

{# `other` describes another relation than the scope's own. #}
{% macro find_column(scope, name, other=none) %}
    {% if name is none or name == '' or (name is iterable and name is not string) %}
        {% do dq.reject(scope, 'it checks one column. List it under a column, or give `column_name`.') %}
    {% endif %}
    {% set relation, alias = (other or scope).unfiltered, (other or scope).alias %}
    {% set written = name | string %}
    {#- With `quote: true`, dbt passes the name in quotes. -#}
    {% set quoted = written | length > 2 and written[0] == written[-1] and written[0] in '"`' %}
    {% set name = written[1:-1] if quoted else written %}
    {% set key = 'dq columns ' ~ invocation_id ~ ' ' ~ relation %}
    {% if (other or scope).measurable and not graph.get(key) %}
        {% do graph.update({key: adapter.dispatch('look_up_columns', 'dq')(scope, relation)}) %}
    {% endif %}
    {% set types = graph.get(key) %}

    {% if not types %}
        {#- Left unquoted, a plain name has its case folded as in the model's own SQL. The alias keeps `user` a column. -#}
        {% set plain = not quoted and modules.re.fullmatch('[A-Za-z_][A-Za-z0-9_]*([.][A-Za-z_][A-Za-z0-9_]*)*', name) %}
        {% do return({'name': name, 'sql': alias ~ '.' ~ (name if plain else dq.quote_name(scope, name)), 'type': none, 'kind': 'unknown'}) %}
    {% endif %}

    {% for ours in ('dq__status', 'dq__reason', 'dq__occurrence') if ours in types %}
        {% do dq.reject(scope, relation ~ ' has the column ' ~ ours ~ ', which dq adds to bad rows. Check a model that leaves it out.') %}
    {% endfor %}
    {% set found = name if name in types else dq.match_name(scope, name, types) %}
    {% if found is not none %}
        {% set match = modules.re.fullmatch(scope.dialect.kind_pattern, types[found] | lower) %}
        {% set kind = match.lastgroup if match else 'other' %}
        {% do return({
            'name': found,
            'sql': alias ~ '.' ~ dq.quote_name(scope, found),
            'type': types[found],
            'kind': kind,
            'is_number': kind in ('exact', 'numeric', 'real', 'double'),
        }) %}
    {% endif %}

    {% set path = name.split('.') %}
    {% set struct = dq.match_name(scope, path[0], types) %}
    {% if struct is none %}
        {#- The table's own columns are not listed: a file that has lost its header has a row's values as their names. -#}
        {% do dq.reject(scope, 'there is no column ' ~ name ~ ' in ' ~ relation ~ '. Check its spelling, and that the table is built.') %}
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


{% macro require_kind(scope, column, kinds, expected) %}
    {% if column.kind not in kinds and column.kind != 'unknown' %}
        {% do dq.reject(scope, 'the column ' ~ column.name ~ ' is ' ~ dq.without_labels(column.type) ~ ', but ' ~ expected ~ '. Cast it in a model, and check that.') %}
    {% endif %}
{% endmacro %}


{# An enum's labels are the values of its rows. #}
{% macro without_labels(type) %}
    {% do return(type and modules.re.sub('(?is)\\b(enum)[(].*[)]', '\\1', type)) %}
{% endmacro %}
