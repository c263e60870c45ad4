{% macro check_uniqueness(model, column_name, columns, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('uniqueness', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set parts = [] %}
    {% for name in dq.read_key(scope, 'column_name', column_name, 'columns', columns) %}
        {% do parts.append(dq.find_column(scope, name).sql) %}
    {% endfor %}
    {% set key = parts | join(', ') %}
    {% set keyed_rows = scope.source ~ ' where ' ~ parts | join(' is not null and ') ~ ' is not null' %}
    {#- Grouping, unlike count(distinct), takes a composite key everywhere and runs in parallel on PostgreSQL. -#}
    {% do return(dq.row_check(scope, none, 'dq_row.dq__occurrence > 1', limits, evaluate, {
        'own_scan': '(select count(*) as copies from ' ~ keyed_rows ~ ' group by ' ~ key ~ ') dq_keys',
        'aggregates': {
            'rows_scanned': 'coalesce(sum(copies), 0)',
            'failed_rows': 'coalesce(sum(copies), 0) - count(*)',
            'metric_value': 'cast(null as integer)',
        },
        'bad_source': '(select dq_row.*, row_number() over (partition by ' ~ key ~ ' order by ' ~ key ~ ') as dq__occurrence from ' ~ keyed_rows ~ ') dq_row',
    })) %}
{% endmacro %}
