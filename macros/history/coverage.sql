{#
    Macros that work out which assets are one table, and which dimensions do not apply to it. They follow the same
    rules as shared_tables.py and static_tables.py in py/dq/dbt/artifacts, and py/dq/scoring/coverage.py.

    The result is the text in dq_asset_log.not_applicable, since a log's columns never change. Its words are:

    table:KEY, alias:KEY   First, if the table is several assets. They share a KEY of 16 characters. Coverage is counted
                           under the one with `table`, so no dimension applies to the others.
    DIMENSION              meta.dq_not_applicable lists it.
    timeliness:seed        The table is a seed.
    timeliness:from-seeds  All its rows come from seeds.
#}

{#
    Return that text by the asset's id. `nodes` has every enabled model, seed, snapshot and source by its id, and
    `assets` and `checks` are those of the catalog.
#}
{% macro describe_coverage(nodes, assets, checks, vocabulary) %}
    {% set shared_tables = dq.find_shared_tables(nodes) %}
    {% set listed = {'dq_not_applicable': {}, 'dq_applicable': {}} %}
    {% for node_id in assets %}
        {% set meta = dq.meta_of(nodes[node_id]) %}
        {% for key, dimensions_by_table in listed.items() if meta.get(key) %}
            {% set table_id = shared_tables.get(node_id, [node_id])[0] %}
            {% for word in modules.re.findall('[a-z]+', meta[key] | string | lower) if word in vocabulary.dimensions %}
                {% do dimensions_by_table.update({table_id: dimensions_by_table.get(table_id, []) + [vocabulary.dimensions[word]]}) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set static_ids = dq.find_static_tables(nodes, shared_tables, listed.dq_applicable, vocabulary) %}
    {% set with_timeliness_check = {} %}
    {% for row in (checks.values() if static_ids else []) if row[7] == 'timeliness' and row[5] %}
        {% do with_timeliness_check.update({shared_tables.get(row[5], [row[5]])[0]: true}) %}
    {% endfor %}

    {% set texts = {} %}
    {% for node_id in assets %}
        {% set table_ids = shared_tables.get(node_id, [node_id]) %}
        {% set table_id = table_ids[0] %}
        {% set words = listed.dq_not_applicable.get(table_id, []) | reject('in', listed.dq_applicable.get(table_id, [])) | list %}
        {% if node_id in static_ids and 'timeliness' not in words and table_id not in with_timeliness_check %}
            {% do words.append('timeliness:seed' if table_id.startswith('seed.') else 'timeliness:from-seeds') %}
        {% endif %}
        {% set asset_ids = table_ids | select('in', assets) | list %}
        {% if asset_ids[0] != node_id %}
            {% set words = ['alias:' ~ local_md5(table_id)[:16]] + vocabulary.dimensions.values() | unique | sort %}
        {% elif asset_ids | length > 1 %}
            {% set words = ['table:' ~ local_md5(table_id)[:16]] + words %}
        {% endif %}
        {% do texts.update({node_id: words | join(' ')}) %}
    {% endfor %}
    {% do return(texts) %}
{% endmacro %}


{# Return, for each node that is the same table as another, the ids of all that table's nodes. Its builder is first. #}
{% macro find_shared_tables(nodes) %}
    {% set ids_by_spelling, ids_by_table, shared_tables = {}, {}, {} %}
    {% for node_id, node in nodes.items() if node.get('relation_name') %}
        {% set spelling = node.relation_name | lower | replace('"', '') | replace('`', '') %}
        {% do ids_by_spelling.update({spelling: ids_by_spelling.get(spelling, []) + [node_id]}) %}
    {% endfor %}
    {% set name_case = dq.load_dialect().name_case %}
    {% for node_ids in ids_by_spelling.values() if node_ids | length > 1 and node_ids | length <= 20 %}
        {#- "source" sorts after "model", "seed" and "snapshot". -#}
        {% for node_id in node_ids | sort(case_sensitive=true) %}
            {% set relation_name = nodes[node_id].relation_name %}
            {% set names = modules.re.findall('"[^"]+"|`[^`]+`|[\\w$]+', relation_name) %}
            {% set stored_names = [] %}
            {% for name in (names if names | join('.') == relation_name else []) %}
                {% set is_quoted = name[0] in '"`' %}
                {% set bare_name = name[1:-1] if is_quoted else name %}
                {% if name_case == 'ignored' or (name_case != 'kept' and not is_quoted) %}
                    {% set bare_name = bare_name | upper if name_case == 'upper' else bare_name | lower %}
                {% endif %}
                {% do stored_names.append(bare_name) %}
            {% endfor %}
            {% set table = stored_names | join('\n') or relation_name %}
            {% do ids_by_table.update({table: ids_by_table.get(table, []) + [node_id]}) %}
        {% endfor %}
    {% endfor %}
    {% for node_ids in ids_by_table.values() if node_ids | length > 1 %}
        {% for node_id in node_ids %}
            {% do shared_tables.update({node_id: node_ids}) %}
        {% endfor %}
    {% endfor %}
    {% do return(shared_tables) %}
{% endmacro %}


{# Return a dictionary whose keys are the ids of the seeds, and of the nodes whose rows surely come from seeds alone. #}
{% macro find_static_tables(nodes, shared_tables, applicable_by_table, vocabulary) %}
    {% set candidate_ids, children, unproven_parent_counts, static_ids = [], {}, {}, {} %}
    {% for node_id, node in nodes.items() %}
        {% if node.resource_type == 'seed' %}
            {% do candidate_ids.append(node_id) %}
        {% elif node.resource_type == 'model' and node.config.materialized in ('view', 'table', 'ephemeral') %}
            {% set parent_ids = node.depends_on.nodes | unique(case_sensitive=true) | list %}
            {% do unproven_parent_counts.update({node_id: parent_ids | length}) %}
            {% for parent_id in parent_ids %}
                {% do children.update({parent_id: children.get(parent_id, []) + [node_id]}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {#- Jinja has no `while`, and no node is a candidate twice. -#}
    {% for index in range(nodes | length) %}
        {% if index < candidate_ids | length %}
            {% set node = nodes[candidate_ids[index]] %}
            {% set table_ids = shared_tables.get(node.unique_id, [node.unique_id]) %}
            {% set table = namespace(is_live='timeliness' in applicable_by_table.get(table_ids[0], [])) %}
            {% for table_id in table_ids if nodes[table_id].get('loaded_at_field') or nodes[table_id].get('loaded_at_query') %}
                {% set table.is_live = true %}
            {% endfor %}
            {% if not table.is_live and node.unique_id not in static_ids
                and (node.resource_type == 'seed' or dq.reads_only_its_parents(node.get('raw_code') or '', vocabulary)) %}
                {% for table_id in table_ids %}
                    {% do static_ids.update({table_id: true}) %}
                    {% for child_id in children.get(table_id, []) %}
                        {% do unproven_parent_counts.update({child_id: unproven_parent_counts[child_id] - 1}) %}
                        {% if unproven_parent_counts[child_id] == 0 %}
                            {% do candidate_ids.append(child_id) %}
                        {% endif %}
                    {% endfor %}
                {% endfor %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {% do return(static_ids) %}
{% endmacro %}


{# Return whether a model's SQL takes rows only from its refs and sources, and reads no clock. #}
{% macro reads_only_its_parents(raw_code, vocabulary) %}
    {% set re = modules.re %}
    {% if re.search(vocabulary.not_static, raw_code | lower) %}
        {% do return(false) %}
    {% endif %}
    {% set code = re.sub(vocabulary.jinja_without_sql, ' ', raw_code | lower) %}
    {% set code = re.sub(vocabulary.other_jinja, ' dq_jinja ', re.sub(vocabulary.jinja_ref, ' dq_ref ', code)) %}
    {% set known_tables, brackets, scan = ['dq_ref'], [], namespace(clause='other') %}
    {% set tokens = ['', ''] %}
    {% for token in re.findall(vocabulary.sql_token, code) if token[:2] not in ('--', '/*') %}
        {% do tokens.append(token) %}
    {% endfor %}
    {% for token in tokens %}
        {% set clause = scan.clause %}
        {% if token == '(' %}
            {% set cte_name = tokens[loop.index0 - 2] if tokens[loop.index0 - 1] == 'as' else 'dq_ref' %}
            {% do brackets.append(['from' if clause == 'table' else clause, cte_name]) %}
            {% set scan.clause = 'other' if clause == 'from' else clause %}
        {% elif token == ')' %}
            {% if not brackets %}
                {% do return(false) %}
            {% endif %}
            {% set bracket = brackets.pop() %}
            {% set scan.clause = bracket[0] %}
            {% do known_tables.append(bracket[1]) %}
        {% elif token == 'select' %}
            {% set scan.clause = 'select' %}
        {% elif token in ('with', 'union', 'except', 'intersect') %}
            {% set scan.clause = 'other' %}
        {% elif clause == 'table' %}
            {% if token not in known_tables %}
                {% do return(false) %}
            {% endif %}
            {% set scan.clause = 'from' %}
        {% elif token in ('from', 'join') or (token == ',' and clause == 'from') %}
            {% set scan.clause = 'table' %}
        {% elif clause == 'from' and token in vocabulary.words_after_from_clause %}
            {% set scan.clause = 'other' %}
        {% elif token == 'table' or (token == 'dq_jinja' and clause != 'select' and tokens[loop.index0 - 1] != '=') %}
            {% do return(false) %}
        {% endif %}
    {% endfor %}
    {% do return('dq_ref' in tokens) %}
{% endmacro %}
