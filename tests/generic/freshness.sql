{#
    Measures the hours since the column's newest date or timestamp.

    Bad row: none. `warning` and `failure` are numbers of hours. With neither, the result is `not_evaluated`.

    - timezone: the time zone of values that have none of their own, and of the business days
    - business_days: the days whose hours count: `true` for Monday to Friday, or names such as
      `[mon, wed, fri]` or `sun-thu`
    - exclude_dates: holidays, whose hours do not count: dates such as `2030-04-19`, or `12-25` for every year

    The connection's time zone never matters. A date counts as the end of its day. Values more than a day in the
    future are ignored, so that `9999-12-31` cannot hide a stale table. If every value is that far ahead, the
    check exceeds its thresholds.

    With `business_days: true`, a row from Friday at 18:00 is 6 business hours old all weekend, and 15 on Monday
    at 09:00. The thresholds and the metric are then business hours, but `dq rows` and stored failures show the
    hours that have elapsed.
#}
{% test freshness(model, column_name=none, timezone='UTC', business_days=none, exclude_dates=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('freshness', dimension='timeliness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_freshness(model, column_name, timezone, business_days, exclude_dates, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
