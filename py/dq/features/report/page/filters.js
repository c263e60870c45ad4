// The search box and the filters above a list. Their state is kept in the query of the page's address.

function compare(first, second) {
  if (first === second) return 0;
  return first < second ? -1 : 1;
}

const OWNER_FILTER = { valuesOf: ({ owners }) => (owners.length ? owners : ["(no owner)"]) };
const TAG_FILTER = { valuesOf: ({ tags }) => tags };

function filterSelect(name, { valuesOf, choices }, records, chosen) {
  choices ??= [...new Set(records.flatMap(valuesOf))].filter(Boolean).sort(compare);
  const options = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  // An address from another report may ask for what this one lacks. The list is then empty, and shows why.
  if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
  options.unshift(["", "All"]);
  return element(
    "select",
    { name },
    options.map(([value, words]) => element("option", { value }, words)),
  );
}

/**
 * Return the bar's `nodes`, and `update`, which applies the filters again and writes `query` to the address.
 *
 * `filters` maps a name to { valuesOf, choices }. A record passes a filter if `valuesOf(record)` includes
 * the chosen value. A choice is a value or [value, words]; by default the choices are the records' values.
 * `searchableOf` returns the texts by which a record is found, and `redraw` gets the records that match.
 */
function filterBar({ page, query, records, filters, searchableOf, redraw }) {
  const status = element("p.soft.small", { role: "status" });
  const searchBox = element("input", {
    type: "search",
    name: "q",
    placeholder: "Name, owner or tag",
    autocomplete: "off",
  });
  const selects = Object.entries(filters).map(([name, filter]) =>
    filterSelect(name, filter, records, query[name]),
  );
  const controls = [searchBox, ...selects];
  for (const control of controls) control.value = query[control.name] ?? "";

  function searchText(record) {
    record.searchText ??= searchableOf(record).flat().join(" ").toLowerCase();
    return record.searchText;
  }

  function applyFilters() {
    for (const control of controls) {
      query[control.name] = control.value;
      control.classList.toggle("is-set", control.value !== "");
    }
    const searchTerms = query.q.toLowerCase().split(/\s+/).filter(Boolean);
    const activeFilters = Object.entries(filters).filter(([name]) => query[name]);
    const matches = records.filter(
      (record) =>
        activeFilters.every(([name, { valuesOf }]) => valuesOf(record).includes(query[name])) &&
        searchTerms.every((term) => searchText(record).includes(term)),
    );
    const isFiltered = searchTerms.length + activeFilters.length > 0;
    const clearLink = isFiltered && [" · ", element("a", { href: pageAddress(page) }, "Clear the filters")];
    setChildren(
      status,
      `${formatNumber(matches.length)} of ${formatNumber(records.length)} shown`,
      clearLink,
    );
    redraw(matches);
  }

  function update() {
    applyFilters();
    history.replaceState(null, "", pageAddress(page, query));
  }

  const labels = controls.map((control) =>
    element("label", control === searchBox ? "Search" : capitalize(control.name), control),
  );
  const form = element(
    "form.filters",
    { role: "search", oninput: update, onsubmit: (event) => event.preventDefault() },
    labels,
  );
  applyFilters();
  return { update, nodes: [form, status] };
}
