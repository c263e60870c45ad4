{% macro duckdb__dialect() %}
    {% do return(dq.base_dialect({
        'name_case': 'ignored',
        'has_freshness_metadata': false,
        'only_booleans': 'bool_and({value})',
        'distinct_integers': 'shared',
        'matches': 'regexp_matches({text}, {pattern})',
        'replace_all': "regexp_replace({text}, {pattern}, {by}, 'g')",
        'type_name': 'lower(typeof({value}))',
        'can_insert': 'select not readonly from duckdb_databases() where lower(database_name) = lower({database})',
        'sample': 'select * from {source} using sample {percent}% (bernoulli, 1)',
        'unpivot': 'select unnest(array[{numbers}]) as place, unnest(array[{values}]) as item from {source}',
    })) %}
{% endmacro %}


{# This uses DESCRIBE, because the adapter's own look-up replaces a struct with its fields. #}
{% macro duckdb__look_up_columns(scope, relation) %}
    {% do return(dq.types_from('describe select * from ' ~ relation)) %}
{% endmacro %}
