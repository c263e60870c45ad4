{#
    Checks that text follows one style of capitalization.

    Bad row: a value in another style. Accented letters count as letters, and digits and punctuation fit any
    style.

    - style: `lower`, `upper`, `title` or `sentence`

    In a `title`, each word starts with a capital and no capital follows a letter: `O'Brien`, `Don't` and
    `3rd Street` fit, but `McDonald` does not. A `sentence` starts with a capital, and has another only after
    `.`, `!` or `?`.
#}
{% test capitalization(model, column_name=none, style=none, warning=none, failure=none, evaluate=true, group_by=none) %}
    {{- dq.configure_test('capitalization', dimension='consistency', unknown=kwargs) -}}
    {%- if execute -%}
        {{ dq.render_test(dq.by_group(dq.check_capitalization(model, column_name, style, warning, failure, evaluate), model, group_by)) }}
    {%- endif -%}
{% endtest %}
