{#
    dbt's results as {result, reason, rows_scanned, failed_rows, metric, unit, extra, baseline}, of which only the
    first is always there. These are the rules of py/dq/dbt/artifacts/outcomes.py.
#}

{% macro test_outcome(result) %}
    {% set status = result.status | string | lower %}
    {% set verdict = {'pass': 'passed', 'warn': 'warning', 'fail': 'failed'}.get(status) %}
    {% if not verdict %}
        {% do return(dq.undecided_outcome(status, result)) %}
    {% endif %}
    {% set node, failures = result.node, result.failures %}
    {% set by_error_if = verdict == 'failed' and 'configured to fail if ' ~ node.config.warn_if not in result.message | string %}
    {% set condition = node.config.error_if if by_error_if else node.config.warn_if %}
    {% set extra = {} if not condition or 'dq__status' in condition or condition.replace(' ', '') in ('!=0', '>0', '<>0') else {'condition': condition} %}

    {% set sql = node.compiled_code or '' %}
    {% set comment = sql.partition('/* dq:')[2].partition('*/')[0] %}
    {% set unfiltered = {} if node.config.where else {'unfiltered': true} %}
    {% if not comment %}
        {% if verdict == 'passed' and sql.endswith('/* dq run found no rows to judge */') %}
            {% do return({'result': 'no_data', 'reason': 'there were no rows to judge', 'rows_scanned': 0, 'extra': unfiltered}) %}
        {% endif %}
        {% do extra.update({'had_rows': true} if verdict == 'passed' and sql.endswith('/* dq run found rows to judge */') else {}) %}
        {% set failures = failures if verdict != 'passed' else none if extra else 0 %}
        {% do extra.update({'capped': true} if failures and failures == node.config.limit else {}) %}
        {% do return({'result': verdict, 'metric': failures, 'unit': 'failures', 'extra': extra}) %}
    {% endif %}
    {% set found = fromjson(comment) %}
    {% if found is not mapping or found.get('format') != 1 or 'limits' not in found %}
        {% do return(
            {'result': verdict, 'metric': failures, 'unit': 'failures'} if verdict != 'passed' else
            {'result': 'not_evaluated', 'reason': "its measurement cannot be read; use the same version of dq's command and dbt package"}
        ) %}
    {% endif %}

    {% if verdict == 'passed' %}
        {% set verdict = found.get('on_pass') or verdict %}
    {% elif found.get('rows_scanned') is none and failures == 0 %}
        {% set verdict = 'no_data' %}
    {% elif found.get('rows_scanned') is none and found.counts_rows %}
        {% do found.update({'failed_rows': failures, 'metric': failures if found.unit == 'rows' else none}) %}
    {% endif %}
    {% do extra.update(unfiltered if verdict == 'no_data' and (found.limits or extra or found.unit == 'z') else {}) %}
    {% do extra.update({'limits': found.limits, 'details': found.details} if 'details' in found else {'limits': found.limits}) %}
    {% set reason = 'there were no rows to judge' if verdict == 'no_data' else found.get('reason') if verdict == 'not_evaluated' else none %}
    {% do return(dict(found, result=verdict, reason=reason, extra=extra)) %}
{% endmacro %}


{% macro undecided_outcome(status, result) %}
    {% if status in ('skipped', 'no-op', 'reused') %}
        {% do return({'result': 'not_evaluated', 'reason': 'skipped by dbt'}) %}
    {% elif status not in ('error', 'runtime error') %}
        {% do return({'result': 'not_evaluated', 'reason': "dbt gave the unknown status '" ~ status ~ "'", 'extra': {'inconclusive': true}}) %}
    {% endif %}
    {% set vocabulary = graph.get('dq vocabulary') or dq.load_vocabulary() %}
    {% set lines = [] %}
    {% for line in ((result.message or '') | string)[:5000].splitlines() if line.strip() and not modules.re.match(vocabulary.wrapping, line) %}
        {% do lines.append(line.strip()) %}
    {% endfor %}
    {% set reason = lines | join(' ') | truncate(1000, true, '...', 0) or 'it could not run, and dbt gave no message' %}
    {#- A database's message can quote the data, and more people read this table than that one. See py/dq/model/messages.py. -#}
    {% if modules.re.match(vocabulary.own_message, reason) %}
        {% do return({'result': 'error', 'reason': reason}) %}
    {% endif %}
    {% set message = modules.re.split(vocabulary.suggestions, reason)[0] %}
    {% set kinds, names = [], [] %}
    {% for kind, pattern in vocabulary.kinds if modules.re.search(pattern, message | lower) %}
        {% do kinds.append(kind) %}
    {% endfor %}
    {% set kind = kinds[0] if kinds else vocabulary.unknown_kind %}
    {% set test = graph.nodes.get(result.node.unique_id) %}
    {% if test and kind in vocabulary.naming_kinds %}
        {% set arguments = (test.get('test_metadata') or {}).get('kwargs', {}).values() | list %}
        {% set project_text = (arguments + vocabulary.own_names | list + [test.config.where, test.raw_code] + dq.parents_of(test) | map(attribute='relation_name') | list) | join(' ') | lower %}
        {% for quoted, bare in modules.re.findall(vocabulary.name, message) %}
            {% set name = (quoted or bare).split('.')[-1] | lower %}
            {% do names.extend([': ' ~ name] if name and modules.re.search('(?<!\\w)' ~ modules.re.escape(name) ~ '(?!\\w)', project_text) else []) %}
        {% endfor %}
    {% endif %}
    {% do return({'result': 'error', 'reason': kind ~ names[:1] | join ~ vocabulary.withheld}) %}
{% endmacro %}


{% macro freshness_outcome(result) %}
    {% set status = result.status | string | lower %}
    {% set verdict = {'pass': 'passed', 'warn': 'warning', 'error': 'failed'}.get(status) %}
    {% if not verdict or result.age is not defined %}
        {% do return(dq.undecided_outcome(status, result)) %}
    {% endif %}
    {% if verdict == 'passed' and result.age < -86400 %}
        {% do return({'result': 'not_evaluated', 'reason': 'its newest load time is in the future, so its age is unknown', 'extra': {'inconclusive': true}}) %}
    {% endif %}
    {#- dbt dates an empty table to the year 1. -#}
    {% do return({
        'result': verdict,
        'metric': [0.0, result.age / 3600] | max if result.max_loaded_at.year > 1 else none,
        'unit': 'hours',
        'extra': {'limits': dq.freshness_limits(graph.sources[result.node.unique_id])},
    }) %}
{% endmacro %}


{% macro freshness_limits(source) %}
    {% set limits = [] %}
    {% for result, key in (('failed', 'error_after'), ('warning', 'warn_after')) %}
        {% set after = (source.get('freshness') or {}).get(key) or {} %}
        {% if after.get('count') is not none and after.get('period') %}
            {% set hours = after['count'] * {'minute': 1 / 60, 'hour': 1, 'day': 24}[after.period | string] %}
            {% do limits.append({'result': result, 'side': 'above', 'value': hours | string, 'unit': 'hours'}) %}
        {% endif %}
    {% endfor %}
    {% do return(limits) %}
{% endmacro %}
