{% macro check_uniqueness(model, column_name, columns, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('uniqueness', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set found = [] %}
    {% for name in dq.read_key(scope, 'column_name', column_name, 'columns', columns) %}
        {% do found.append(dq.find_column(scope, name)) %}
    {% endfor %}
    {% set parts = found | map(attribute='sql') | list %}
    {% set key = parts | join(', ') %}
    {% set keyed_rows = scope.source ~ ' where ' ~ parts | join(' is not null and ') ~ ' is not null' %}
    {#- Grouping, unlike count(distinct), takes a composite key everywhere, and need not sort text by its collation. -#}
    {% if scope.dialect.distinct_integers and found | map(attribute='kind') | list == ['exact'] %}
        {% set scan = keyed_rows if scope.dialect.distinct_integers == 'alone' else none %}
        {% set rows, keys = 'count(' ~ key ~ ')', 'count(distinct ' ~ key ~ ')' %}
    {% else %}
        {% set scan = '(select count(*) as copies from ' ~ keyed_rows ~ ' group by ' ~ key ~ ') dq_keys' %}
        {% set rows, keys = 'coalesce(sum(copies), 0)', 'count(*)' %}
    {% endif %}
    {% do return(dq.row_check(scope, none, 'dq_row.dq__occurrence > 1', limits, evaluate, {
        'own_scan': scan,
        'aggregates': {
            'rows_scanned': rows,
            'failed_rows': rows ~ ' - ' ~ keys,
            'metric_value': 'cast(null as integer)',
        },
        'bad_source': '(select dq_row.*, row_number() over (partition by ' ~ key ~ ' order by ' ~ key ~ ') as dq__occurrence from ' ~ keyed_rows ~ ') dq_row',
    })) %}
{% endmacro %}
