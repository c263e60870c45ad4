"""The SQL of models whose only parent in dbt's DAG is the seed `states`."""

STATES = "{{ ref('states') }}"

# All the rows of these come from the seed.
STATIC = {
    "plain": f"select * from {STATES}",
    "configured": f"{{{{ config(meta={{'a': 1}}) }}}}\n{{# from raw.live #}}\nSELECT * FROM {STATES} AS s",
    "ctes": f"with a as (select * from {STATES}), b as (select code from a) "
    "select * from a join b using (code)",
    "commas": f"select a.code, b.code from {STATES} a, (select * from {STATES}) b order by 1, 2",
    "comments": f"-- it's from raw.live\nselect 'from raw.live' as \"from\" /* join x\n */ from {STATES}",
    "jinja_columns": "{% set names = ['a', 'b'] %} select {% for name in names %} coalesce({{ name }}, 0), "
    f"{{% endfor %}} 1 from {STATES} where code = {{{{ 1 + 1 }}}}",
    "unions": f"select code from {STATES} union all (select code from {STATES})",
}
# These may get other rows, or rows that change with the time.
UNPROVEN = {
    "joined": f"select * from {STATES} s left join raw.live l on s.code = l.code",
    "comma_joined": f"select * from {STATES} s join {STATES} t on (s.a = t.a), raw.live",
    "after_subquery": f"select * from (select * from {STATES}) s, live",
    "in_brackets": f"select * from (raw.live cross join {STATES})",
    "subquery": f"select (select max(at) from raw.live) from {STATES}",
    "named_like_its_cte": f"with live as (select * from live) select * from live, {STATES}",
    "file": f"with a as (select * from {STATES}) select * from 'live.csv' a",
    "function": f"select * from {STATES}, read_csv('live.csv')",
    "table_command": f"select * from {STATES} union table raw.live",
    "variable": f"select * from {STATES} join {{{{ var('live', 'x') }}}} using (code)",
    "branches": f"select * from {{% if true %}} {STATES} {{% else %}} raw.live {{% endif %}}",
    "jinja_rows": f"select * from {STATES} where true {{{{ var('more', '') }}}}",
    "jinja_cte": f"with a as ({{{{ var('query', '') }}}}) select * from a, {STATES}",
    "only_a_comment": f"-- depends_on: {STATES}\nselect * from raw.live",
    "no_table": f"-- depends_on: {STATES}\nselect {{{{ var('query', '') }}}}",
    "clock": f"select * from {STATES} where since < CURRENT_DATE",
    "clock_function": f"select now() as at from {STATES}",
    "hook": f"{{{{ config(post_hook='select 1') }}}} select * from {STATES}",
    "unbalanced": f"select * from {STATES})",
}
