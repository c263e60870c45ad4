{#
    Measures the hours since the column's newest date or timestamp.

    Bad row: none. `warning` and `failure` are numbers of hours. With neither, the result is `not_evaluated`.

    - timezone: the time zone of values that have none of their own

    The connection's time zone never matters. A date counts as the end of its day. Values more than a day in the
    future are ignored, so that `9999-12-31` cannot hide a stale table. If every value is that far ahead, the
    check exceeds its thresholds.
#}
{% test freshness(model, column_name=none, timezone='UTC', warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('freshness', dimension='timeliness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_freshness(model, column_name, timezone, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
