{#
    Finds missing values.

    Bad row: null, or text that is empty or all white space. All rows are judged.

    - empty_is_missing: whether empty and blank text is missing

    With no threshold it fails above 5%. The var `dq_completeness_failure` changes that default.
#}
{% test completeness(model, column_name=none, empty_is_missing=true, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('completeness', dimension='completeness', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.check_completeness(model, column_name, empty_is_missing, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
