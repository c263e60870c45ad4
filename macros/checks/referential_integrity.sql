{% macro check_referential_integrity(model, column_name, to, field, columns, fields, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('referential_integrity', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% do dq.require_relation(scope, to) %}
    {% set names = dq.read_key(scope, 'column_name', column_name, 'columns', columns) %}
    {% set parent_names = dq.read_key(scope, 'field', field, 'fields', fields) %}
    {% if names | length != parent_names | length %}
        {% do dq.reject(scope, '`columns` and `fields` differ in length. Give one field of the parent for each column.') %}
    {% endif %}
    {% do return(dq.parent_check(scope, names, to, parent_names, limits, evaluate)) %}
{% endmacro %}


{% macro parent_check(scope, names, to, parent_names, limits, evaluate) %}
    {% set other = dq.describe_relation(to, 'dq_parent') %}
    {% set judged, keys, same = [], [], [] %}
    {% for name in names %}
        {% set child = dq.find_column(scope, name) %}
        {% set parent = dq.find_column(scope, parent_names[loop.index0], other) %}
        {% set child_key, parent_key = dq.comparable(scope, child, parent) %}
        {% do judged.append(child.sql ~ ' is not null') %}
        {% do keys.append(parent_key ~ ' as key_' ~ loop.index) %}
        {% do same.append(child_key ~ ' = dq_keys.key_' ~ loop.index) %}
        {#- coalesce refuses unlike types as such, where = would cast and quote the value that it failed on. -#}
        {% if child_key == child.sql and 'unknown' in (child.kind, parent.kind) %}
            {% do same.append('coalesce(' ~ child_key ~ ', dq_keys.key_' ~ loop.index ~ ') is not null') %}
        {% endif %}
    {% endfor %}

    {% set joined = scope.source
        ~ ' left join (select distinct ' ~ keys | join(', ') ~ ' from ' ~ other.source ~ ') dq_keys'
        ~ ' on ' ~ same | join(' and ') %}
    {% do return(dq.row_check(scope, judged | join(' and '), 'dq_keys.key_1 is null', limits, evaluate, {
        'own_scan': joined,
        'bad_source': joined,
        'measurable': scope.measurable and other.measurable,
    })) %}
{% endmacro %}
