{#
    Measures the hours since the newest date or timestamp.

    Bad row: none. `warning` and `failure` are hours; with neither it is `not_evaluated`.

    - timezone: the zone of values that have none of their own

    The connection's zone never matters. A date lasts until its day ends. Values more than a day ahead do not
    count, so that `9999-12-31` cannot hide a stale table. If there are no others, the check is over its thresholds.
#}
{% test freshness(model, column_name=none, timezone='UTC', warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('freshness', dimension='timeliness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_freshness(model, column_name, timezone, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
