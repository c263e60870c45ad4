{% macro spark__dialect() %}
    {#-
        Spark substitutes ${name} even inside a literal. Its `timestamp` is an instant, and only timestamp_ntz has no
        time zone. In Java's patterns, $ also matches before a final line break, and [ and && are operators inside
        brackets.
    -#}
    {% do return(dq.base_dialect({
        'name_case': 'ignored',
        'name_quote': '`',
        'name_escapes': [('`', '``')],
        'text_escapes': [('\\', '\\\\'), ("'", "\\'"), ('${', '$\\u007B')],
        'types': {'text': 'string', 'real': 'float', 'double': 'double', 'timestamp': 'timestamp_ntz', 'timestamptz': 'timestamp'},
        'kinds': {
            'opaque': 'binary|(array|map|struct|geometry|geography).*',
            'text': 'string( collate .*)?|(var)?char[(].*[)]', 'timestamp': 'timestamp_ntz', 'timestamptz': 'timestamp',
        },
        'group_keys': [('variant|.*(map<|[<:,]variant).*', 'to_json({value})')],
        'matches': '{text} rlike {pattern}',
        'regex_flags': '(?ud{flags})',
        'regex_tokens': dict(dq.word_boundaries(), **{'$': '\\z'}),
        'regex_in_brackets': {'[': '\\[', '&': '\\&'},
        'join_texts': "array_join(collect_list({text}), ' ')",
        'is_nan': 'isnan({value})',
        'seconds_now': 'unix_micros(current_timestamp()) / 1e6',
        'seconds_of': {
            'date': "unix_micros(cast(concat(date_add(cast({value} as date), 1), ' 00:00:00 ', {zone}) as timestamp)) / 1e6",
            'timestamp': "unix_micros(cast(concat(cast({value} as string), ' ', {zone}) as timestamp)) / 1e6",
            'timestamptz': 'unix_micros(cast({value} as timestamp)) / 1e6',
        },
        'type_name': 'typeof({value})',
        'zoned_type': 'timestamp',
        'has_freshness_metadata': false,
        'swaps_tables': false,
        'sample': 'select * from {source} where rand(1) < {share}',
        'unpivot': 'select posexplode(array({values})) as (place, item) from {source}',
    })) %}
{% endmacro %}
