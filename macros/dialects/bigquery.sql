{# The tests parse this dialect's SQL, but do not run it on BigQuery. #}
{% macro bigquery__dialect() %}
    {#-
        BigQuery reads a number with a decimal point as a float, and allows no raw line break in a string. Its
        timestamp without a time zone is `datetime`.
    -#}
    {% do return(dq.base_dialect({
        'name_quote': '`',
        'name_escapes': [('\\', '\\\\'), ('`', '\\`')],
        'text_escapes': [('\\', '\\\\'), ("'", "\\'"), ('\n', '\\n'), ('\r', '\\r')],
        'exact_number': "cast('{number}' as bignumeric)",
        'types': {'text': 'string', 'double': 'float64', 'decimal': 'bignumeric', 'timestamp': 'datetime', 'timestamptz': 'timestamp'},
        'kinds': {
            'exact': 'integer|int64|(big)?numeric', 'numeric': '', 'real': '', 'double': 'float(64)?',
            'timestamp': 'datetime', 'timestamptz': 'timestamp',
        },
        'matches': 'regexp_contains({text}, {pattern})',
        'first_code': 'unicode({text})',
        'is_nan': 'is_nan({value})',
        'seconds_now': 'unix_seconds(current_timestamp())',
        'seconds_of': {
            'date': 'unix_seconds(timestamp({value}, {zone})) + 86400',
            'timestamp': 'unix_seconds(timestamp({value}, {zone}))',
            'timestamptz': 'unix_seconds({value})',
        },
        'sample': 'select * from {source} where rand() < {share}',
    })) %}
{% endmacro %}


{# The adapter lists a struct's fields, such as `address.city`, so this puts the struct back in their place. #}
{% macro bigquery__look_up_columns(scope, relation) %}
    {% set types = {} %}
    {% for name, type in dq.default__look_up_columns(scope, relation).items() %}
        {% do types.update({name.split('.')[0]: 'struct' if '.' in name else type}) %}
    {% endfor %}
    {% do return(types) %}
{% endmacro %}
