{#
    A dialect is data: this mapping, with what an adapter's file overrides. SQL templates are filled
    by str.format. An adapter's file also says how to look up a relation's columns.
#}
{% macro base_dialect(overrides) %}
    {% set dialect = {
        'name_quote': '"',
        'text_prefix': '',
        'text_escapes': [("'", "''")],
        'types': {'text': 'text', 'real': 'real', 'double': 'double precision', 'timestamp': 'timestamp', 'timestamptz': 'timestamptz'},
        'kinds': {
            'text': 'text|varchar|character( varying)?|enum[(].*[)]',
            'exact': 'u?(tiny|small|big|huge)int|u?integer|decimal([(].*[)])?',
            'numeric': 'numeric',
            'real': 'real|float',
            'double': 'double( precision)?',
            'boolean': 'boolean',
            'parsed': 'uuid|interval|inet|time( without time zone)?',
            'date': 'date',
            'timestamp': 'timestamp(_s|_ms|_ns| without time zone)?',
            'timestamptz': 'timestamp with time zone',
        },
        'regex_tokens': {},
        'regex_in_brackets': {},
        'is_blank': "ltrim({text}, {spaces}) = ''",
        'is_nan': "{value} = 'NaN'",
        'seconds_now': 'extract(epoch from current_timestamp)',
        'seconds_of': {
            'date': "extract(epoch from (cast({value} as timestamp) + interval '1 day') at time zone {zone})",
            'timestamp': 'extract(epoch from cast({value} as timestamp) at time zone {zone})',
            'timestamptz': 'extract(epoch from cast({value} as timestamptz))',
        },
    } %}
    {% do dialect.update(overrides) %}
    {% do return(dialect) %}
{% endmacro %}


{% macro default__dialect() %}
    {% do exceptions.raise_compiler_error(
        "dq's checks have no dialect for " ~ adapter.type() ~ '. They run on DuckDB and PostgreSQL; `dq score` reads your other tests on any adapter.'
    ) %}
{% endmacro %}


{# adapter.get_columns_in_relation takes no subquery, and on PostgreSQL sees no materialized view. #}
{% macro default__look_up_columns(scope, relation) %}
    {% set types = {} %}
    {% for column in adapter.get_column_schema_from_query('select * from ' ~ relation ~ ' where false limit 0') %}
        {% do types.update({column.name: column.dtype}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}
