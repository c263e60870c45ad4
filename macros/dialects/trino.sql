{% macro trino__dialect() %}
    {#- Trino's own cast writes 1.5 as 1.5E0, pads a char, and fills a timestamp's fraction with zeros. -#}
    {% set plain_text = 'cast({value} as varchar)' %}
    {% set float_text = "nullif(format('%s', {value}), 'null')" %}
    {% set char_text = 'rtrim(' ~ plain_text ~ ", ' ')" %}
    {% set drop_zeros = ", '(?:[.]0+|([.][0-9]*[1-9])0+)(?![0-9])', '$1')" %}
    {% set timestamp_text = 'regexp_replace(' ~ plain_text ~ drop_zeros %}
    {% set is_float = "typeof({value}) in ('real', 'double')" %}
    {#-
        dbt-trino cuts its SQL into statements at each semicolon, and takes \' for an escaped quote as it does so. A
        value that ends in a backslash could make a later value run as SQL, so a backslash is written as its code.

        Trino never reads a string as another type, and rounds a quotient of decimals to the scale of its operands.
        In a join, NaN does not equal itself. The Hive connector stores only milliseconds. With
        `on_table_exists: drop`, dbt drops a table before it builds the replacement.
    -#}
    {% do return(dq.base_dialect({
        'name_case': 'ignored',
        'quotes_plain_names': true,
        'text_prefix': 'U&',
        'text_escapes': [('\\', '\\005C'), ("'", "''")],
        'divisor': '{number}e0',
        'types': {'text': 'varchar', 'double': 'double', 'timestamp': 'timestamp(6)', 'timestamptz': 'timestamp(6) with time zone'},
        'kinds': {
            'opaque': 'varbinary|(array|map|row)[(].*',
            'parsed': 'uuid|ipaddress|time([(][0-9]+[)])?',
            'timestamp': 'timestamp([(][0-9]+[)])?',
            'timestamptz': 'timestamp([(][0-9]+[)])? with time zone',
        },
        'group_keys': [
            ('json', 'json_format({value})'),
            ('real|double', "if({value} = 0, '0', cast(cast({value} as double) as varchar))"),
        ],
        'type_name': "regexp_replace(typeof({value}), '[(].*[)]', '')",
        'parsed_literal': 'cast({literal} as {type})',
        'untyped_moment': "if(typeof({value}) like '% with time zone', timestamp {zoned}, timestamp {naive})",
        'differs_untyped': 'not ({text} = cast({literal} as varchar) or coalesce(case'
            ~ ' when ' ~ is_float ~ ' then try_cast({text} as double) = try_cast({literal} as double)'
            ~ " when typeof({value}) not like '%char%' then try_cast({text} as decimal(38, 18)) = try_cast({literal} as decimal(38, 18))"
            ~ ' end, false))',
        'text_of': {
            'real': float_text,
            'double': float_text,
            'char': char_text,
            'json': 'json_format({value})',
            'timestamp': timestamp_text,
            'timestamp with time zone': "regexp_replace(cast({value} at time zone 'UTC' as varchar)" ~ drop_zeros,
            'unknown': 'case when ' ~ is_float ~ ' then ' ~ float_text
                ~ " when typeof({value}) like 'char%' then " ~ char_text
                ~ " when typeof({value}) like 'timestamp%' then " ~ timestamp_text
                ~ ' else ' ~ plain_text ~ ' end',
        },
        'regex_tokens': dict(dq.word_boundaries(), **{'$': '\\z'}),
        'regex_in_brackets': {'[': '\\[', '&': '\\&'},
        'first_code': 'codepoint(cast(rpad({text}, 1, chr(0)) as varchar(1)))',
        'first_characters': 'substring({text}, 1, {count})',
        'join_texts': "array_join(array_agg({text}), ' ')",
        'is_nan': 'is_nan({value})',
        'add_days': "date_add('day', {days}, {date})",
        'seconds_now': 'to_unixtime(current_timestamp)',
        'seconds_of': {
            'date': "to_unixtime(with_timezone(cast({value} as timestamp(6)) + interval '1' day, {zone}))",
            'timestamp': 'to_unixtime(with_timezone(cast({value} as timestamp(6)), {zone}))',
            'timestamptz': 'to_unixtime(cast({value} as timestamp(6) with time zone))',
        },
        'log_types': {'timestamp': 'timestamp(3)'},
        'swaps_tables': false,
        'has_freshness_metadata': false,
        'unpivot': 'select dq_place as place, case dq_place {cases} end as item from {source} cross join (values {numbers}) dq_places (dq_place)',
    })) %}
{% endmacro %}


{#
    Ask for the types of a row of nulls, which reads no row. The adapter's own look-up cuts a type at its first
    bracket, and so loses its size and a timestamp's time zone. DESCRIBE is slower, and on Athena it is Hive's.
#}
{% macro trino__look_up_columns(scope, relation) %}
    {% set no_rows = 'select * from ' ~ relation ~ ' limit 0' %}
    {% set column_names = adapter.execute(no_rows, fetch=true)[1].column_names %}
    {% set type_selects, types = [], {} %}
    {% for column_name in column_names %}
        {% do type_selects.append('typeof(dq_none.' ~ dq.quote_name(scope, column_name) ~ ') as type_' ~ loop.index) %}
    {% endfor %}
    {% set query = 'select ' ~ type_selects | join(', ') ~ ' from (select 1 as one) dq_one left join (' ~ no_rows ~ ') dq_none on true' %}
    {% for type in adapter.execute(query, fetch=true)[1].rows[0] %}
        {% do types.update({column_names[loop.index0]: type}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}
