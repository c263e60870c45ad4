// The search box and the filters above a list. Their state is kept in the query of the page's address.

function compare(first, second) {
  if (first === second) return 0;
  return first < second ? -1 : 1;
}

const asItIs = (value) => value;
// People spell one owner in several ways, such as "Finance" and "finance".
const OWNER_FILTER = {
  valuesOf: ({ owners }) => (owners.length ? owners : ["(no owner)"]),
  fold: (owner) => owner.trim().toLowerCase(),
};
const TAG_FILTER = { valuesOf: ({ tags }) => tags };

function filterSelect(name, { valuesOf, choices, fold = asItIs }, records, chosen = "") {
  if (!choices) {
    const spellings = new Set(records.flatMap(valuesOf).filter(Boolean));
    const firstSpellings = new Map([...spellings].reverse().map((value) => [fold(value), value]));
    choices = [...firstSpellings.values()].sort((first, second) => compare(fold(first), fold(second)));
  }
  const options = [
    ["", "All"],
    ...choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice])),
  ];
  // An address from another report may ask for what this one lacks. The list is then empty, and shows why.
  if (!options.some(([value]) => fold(value) === fold(chosen))) options.push([chosen, chosen]);
  return element(
    "select",
    { name },
    options.map(([value, words]) =>
      element("option", { value, selected: fold(value) === fold(chosen) }, words),
    ),
  );
}

/**
 * Return the bar's `nodes`, and `update`, which applies the filters again and writes `query` to the address.
 *
 * `filters` maps a name to { valuesOf, choices, fold }. A record passes a filter if `valuesOf(record)` includes
 * the chosen value. A choice is a value or [value, words]; by default the choices are the records' values.
 * Values that `fold` makes equal are one choice.
 * `searchableOf` returns the texts by which a record is found, the most telling first. With `ranksMatches`,
 * the best matches come first. `redraw` gets the records that match, and the terms of the search.
 * `keptQuery` is the part of the query that stays when the filters are cleared.
 */
function filterBar(options) {
  const { page, query, keptQuery, records, filters, searchableOf, redraw, placeholder, ranksMatches } =
    options;
  const status = element("p.soft.small", { role: "status" });
  const searchBox = element("input", {
    type: "search",
    name: "q",
    value: query.q,
    placeholder,
    autocomplete: "off",
  });
  const selects = Object.entries(filters).map(([name, filter]) =>
    filterSelect(name, filter, records, query[name]),
  );
  const controls = [searchBox, ...selects];

  const textsByRecord = new Map();
  function textsOf(record) {
    if (!textsByRecord.has(record)) {
      const texts = searchableOf(record).map((text) => [text].flat().join("\n").toLowerCase());
      textsByRecord.set(record, ranksMatches ? texts : [texts.join("\n")]);
    }
    return textsByRecord.get(record);
  }

  function search(candidates, terms) {
    if (!terms.length) return candidates;
    const found = candidates
      .map((record) => ({ record, distance: searchDistance(textsOf(record), terms) }))
      .filter(({ distance }) => distance < Infinity);
    if (ranksMatches) found.sort((first, second) => first.distance - second.distance);
    return found.map(({ record }) => record);
  }

  function applyFilters() {
    for (const control of controls) {
      query[control.name] = control.value;
      control.classList.toggle("is-set", control.value !== "");
    }
    const terms = searchTermsOf(query.q);
    const activeFilters = Object.entries(filters).filter(([name]) => query[name]);
    const passesFilters = (record) =>
      activeFilters.every(([name, { valuesOf, fold = asItIs }]) =>
        valuesOf(record).some((value) => value && fold(value) === fold(query[name])),
      );
    const matches = search(records.filter(passesFilters), terms);
    const isFiltered = terms.length + activeFilters.length > 0;
    const clearLink =
      isFiltered &&
      element(
        "span.screen-only",
        " · ",
        element("a", { href: pageAddress(page, keptQuery) }, "Clear the filters"),
      );
    // Paper has no controls, so it gets the filters in words.
    const chosen = [query.q, ...selects.map((select) => select.value && select.selectedOptions[0].text)];
    const printedFilters = isFiltered && element("span.print-only", ` for: ${joinFacts(chosen)}`);
    const counts = `${formatNumber(matches.length)} of ${formatNumber(records.length)} shown`;
    setChildren(status, counts, printedFilters, clearLink);
    redraw(matches, terms);
  }

  function update() {
    applyFilters();
    history.replaceState(history.state, "", pageAddress(page, query));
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

/**
 * Draw the records that `filterBar` found into `list`, a page at a time and with the terms highlighted.
 * `footer` gets the button for the next page, or says why the list is empty.
 */
function drawMatches({ list, footer, drawRow, pageSize, hasRecords = true }, matches, terms) {
  const moreButton = paginate(
    list,
    matches,
    (record, index) => highlight(drawRow(record, index), terms),
    pageSize,
  );
  setChildren(
    footer,
    moreButton,
    !matches.length && emptyNote(hasRecords ? "Nothing matches." : "There are none."),
  );
}
