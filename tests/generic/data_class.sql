{#
    Checks that each value belongs to a class, such as email addresses or country codes.

    Bad row: a value that does not belong to the class.

    - class: the name of a built-in class or of one that you define; see [data classes](data-classes.md)
#}
{% test data_class(model, column_name=none, class=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('data_class', dimension='validity', unknown=kwargs) -}}
    {%- do dq.class_relation(class) -%}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_data_class(model, column_name, class, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
