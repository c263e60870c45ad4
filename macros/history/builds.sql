{# Macros that record failed builds in the history, by the same rules as py/dq/dbt/artifacts/builds.py. #}

{#
    Return the rows to add to dq_result_log for the nodes that dbt built. Their check_key is the node's unique_id, and
    their unit is 'build'. A successful build gets a row only if it ends a recorded failure. `logs` maps the names of
    the history's tables to their relations.
#}
{% macro rows_for_builds(scope, logs, results) %}
    {% set success_statuses = ('success', 'pass', 'warn', 'no-op', 'reused') %}
    {% set statuses, failed_statuses = {}, [] %}
    {% for result in results %}
        {% set status = result.status | string | lower %}
        {% if status not in success_statuses and status != 'skipped' %}
            {% do failed_statuses.append(status) %}
        {% endif %}
        {% set resource_type, package = result.node.unique_id.split('.')[:2] %}
        {% if resource_type in ('model', 'seed', 'snapshot', 'unit_test') and package != 'dq' and not dq.is_ephemeral_node(result.node.unique_id) %}
            {% do statuses.update({result.node.unique_id: status}) %}
        {% endif %}
    {% endfor %}
    {% if not statuses %}
        {% do return([]) %}
    {% endif %}

    {% set rows = [] %}
    {% for node_id, status in statuses.items() if status not in success_statuses %}
        {% set is_unit_test = node_id.startswith('unit_test.') %}
        {% if status == 'skipped' %}
            {% set reason = 'was skipped because of a failure' if failed_statuses and not is_unit_test else none %}
        {% elif status in ('error', 'fail') %}
            {% set reason = 'failed' if is_unit_test else 'failed to build' %}
        {% else %}
            {% set reason = "ended with the status '" ~ status ~ "'" %}
        {% endif %}
        {% if reason %}
            {% do rows.append([invocation_id, node_id, '', 'failed', reason, none, none, none, 'build', none]) %}
        {% endif %}
    {% endfor %}
    {% set query = 'select node_id from (' ~ dq.broken_builds_sql(logs.dq_run_log, logs.dq_result_log) ~ ') dq_broken'
        ~ ' where environment = ' ~ dq.quote_text(scope, dq.environment_name()) %}
    {#- A model that has become ephemeral will never be built again, so its failure ends too. -#}
    {% for row in adapter.execute(query, fetch=true)[1].rows if statuses.get(row[0]) in success_statuses or dq.is_ephemeral_node(row[0]) %}
        {% do rows.append([invocation_id, row[0], '', 'passed', none, none, none, none, 'build', none]) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{% macro is_ephemeral_node(node_id) %}
    {% do return(node_id in graph.nodes and graph.nodes[node_id].config.get('materialized') == 'ephemeral') %}
{% endmacro %}


{# Return a query for the nodes whose last build failed in each environment, with the reason. #}
{% macro broken_builds_sql(run_log, result_log) -%}
    select environment, node_id, reason, run_micros
    from (
        select
            dq_runs.environment,
            dq_runs.run_micros,
            dq_results.check_key as node_id,
            dq_results.result,
            dq_results.reason,
            row_number() over (partition by dq_runs.environment, dq_results.check_key order by dq_runs.run_micros desc) as recency
        from {{ result_log }} dq_results
        join {{ run_log }} dq_runs on dq_runs.invocation_id = dq_results.invocation_id
        where dq_results.unit = 'build'
    ) dq_builds
    where recency = 1 and result = 'failed'
{%- endmacro %}
