{# Return the check for tests/generic/uniqueness.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_uniqueness(model, column_name, columns, warning, failure, evaluate, group_by) %}
    {% set scope = dq.new_scope('uniqueness', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% set key_columns, group_keys = [], [] %}
    {% for name in dq.read_key(scope, 'column_name', column_name, 'columns', columns) %}
        {% do key_columns.append(dq.find_column(scope, name)) %}
        {% do group_keys.append(dq.group_key_sql(scope, key_columns[-1])) %}
    {% endfor %}
    {#- With `group_by`, a key need only be unique within its group. -#}
    {% if group_by is not none %}
        {% do group_keys.extend(dq.group_keys(scope, group_by) | map(attribute='sql') | reject('in', group_keys) | list) %}
    {% endif %}
    {% set key = group_keys | join(', ') %}
    {% set keyed_rows = scope.source ~ ' where ' ~ key_columns | map(attribute='sql') | join(' is not null and ') ~ ' is not null' %}
    {#-
        Grouping is the default: unlike count(distinct), it takes a composite key everywhere and need not sort text by
        its collation. For the exceptions on one 'exact' number, see `distinct_integers` in dialects/base.sql.
    -#}
    {% set distinct_mode = scope.dialect.distinct_integers if key_columns | map(attribute='kind') | list == ['exact'] else none %}
    {% set distinct_aggregates = {
        'rows_scanned': 'count(' ~ key ~ ')',
        'failed_rows': 'count(' ~ key ~ ') - count(distinct ' ~ key ~ ')',
        'metric_value': 'cast(null as integer)',
    } %}
    {% set grouped_scan = '(select count(*) as copies from ' ~ keyed_rows ~ ' group by ' ~ key ~ ') dq_keys' %}
    {% set grouped_aggregates = dict(distinct_aggregates, rows_scanned='coalesce(sum(copies), 0)', failed_rows='coalesce(sum(copies), 0) - count(*)') %}
    {% do return(dq.row_check(scope, none, 'dq_row.dq__occurrence > 1', limits, evaluate, {
        'own_scan': keyed_rows if distinct_mode == 'alone' else grouped_scan,
        'aggregates': distinct_aggregates if distinct_mode == 'alone' else grouped_aggregates,
        'shared': distinct_aggregates if distinct_mode == 'shared' else none,
        'bad_source': '(select dq_row.*, row_number() over (partition by ' ~ key ~ ' order by ' ~ key ~ ') as dq__occurrence from ' ~ keyed_rows ~ ') dq_row',
    })) %}
{% endmacro %}
