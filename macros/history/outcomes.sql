{#
    Macros that turn dbt's results into outcomes, by the same rules as outcomes.py and row_counts.py in
    py/dq/dbt/artifacts.

    An outcome is {result, reason, rows_scanned, failed_rows, metric, unit, extra, baseline}. Only `result` is always
    there. `extra` is stored as JSON, and trail.sql reads some of its flags.
#}

{#
    Return the outcome of a data test. For one of dq's checks, it comes from the measurement that kernel/dbt_test.sql
    puts in a comment of the compiled SQL.
#}
{% macro test_outcome(result) %}
    {% set status = result.status | string | lower %}
    {% set verdict = {'pass': 'passed', 'warn': 'warning', 'fail': 'failed'}.get(status) %}
    {% if not verdict %}
        {% do return(dq.undecided_outcome(status, result)) %}
    {% endif %}
    {% set node = result.node %}
    {% set failures = result.failures %}
    {#- Early builds of dbt 2 report a test that could not run as a warning with no failures. -#}
    {% if verdict == 'warning' and failures == 0 and dq.match_whole('(!=0|<>0|>[0-9]+|>=[1-9][0-9]*)?', (node.config.warn_if or '').replace(' ', '')) %}
        {% do return({'result': 'error', 'reason': 'it could not run, and dbt gave no message'}) %}
    {% endif %}
    {#- Under --warn-error, warn_if can fail a test too, and dbt's message then quotes it. -#}
    {% set failed_by_error_if = verdict == 'failed' and 'configured to fail if ' ~ node.config.warn_if not in result.message | string %}
    {% set condition = node.config.error_if if failed_by_error_if else node.config.warn_if %}
    {% set is_default_condition = not condition or 'dq__status' in condition or condition.replace(' ', '') in ('!=0', '>0', '<>0') %}
    {% set extra = {} if is_default_condition else {'condition': condition} %}

    {#- Where the SQL is differs between versions of dbt. For those that do not give it, render_test leaves a copy. -#}
    {% set compiled_sql = node.compiled_code or result.compiled_code or graph.get('dq sql ' ~ node.unique_id) or '' %}
    {% set measurement_json = compiled_sql.partition('/* dq:')[2].partition('*/')[0] %}
    {% set unfiltered_flag = {} if node.config.where else {'unfiltered': true} %}
    {% if not measurement_json %}
        {#- For a test that shared a scan, the SQL ends with a comment that has the row counts. -#}
        {% set counts = modules.re.search(
            '\\n/\\* dq run counted ([0-9]{1,18}) rows(?:, ([0-9]{1,18}) bad)?(, filtered)? \\*/'
            ~ '\\n/\\* dq run found (?:no )?rows to judge \\*/$(?!\\n)',
            compiled_sql[[compiled_sql | length - 200, 0] | max:]
        ) %}
        {% set rows_judged = counts.group(1) | int if counts else none %}
        {% set bad_rows = counts.group(2) | int if counts and counts.group(2) else none %}
        {% if verdict == 'passed' and rows_judged == 0 %}
            {#- On no rows, a mean, a sum or a share has no value. A count is 0, which a test can judge. -#}
            {% set other_aggregate_or_division =
                '(?i)\\b(sum|avg|min|max|median|(stddev|var_|variance|percentile|quantile)\\w*)\\s*\\(|(?<!\\*)/(?!\\*)' %}
            {% set judges_a_count = bad_rows is none and modules.re.search('(?i)\\bcount\\s*\\(', compiled_sql)
                and not modules.re.search(other_aggregate_or_division, compiled_sql) %}
            {% if not judges_a_count %}
                {% do return({
                    'result': 'no_data', 'reason': 'there were no rows to judge', 'rows_scanned': 0,
                    'extra': {} if counts.group(3) else unfiltered_flag,
                }) %}
            {% endif %}
        {% endif %}
        {% if verdict == 'passed' %}
            {#- dbt records 0 failures for every pass, which need not be the count under a custom condition. -#}
            {% set failures = 0 if is_default_condition else none %}
            {% if rows_judged %}
                {% do extra.update({'had_rows': true}) %}
            {% endif %}
        {% elif failures and failures == node.config.limit %}
            {% do extra.update({'capped': true}) %}
        {% endif %}
        {% do return({
            'result': verdict, 'rows_scanned': rows_judged, 'failed_rows': bad_rows,
            'metric': failures, 'unit': 'failures', 'extra': extra,
        }) %}
    {% endif %}
    {% set measurement = fromjson(measurement_json) %}
    {% if measurement is not mapping or measurement.get('format') != 1 or 'limits' not in measurement %}
        {% do return(
            {'result': verdict, 'metric': failures, 'unit': 'failures'} if verdict != 'passed' else
            {'result': 'not_evaluated', 'reason': "its measurement cannot be read; use the same version of dq's command and dbt package"}
        ) %}
    {% endif %}

    {% if verdict == 'passed' %}
        {% set verdict = measurement.get('on_pass') or verdict %}
    {% elif measurement.get('rows_scanned') is none and failures == 0 %}
        {#- A check that was not measured first, as on an ephemeral model, warns with 0 failures on an empty table. -#}
        {% set verdict = 'no_data' %}
    {% elif measurement.get('rows_scanned') is none and measurement.counts_rows %}
        {% do measurement.update({'failed_rows': failures, 'metric': failures if measurement.unit == 'rows' and 'details' not in measurement else none}) %}
    {% endif %}
    {#- The flag makes an emptied table an issue (see trail.sql). A check that judges nothing does not get it. -#}
    {% if verdict == 'no_data' and (measurement.limits or extra or measurement.unit == 'z') %}
        {% do extra.update(unfiltered_flag) %}
    {% endif %}
    {% do extra.update({'limits': measurement.limits}) %}
    {% if 'details' in measurement %}
        {% do extra.update({'details': measurement.details}) %}
    {% endif %}
    {% if verdict == 'no_data' %}
        {% set reason = 'there were no rows to judge' %}
    {% else %}
        {% set reason = measurement.get('reason') if verdict == 'not_evaluated' else none %}
    {% endif %}
    {% do return(dict(measurement, result=verdict, reason=reason, extra=extra)) %}
{% endmacro %}


{# Return the outcome of a test or a freshness check that was skipped, raised an error or has an unknown status. #}
{% macro undecided_outcome(status, result) %}
    {% if status in ('skipped', 'no-op', 'reused') %}
        {% do return({'result': 'not_evaluated', 'reason': 'skipped by dbt'}) %}
    {% elif status not in ('error', 'runtime error') %}
        {% do return({'result': 'not_evaluated', 'reason': "dbt gave the unknown status '" ~ status ~ "'", 'extra': {'inconclusive': true}}) %}
    {% endif %}
    {% set vocabulary = graph.get('dq vocabulary') or dq.load_vocabulary() %}
    {% set lines = [] %}
    {% for line in ((result.message or '') | string)[:5000].splitlines() %}
        {% do lines.append(modules.re.sub(vocabulary.wrapping, '', line).strip()) %}
    {% endfor %}
    {% set reason = lines | select | join(' ') | truncate(1000, true, '...', 0) or 'it could not run, and dbt gave no message' %}
    {#-
        A database's message can quote the data, and more people can read the history than the tested table. So only
        dq's own messages are stored whole. Of any other, store the kind of error and a name that the project's code
        already contains. See py/dq/model/messages.py.
    -#}
    {% if modules.re.match(vocabulary.own_message, reason) %}
        {% do return({'result': 'error', 'reason': reason}) %}
    {% endif %}
    {% set message = modules.re.split(vocabulary.suggestions, reason)[0] %}
    {% set error_kinds, safe_names = [], [] %}
    {% for kind, pattern in vocabulary.kinds if modules.re.search(pattern, message | lower) %}
        {% do error_kinds.append(kind) %}
    {% endfor %}
    {% set kind = error_kinds[0] if error_kinds else vocabulary.unknown_kind %}
    {% set test = graph.nodes.get(result.node.unique_id) %}
    {% if test and kind in vocabulary.naming_kinds %}
        {% set arguments = (test.get('test_metadata') or {}).get('kwargs', {}).values() | list %}
        {% set relation_names = dq.parents_of(test) | map(attribute='relation_name') | list %}
        {% set project_text = (arguments + vocabulary.own_names | list + [test.config.where, test.raw_code] + relation_names) | join(' ') | lower %}
        {% for quoted_name, bare_name in modules.re.findall(vocabulary.name, message) %}
            {% set name = (quoted_name or bare_name).split('.')[-1] | lower %}
            {% if name and modules.re.search('(?<!\\w)' ~ modules.re.escape(name) ~ '(?!\\w)', project_text) %}
                {% do safe_names.append(name) %}
            {% endif %}
        {% endfor %}
    {% endif %}
    {% do return({'result': 'error', 'reason': kind ~ (': ' ~ safe_names[0] if safe_names else '') ~ vocabulary.withheld}) %}
{% endmacro %}


{# Return the outcome of a source's result from `dbt source freshness`. #}
{% macro freshness_outcome(result) %}
    {% set status = result.status | string | lower %}
    {% set verdict = {'pass': 'passed', 'warn': 'warning', 'error': 'failed'}.get(status) %}
    {#- The age has two names, as in dbt's own results and as in sources.json. -#}
    {% set age = result.age | default(result.max_loaded_at_time_ago_in_s) %}
    {% if not verdict or age is not defined %}
        {% do return(dq.undecided_outcome(status, result)) %}
    {% endif %}
    {#- A load time may be up to a day ahead, to allow for time zones. -#}
    {% if verdict == 'passed' and age < -86400 %}
        {% do return({'result': 'not_evaluated', 'reason': 'its newest load time is in the future, so its age is unknown', 'extra': {'inconclusive': true}}) %}
    {% endif %}
    {#- dbt gives an empty table a load time in the year 1 or at the start of 1970, which is no age to record. -#}
    {% do return({
        'result': verdict,
        'metric': none if (result.max_loaded_at | string).startswith(('0001-', '1970-01-01T00:00:00Z')) else [0.0, age / 3600] | max,
        'unit': 'hours',
        'extra': {'limits': dq.freshness_limits(graph.sources[result.node.unique_id])},
    }) %}
{% endmacro %}


{# Return a source's error_after and warn_after as limits in hours. #}
{% macro freshness_limits(source_node) %}
    {% set limits = [] %}
    {% for result, key in (('failed', 'error_after'), ('warning', 'warn_after')) %}
        {% set threshold = (source_node.get('freshness') or {}).get(key) or {} %}
        {% if threshold.get('count') is not none and threshold.get('period') %}
            {% set hours = threshold['count'] * {'minute': 1 / 60, 'hour': 1, 'day': 24}[threshold.period | string] %}
            {% do limits.append({'result': result, 'side': 'above', 'value': hours | string, 'unit': 'hours'}) %}
        {% endif %}
    {% endfor %}
    {% do return(limits) %}
{% endmacro %}
