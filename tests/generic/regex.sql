{#
    Checks that text matches a regular expression.

    Bad row: a value with no match anywhere in it. Anchor the pattern with `^` and `$` to match the whole value.

    - pattern: the regular expression, in single quotes

    See [patterns](engines.md#patterns) for the syntax that means the same on every engine.
#}
{% test regex(model, column_name=none, pattern=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('regex', dimension='validity', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_regex(model, column_name, pattern, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
