{% macro postgres__dialect() %}
    {#- An E'' string has the same meaning whatever standard_conforming_strings is set to. -#}
    {% do return(dq.base_dialect({
        'name_case': 'lower',
        'has_freshness_metadata': false,
        'text_prefix': 'E',
        'count_where': 'count(*) filter (where {condition})',
        'distinct_integers': 'alone',
        'opens_repeats': true,
        'text_escapes': [('\\', '\\\\'), ("'", "''")],
        'group_keys': [('(json|xml|point|line|lseg|box|path|polygon|circle)([[][]])?', 'cast({value} as text)')],
        'matches': '{text} ~ {pattern}',
        'replace_all': "regexp_replace({text}, {pattern}, {by}, 'g')",
        'regex_code': '\\U{digits}',
        'regex_tokens': dict(dq.word_boundaries(), **{'\\z': '\\Z'}),
        'regex_in_brackets': dict(dq.cased_letters(), **{'\\p{L}': '[:alpha:]'}),
        'type_name': 'cast(pg_typeof(coalesce({value}, null)) as text)',
        'can_insert': "select current_setting('transaction_read_only') = 'off' and has_schema_privilege(relnamespace, 'usage')"
            ~ " and has_table_privilege(pg_class.oid, 'select') and has_table_privilege(pg_class.oid, 'insert')"
            ~ ' from pg_catalog.pg_class join pg_catalog.pg_namespace on pg_namespace.oid = relnamespace'
            ~ ' where nspname = {schema} and relname = {table}',
        'build_lock': "select pg_advisory_xact_lock(hashtext('dq history'))",
        'sample': 'select * from {source} where (select setseed(0.5)) is not null and random() < {share}',
        'unpivot': 'select unnest(array[{numbers}]) as place, unnest(array[{values}]) as item from {source}',
    })) %}
{% endmacro %}


{#
    Read the columns from pg_catalog, which lists materialized views too and needs no grant. The driver's type names
    would cause a warning on an enum. Types keep their lengths and domains only if the scope has `as_declared`.
#}
{% macro postgres__look_up_columns(scope, relation) %}
    {#- With --empty or --sample, the relation's name is inside a subquery. -#}
    {% set name_match = modules.re.match('(?:[(]select [*] from )*((?:"[^"]*"|[\\w.$])+)', relation) %}
    {% if not name_match %}
        {#- Any other subquery is not in the catalog, so ask for each column's type on one row of nulls. -#}
        {% set type_rows = [] %}
        {% for column_name in adapter.execute('select * from ' ~ relation ~ ' limit 0', fetch=true)[1].column_names %}
            {% do type_rows.append('(' ~ dq.quote_text(scope, column_name) ~ ', ' ~ scope.dialect.type_name.format(value='dq_none.' ~ dq.quote_name(scope, column_name)) ~ ')') %}
        {% endfor %}
        {% do return(dq.types_from(
            'select dq_types.* from (select 1) dq_one left join (select * from ' ~ relation ~ ' limit 0) dq_none on true'
            ~ ' cross join lateral (values ' ~ type_rows | join(', ') ~ ') dq_types'
        )) %}
    {% endif %}
    {% set query -%}
        select attname, {{ 'format_type(atttypid, atttypmod)' if scope.get('as_declared') else 'format_type(coalesce(nullif(typbasetype, 0), atttypid), null)' }}
        from pg_catalog.pg_attribute
        join pg_catalog.pg_type on pg_type.oid = atttypid
        where attrelid = cast({{ dq.quote_text(scope, name_match.group(1)) }} as regclass) and attnum > 0 and not attisdropped
        order by attnum
    {%- endset %}
    {% do return(dq.types_from(query)) %}
{% endmacro %}
