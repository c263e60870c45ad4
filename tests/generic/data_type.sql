{#
    Checks that each value would fit a type. No value can cause a database error.

    Bad row: a value that is not of the type, or would lose something if it were cast to it.

    - type: `tinyint`, `smallint`, `integer`, `bigint`, `decimal`, `decimal(p,s)`, `string`, `string(n)`,
      `date`, `time` or `timestamp`

    Integers are signed, so a `tinyint` is -128 to 127. Surrounding spaces and leading zeros are allowed.
    Exponents and thousands separators are not, and the text `1.0` does not fit an integer. Dates and times must
    follow ISO 8601 (`2024-02-29`, `23:59`, `2024-02-29T23:59:59.5+01:00`) and exist in the calendar. A date
    also fits `timestamp`.

    `decimal` without sizes takes a number of any length, but not NaN or an infinity. Every value would fit
    `string` without a size, so that asks for a text column: in a column of numbers, dates or another type, each
    value is bad. It is `not_evaluated` where dq does not know the type, as on an ephemeral model. `numeric`
    means `decimal`, and `varchar` and `text` mean `string`.
#}
{% test data_type(model, column_name=none, type=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('data_type', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_data_type(model, column_name, type, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
