{#
    Compares a metric of a table or a column with earlier runs, allowing for a trend and a weekly rhythm.

    Bad row: none. `warning` and `failure` are z-scores. They default to 3 and 4, and to more while the history
    is short.

    - metric: `row_count`, or for a column `average`, `distinct_count`, `unique_count` (values that occur once)
      or `missing_count`; a column's metric has the dimension consistency

    The check needs [the history in the warehouse](warehouse.md), and is `not_evaluated` until that has three
    runs. [Monitors](monitors.md) gives the method and its error rates.
#}
{% test historical_stability(model, column_name=none, metric='row_count', warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('historical_stability', dimension='completeness' if metric | string | trim | lower == 'row_count' else 'consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_historical_stability(model, column_name, metric, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
