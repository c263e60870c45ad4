{#
    Asks whether each value is of a known kind.

    Bad row: a value that is not of the class.

    - class: a built-in class or one of your own: see [data classes](data-classes.md)
#}
{% test data_class(model, column_name=none, class=none, warning=none, failure=none, evaluate=true) %}
    {{- dq.configure_test('data_class', dimension='validity', unknown=kwargs) -}}
    {%- do dq.class_relation(class) -%}
    {%- if execute -%}
        {{ dq.render_test(dq.check_data_class(model, column_name, class, warning, failure, evaluate)) }}
    {%- endif -%}
{% endtest %}
