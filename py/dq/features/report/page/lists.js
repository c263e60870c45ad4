// Lists that can be searched, filtered and sorted. Their state is the address's query.

const byText = (one, other) => (one < other ? -1 : one > other ? 1 : 0);
const distinct = (items, of) => [...new Set(items.flatMap(of))].filter(Boolean).sort(byText);

/** `filters` are {name: [what an item has, the choices as values or [value, words]]}. `redraw` gets the items kept. */
function filterBar(page, state, items, filters, textOf, redraw) {
  const status = h("p.soft.small", { role: "status" });
  const controls = [h("input", { type: "search", name: "q", placeholder: "Name, owner or tag", autocomplete: "off" })];
  for (const [name, [has, given]] of Object.entries(filters)) {
    const choices = (given ?? distinct(items, has)).map((each) => (Array.isArray(each) ? each : [each, each]));
    // An address from another report may ask for what this one lacks. The list is then empty, and shows why.
    if (state[name] && !choices.some(([value]) => value === state[name])) choices.push([state[name], state[name]]);
    controls.push(h("select", { name }, [["", "All"], ...choices].map(([value, words]) => h("option", { value }, words))));
  }
  for (const control of controls) control.value = state[control.name] ?? "";

  function apply() {
    for (const control of controls) {
      state[control.name] = control.value;
      control.classList.toggle("is-set", control.value !== "");
    }
    const terms = state.q.toLowerCase().split(/\s+/).filter(Boolean);
    const active = Object.entries(filters).filter(([name]) => state[name]);
    const matches = (item) => terms.every((term) => (item.text ??= textOf(item).flat().join(" ").toLowerCase()).includes(term));
    const kept = items.filter((item) => active.every(([name, [has]]) => has(item).includes(state[name])) && matches(item));
    const isFiltered = terms.length + active.length > 0;
    fill(status, `${number(kept.length)} of ${number(items.length)} shown`, isFiltered && [" · ", h("a", { href: address(page) }, "Clear the filters")]);
    redraw(kept);
  }
  function update() {
    apply();
    history.replaceState(null, "", address(page, state));
  }
  const labels = controls.map((control) => h("label", control.name === "q" ? "Search" : sentence(control.name), control));
  apply();
  return { update, nodes: [h("form.filters", { role: "search", oninput: update, onsubmit: (event) => event.preventDefault() }, labels), status] };
}

const RESULT_ORDER = Object.keys(RESULTS);
const resultOrder = (check) => RESULT_ORDER.indexOf(check.result);
/** [heading, what it sorts by, the cell] */
const COLUMNS = {
  result: ["Result", resultOrder, (check) => pill(check.result)],
  check: ["Check", (check) => check.place || check.label, (check) => [checkTitle(check), h("p.soft.small", joined(check.finding, ageWords(check)))]],
  severity: ["Severity", (check) => SEVERITIES.indexOf(check.severity), severityTag],
  dimension: ["Dimension", (check) => check.dimension, (check) => check.dimension],
  owner: ["Owner", (check) => check.owners[0] ?? "\uffff", (check) => check.owners.join(", ") || h("span.soft", "no owner")],
  since: ["Since", (check) => check.since ?? "\uffff", (check) => (check.state === "ongoing" ? day(check.since) : check.state)],
};

/** Issues by what to fix first, then what has no verdict, then what passed. */
const worstFirst = (list) => [...list].sort((one, other) => (one.rank ?? 1e9) - (other.rank ?? 1e9) || resultOrder(one) - resultOrder(other));
const checkRow = (names) => (check) => h("tr", names.map((name) => h("td", COLUMNS[name][2](check))));

function checkList(page, title, lead, list, state) {
  const names = Object.keys(COLUMNS);
  const [body, foot] = [h("tbody"), h("div")];
  const headings = names.map((name) => h("th", { scope: "col" }, h("button", { type: "button", onclick: () => sortBy(name) }, COLUMNS[name][0])));

  function sortBy(name) {
    state.sort = state.sort === name ? `-${name}` : state.sort === `-${name}` ? "" : name;
    bar.update();
  }
  function redraw(kept) {
    const [name, sign] = state.sort?.startsWith("-") ? [state.sort.slice(1), -1] : [state.sort, 1];
    headings.forEach((heading, index) => {
      if (names[index] === name) heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      else heading.removeAttribute("aria-sort");
    });
    if (names.includes(name)) kept.sort((one, other) => sign * byText(COLUMNS[name][1](one), COLUMNS[name][1](other)));
    fill(foot, paged(body, kept, checkRow(names)), !kept.length && empty(list.length ? "Nothing matches." : "There are none."));
  }
  const results = Object.entries(RESULTS).map(([result, [, , words]]) => [result, words]);
  const filters = {
    result: [(check) => [check.result, RESULTS[check.result][0]], page === "issues" ? results.slice(0, 2) : [...results, ["unchecked", "any not checked"]]],
    severity: [(check) => [check.severity], SEVERITIES],
    dimension: [(check) => [check.dimension], DIMENSIONS],
    owner: [(check) => (check.owners.length ? check.owners : ["(no owner)"])],
    tag: [(check) => check.tags],
    asset: [(check) => [check.asset?.label]],
  };
  const textOf = (check) => [check.place, check.label, check.name, check.finding, check.dimension, check.owners, check.tags];
  const bar = filterBar(page, state, list, filters, textOf, redraw);
  return [h("div", h("h1", title), h("p.soft", lead)), bar.nodes, h("section.card", h("table.checks", h("thead", h("tr", headings)), body), foot)];
}

function issuesPage(state) {
  const unchecked = report.total[4];
  const blind = unchecked > 0 && h("a", { href: address("checks", { result: "unchecked" }) }, `${count(unchecked, "check")} gave no verdict, and could hide more.`);
  return checkList("issues", "Issues", ["Worst first: by weight lost, then by what lies downstream. ", blind], issues, state);
}

const checksPage = (state) => checkList("checks", "Checks", "Every check of the project, with its latest known result.", worstFirst(checks), state);
