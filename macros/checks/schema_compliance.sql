{% macro check_schema_compliance(model, evaluate) %}
    {% set scope = dq.new_scope('schema_compliance', model) %}
    {% set baseline = dq.find_baseline(scope) %}
    {% set columns = dq.declared_columns(scope, scope.unfiltered) if 'series' in baseline else none %}
    {% set drift = dq.schema_drift(fromjson(baseline.rows[0].columns), columns) if baseline.get('rows') else none %}

    {% set changes = [] %}
    {% for kind, changed in (drift or {}).items() %}
        {% for each in changed %}
            {% set cells = [] %}
            {% for name, value in (('column_name', each.column), ('change', kind), ('type_before', each.was), ('type_now', each.now)) %}
                {% do cells.append('cast(' ~ ('null' if value is none else dq.quote_text(scope, value)) ~ ' as ' ~ scope.dialect.types.text ~ ') as ' ~ name) %}
            {% endfor %}
            {% do changes.append('select ' ~ cells | join(', ')) %}
        {% endfor %}
    {% endfor %}
    {% set limits = [{'result': 'warning', 'side': 'above', 'value': '0', 'unit': 'columns'}] if drift else [] %}
    {% set check = dq.table_check(scope, none, changes | length if drift else 'cast(null as integer)', 'columns', limits, evaluate) %}
    {% do check.aggregates.update({'rows_scanned': 'cast(null as integer)'}) %}
    {% do check.update({
        'own_scan': '(select 1 as one) dq_nothing',
        'guards': {'failed': {'when': '1 = 1'}} if check.limits and (drift.removed or drift.retyped) and not flags.EMPTY else {},
    }) %}
    {% if drift %}
        {% do check.update({'details': drift}) %}
    {% else %}
        {% do check.update({'unjudged': baseline.why_not or 'no schema was accepted before; the first that is recorded becomes the baseline'}) %}
    {% endif %}
    {% if changes %}
        {% do check.update({'findings': changes | join('\nunion all ')}) %}
    {% elif columns and not drift and modules.re.search('^-?[1-9][0-9.-]*\\n|\\S@\\S+[.]\\w', columns | join('\n')) %}
        {% do check.update({'unjudged': 'its columns seem to be named after a row, as when a file has lost its header; if they are right, run `dq history accept`'}) %}
    {% elif columns and not drift %}
        {% do check.update({'baseline': {'series': baseline.series, 'kind': 'accepted', 'value': none, 'columns': tojson(columns)}}) %}
    {% endif %}
    {% do return(check) %}
{% endmacro %}


{# {name: type}, with lengths and precisions. #}
{% macro declared_columns(scope, relation) %}
    {% do return(adapter.dispatch('look_up_columns', 'dq')(dict(scope, as_declared=true), relation)) %}
{% endmacro %}


{# {removed, retyped, added}, each a list of {column, was, now}. The order of columns does not count. #}
{% macro schema_drift(accepted, live) %}
    {% set drift = {'removed': [], 'retyped': [], 'added': []} %}
    {#- If no column is left, a file may have lost its header, and the new names would be a row's values. -#}
    {% set has_known_name = live | select('in', accepted) | list | length > 0 %}
    {% for name in dict(accepted, **live) if accepted.get(name) != live.get(name) %}
        {% set kind = 'removed' if name not in live else 'added' if name not in accepted else 'retyped' %}
        {% do drift[kind].append({
            'column': name if kind != 'added' or has_known_name else 'column ' ~ (drift.added | length + 1),
            'was': dq.without_labels(accepted.get(name)),
            'now': dq.without_labels(live.get(name)),
        }) %}
    {% endfor %}
    {% do return(drift) %}
{% endmacro %}
