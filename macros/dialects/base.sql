{#
    A dialect is data: this mapping, with what an adapter's file overrides. SQL templates are filled
    by str.format.

    count_where        the number of rows that meet a condition
    kinds              the type names, in lower case, of each kind of column; the first that fits counts
    regex_tokens       what to write for a token of a pattern; regex_in_brackets, for one inside [...]
    regex_code         how a pattern spells the character with a given code
    first_code         the code of the first character: 0 for '', and above 159 for any beyond ASCII
    seconds_of         a value as seconds since 1970, by kind; a date counts to the end of its day
    type_name          a value's type, as 'date', as `zoned_type` or as another; none if SQL cannot ask
    can_insert         a query that gives true if this connection may add rows to a table; none if SQL cannot ask
    build_lock         a statement that makes other builds of dq's models wait until this transaction ends, or none
    sample             a query for about that share of the rows; where the engine allows, the same ones each time
    unpivot            a query that gives a row's values one under the other, as place and item
    distinct_integers  count(distinct) of an integer key: 'alone' where it beats grouping but would stop a parallel
                       scan, 'shared' where it serves only to save a scan (see check.sql), or none
    opens_repeats      whether a loop and a length are quicker than a counted repeat; see open_repeat
    swaps_tables       whether dbt builds a table's replacement before it drops the table
#}
{% macro base_dialect(overrides) %}
    {% set dialect = {
        'name_quote': '"',
        'name_escapes': [('"', '""')],
        'text_prefix': '',
        'text_escapes': [("'", "''")],
        'exact_number': '{number}',
        'count_where': 'count(case when {condition} then 1 end)',
        'distinct_integers': none,
        'opens_repeats': false,
        'types': {
            'text': 'text', 'real': 'real', 'double': 'double precision', 'decimal': 'decimal(38, {scale})',
            'timestamp': 'timestamp', 'timestamptz': 'timestamptz', 'bigint': 'bigint', 'boolean': 'boolean', 'date': 'date',
        },
        'kinds': {
            'opaque': 'bytea|blob|bytes|(var)?binary|(array|map|struct|record).*|.*[]]',
            'text': 'text|string|bpchar|(var)?char([(].*[)])?|character( varying)?|enum[(].*[)]',
            'exact': 'u?(tiny|small|big|huge)int|u?integer|int(64)?|fixed|bignumeric|decimal([(].*[)])?',
            'numeric': 'numeric',
            'real': 'real|float',
            'double': 'double( precision)?',
            'boolean': 'bool(ean)?',
            'parsed': 'uuid|interval|inet|time([(].[)]| without time zone)?',
            'date': 'date',
            'timestamp': 'datetime|timestamp(_s|_ms|_ns|_ntz| without time zone)?',
            'timestamptz': 'timestamp(tz|_tz|_ltz| with time zone)',
        },
        'regex_flags': '(?{flags})',
        'regex_code': '\\x{{{code:x}}}',
        'regex_tokens': {},
        'regex_in_brackets': {},
        'replace_all': 'regexp_replace({text}, {pattern}, {by})',
        'first_code': 'ascii({text})',
        'is_nan': "{value} = 'NaN'",
        'seconds_now': 'extract(epoch from current_timestamp)',
        'seconds_of': {
            'date': "extract(epoch from (cast({value} as timestamp) + interval '1 day') at time zone {zone})",
            'timestamp': 'extract(epoch from cast({value} as timestamp) at time zone {zone})',
            'timestamptz': 'extract(epoch from cast({value} as timestamptz))',
        },
        'type_name': none,
        'zoned_type': 'timestamp with time zone',
        'can_insert': none,
        'build_lock': none,
        'swaps_tables': true,
        'sample': 'select * from {source} where random() < {share}',
        'unpivot': 'select dq_place as place, case dq_place {cases} end as item from {source} cross join ({places}) dq_places',
    } %}
    {% for key, value in overrides.items() %}
        {% do dialect[key].update(value) if value is mapping else dialect.update({key: value}) %}
    {% endfor %}
    {% set groups = [] %}
    {% for kind, names in dialect.kinds.items() %}
        {% do groups.append('(?P<' ~ kind ~ '>' ~ names ~ ')') %}
    {% endfor %}
    {% do return(dict(dialect, kind_pattern=groups | join('|'))) %}
{% endmacro %}


{% macro default__dialect() %}
    {% do exceptions.raise_compiler_error(
        "dq's checks have no dialect for " ~ adapter.type() ~ '. See docs/engines.md; `dq score` reads your other tests on any adapter.'
    ) %}
{% endmacro %}


{# {name: type}. adapter.get_columns_in_relation takes no subquery, and on PostgreSQL sees no materialized view. #}
{% macro default__look_up_columns(scope, relation) %}
    {% set types = {} %}
    {% for column in adapter.get_column_schema_from_query('select * from ' ~ relation ~ ' where false limit 0') %}
        {% do types.update({column.name: column.dtype}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}


{# From a query whose first two columns are a name and a type. #}
{% macro types_from(query) %}
    {% set types = {} %}
    {% for row in adapter.execute(query, fetch=true)[1] or [] %}
        {% do types.update({row[0]: row[1]}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}


{# \b and \B by look-around, for engines whose own depend on the locale or on Unicode. #}
{% macro word_boundaries() %}
    {% do return({
        '\\b': '(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))',
        '\\B': '(?:(?<=[0-9A-Za-z_])(?=[0-9A-Za-z_])|(?<![0-9A-Za-z_])(?![0-9A-Za-z_]))',
    }) %}
{% endmacro %}
