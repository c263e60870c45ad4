{# The tests run this dialect on fakesnow, a stand-in for Snowflake. docs/engines.md says what that leaves unproven. #}
{% macro snowflake__dialect() %}
    {#-
        regexp_like anchors its pattern at both ends, and takes flags as an argument. The functions for patterns may
        refuse text that has a collation, so `collate` takes it off.

        Every float has 64 bits. A VARIANT is opaque because its JSON null becomes NULL as text, and so would pass
        every check on text. A division of whole numbers is rounded to six decimals.

        A cast prints dates in the account's own format, and by default gives every timestamp three decimals.
    -#}
    {% set size = '([(].*[)])?' %}
    {% do return(dq.base_dialect({
        'name_case': 'upper',
        'text_escapes': [('\\', '\\\\'), ("'", "''")],
        'divisor': 'cast({number} as float)',
        'types': {'timestamp': 'timestamp_ntz', 'timestamptz': 'timestamp_tz'},
        'kinds': {
            'opaque': '(variant|object|array|map|vector|geography|geometry|binary|file)' ~ size,
            'text': '(text|varchar)' ~ size ~ '( collate .*)?',
            'exact': '(fixed|number|decfloat)' ~ size,
            'real': '',
            'double': 'real|float',
            'parsed': 'uuid|interval.*|time' ~ size,
            'timestamp': 'timestamp_ntz' ~ size,
            'timestamptz': 'timestamp_l?tz' ~ size,
        },
        'type_name': "case regexp_replace(system$typeof({value}), '[^A-Z_].*', '') when 'NUMBER' then 'decimal' when 'FLOAT' then 'float'"
            ~ " when 'DATE' then 'date' when 'TIMESTAMP_TZ' then 'zoned' when 'TIMESTAMP_LTZ' then 'zoned' else 'other' end",
        'zoned_type': 'zoned',
        'group_keys': [('geography|geometry', 'st_asewkb({value})')],
        'had_bare_types': true,
        'matches': "regexp_like(collate({text}, ''), '.*(' || {pattern} || ').*', 'cs{flags}')",
        'replace_all': "regexp_replace(collate({text}, ''), {pattern}, {by})",
        'regex_flags': '',
        'regex_is_posix': true,
        'regex_in_brackets': dq.cased_letters(),
        'text_of': {
            'date': "to_char(cast({value} as date), 'YYYY-MM-DD')",
            'timestamp_ntz': "regexp_replace(to_char(cast({value} as timestamp_ntz), 'YYYY-MM-DD HH24:MI:SS.FF9'), '[.]?0+$', '')",
        },
        'join_texts': "listagg({text}, ' ')",
        'first_code': 'unicode({text})',
        'add_days': 'dateadd(day, {days}, {date})',
        'seconds_now': 'date_part(epoch_second, current_timestamp())',
        'seconds_of': {
            'date': "date_part(epoch_second, convert_timezone({zone}, 'UTC', dateadd(day, 1, cast({value} as timestamp_ntz))))",
            'timestamp': "date_part(epoch_second, convert_timezone({zone}, 'UTC', cast({value} as timestamp_ntz)))",
            'timestamptz': 'date_part(epoch_second, cast({value} as timestamp_tz))',
        },
        'sample': 'select * from {source} sample ({percent})',
    })) %}
{% endmacro %}


{#
    A query's result names each type without its size, as in FIXED or TEXT. DESCRIBE adds the sizes, but takes no
    subquery, and shows a view as it was created. Its type therefore counts only where the query agrees on the kind.

    The default sizes of text and binary columns are left out, because Snowflake changes them between its releases.
#}
{% macro snowflake__look_up_columns(scope, relation) %}
    {% set described_types = {} if relation.startswith('(') else dq.types_from('describe table ' ~ relation) %}
    {% set sql_names = {'FIXED': 'NUMBER', 'TEXT': 'VARCHAR', 'REAL': 'FLOAT'} %}
    {% set default_size = '(?<=VARCHAR)[(](16777216|134217728)[)]|(?<=BINARY)[(](8388608|67108864)[)]' %}
    {% set types = {} %}
    {% for name, bare_type in dq.default__look_up_columns(scope, relation).items() %}
        {% set is_current = name in described_types and dq.kind_of(scope, described_types[name]) == dq.kind_of(scope, bare_type) %}
        {% do types.update({name: modules.re.sub(default_size, '', described_types[name]) if is_current else sql_names.get(bare_type, bare_type)}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}
