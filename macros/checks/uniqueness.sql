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
    {% set distinct = scope.dialect.distinct_integers if found | map(attribute='kind') | list == ['exact'] else none %}
    {% set counted = {
        'rows_scanned': 'count(' ~ key ~ ')',
        'failed_rows': 'count(' ~ key ~ ') - count(distinct ' ~ key ~ ')',
        'metric_value': 'cast(null as integer)',
    } %}
    {% set groups = '(select count(*) as copies from ' ~ keyed_rows ~ ' group by ' ~ key ~ ') dq_keys' %}
    {% set grouped = dict(counted, rows_scanned='coalesce(sum(copies), 0)', failed_rows='coalesce(sum(copies), 0) - count(*)') %}
    {% do return(dq.row_check(scope, none, 'dq_row.dq__occurrence > 1', limits, evaluate, {
        'own_scan': keyed_rows if distinct == 'alone' else groups,
        'aggregates': counted if distinct == 'alone' else grouped,
        'shared': counted if distinct == 'shared' else none,
        'bad_source': '(select dq_row.*, row_number() over (partition by ' ~ key ~ ' order by ' ~ key ~ ') as dq__occurrence from ' ~ keyed_rows ~ ') dq_row',
    })) %}
{% endmacro %}
