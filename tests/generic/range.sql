{#
    Checks that numbers, dates or timestamps are within inclusive bounds.

    Bad row: a value outside the bounds, or NaN.

    - min: the lowest value allowed
    - max: the highest value allowed; give `min`, `max` or both

    Write dates with the year first, or as `today` or `now`. They are in UTC unless they have an offset. A date
    as `max` includes its whole day.
#}
{% test range(model, column_name=none, min=none, max=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('range', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_range(model, column_name, min, max, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
