{# Return the check for tests/generic/referential_integrity.sql. kernel/check.sql explains checks and `scope`. #}
{% macro check_referential_integrity(model, column_name, to, field, columns, fields, warning, failure, evaluate) %}
    {% set scope = dq.new_scope('referential_integrity', model) %}
    {% set limits = dq.row_limits(scope, warning, failure) %}
    {% do dq.require_relation(scope, to) %}
    {% set child_names = dq.read_key(scope, 'column_name', column_name, 'columns', columns) %}
    {% set parent_names = dq.read_key(scope, 'field', field, 'fields', fields) %}
    {% if child_names | length != parent_names | length %}
        {% do dq.reject(scope, '`columns` and `fields` differ in length. Give one field of the parent for each column.') %}
    {% endif %}
    {% do return(dq.orphan_check(scope, child_names, to, parent_names, limits, evaluate)) %}
{% endmacro %}


{#
    Return a check whose bad rows are those with no matching key in the relation `to`. It does not judge a row with a
    null in its key.
#}
{% macro orphan_check(scope, child_names, to, parent_names, limits, evaluate) %}
    {% set parent_relation = dq.describe_relation(to, 'dq_parent') %}
    {% set not_null_conditions, parent_selects, join_conditions = [], [], [] %}
    {% for child_name in child_names %}
        {% set child_column = dq.find_column(scope, child_name) %}
        {% set parent_column = dq.find_column(scope, parent_names[loop.index0], parent_relation) %}
        {% set child_key, parent_key = dq.comparable_pair(scope, child_column, parent_column) %}
        {% do not_null_conditions.append(child_column.sql ~ ' is not null') %}
        {% do parent_selects.append(parent_key ~ ' as key_' ~ loop.index) %}
        {% do join_conditions.append(child_key ~ ' = dq_keys.key_' ~ loop.index) %}
        {#-
            coalesce makes the engine refuse mismatched types up front. `=` alone would cast, and its error would
            quote a value.
        -#}
        {% if child_key == child_column.sql and 'unknown' in (child_column.kind, parent_column.kind) %}
            {% do join_conditions.append('coalesce(' ~ child_key ~ ', dq_keys.key_' ~ loop.index ~ ') is not null') %}
        {% endif %}
    {% endfor %}

    {% set joined = scope.source
        ~ ' left join (select distinct ' ~ parent_selects | join(', ') ~ ' from ' ~ parent_relation.source ~ ') dq_keys'
        ~ ' on ' ~ join_conditions | join(' and ') %}
    {% do return(dq.row_check(scope, not_null_conditions | join(' and '), 'dq_keys.key_1 is null', limits, evaluate, {
        'own_scan': joined,
        'bad_source': joined,
        'measurable': scope.measurable and parent_relation.measurable,
    })) %}
{% endmacro %}
