{% macro postgres__dialect() %}
    {#- An E'' string means the same whatever standard_conforming_strings says. -#}
    {% do return(dq.base_dialect({
        'text_prefix': 'E',
        'text_escapes': [('\\', '\\\\'), ("'", "''")],
        'matches': '{text} ~ {pattern}',
        'replace_all': "regexp_replace({text}, {pattern}, {by}, 'g')",
        'regex_tokens': dict(dq.word_boundaries(), **{'\\z': '\\Z'}),
        'regex_in_brackets': dict(dq.cased_letters(), **{'\\p{L}': '[:alpha:]'}),
        'type_name': 'cast(pg_typeof(coalesce({value}, null)) as text)',
    })) %}
{% endmacro %}


{#
    Asks the relation itself, which needs no grant but SELECT and reads no row. The driver's type
    names would warn on an enum. coalesce turns a domain into its base type.
#}
{% macro postgres__look_up_columns(scope, relation) %}
    {% set no_rows = 'select * from ' ~ relation ~ ' limit 0' %}
    {% set names = run_query(no_rows).column_names %}
    {% set types = {} %}
    {% if names %}
        {% set query %}
            select
            {%- for name in names %}
                {{ scope.dialect.type_name.format(value='dq_row.' ~ dq.quote_name(scope, name)) }} as type_{{ loop.index }}{{ ',' if not loop.last }}
            {%- endfor %}
            from (select 1) dq_one left join ({{ no_rows }}) dq_row on true
        {% endset %}
        {% for row in run_query(query) %}
            {% for name in names %}
                {% do types.update({name: row[loop.index0]}) %}
            {% endfor %}
        {% endfor %}
    {% endif %}
    {% do return(types) %}
{% endmacro %}
