{#
    Checks that text fits a mask, such as `AA-9999`.

    Bad row: a value that fits none of the masks. A mask must cover the whole value.

    - pattern: a mask, or a list of masks

    In a mask, `A` is an upper-case letter, `a` a lower-case letter and `9` a digit from 0 to 9. Every other
    character stands for itself. Accented letters count as letters.
#}
{% test format(model, column_name=none, pattern=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('format', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_format(model, column_name, pattern, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
