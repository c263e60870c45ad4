// Draws the first page, which lists and searches all the tables and columns, and the page of one table.

const ENTRIES_PER_PAGE = 60;

const SHOW_CHOICES = {
  tables: ["Tables only", (entry) => entry.isTable],
  reliable: ["Reliable columns", (entry) => entry.reliable],
  findings: ["With findings", (entry) => entry.findings.length],
  untested: ["With untested sentences", (entry) => entry.untested.length],
  outside: ["With values outside the list", (entry) => entry.allowed.some((list) => list.rows_outside)],
  defined: ["Defined columns", (entry) => !entry.isTable && !entry.definition_fault],
  undefined: ["Missing or weak definition", (entry) => entry.definition_fault],
  no_owner: ["With no owner", (entry) => !entry.owners.length],
  no_check: ["With no check", hasNoCheck],
  personal: ["Personal", (entry) => entry.personal],
};

/** Return the texts by which an entry is found, the most telling first. */
function searchableTexts(entry) {
  const otherTexts = [entry.type, entry.grain, entry.unit, entry.timezone, entry.classification];
  if (entry.gotcha) otherTexts.push(wordsOf(entry.gotcha));
  if (entry.values) otherTexts.push(...entry.values);
  for (const list of entry.allowed) otherTexts.push(...(list.values ?? NONE), ...list.values_outside);
  for (const { name } of entry.metrics ?? NONE) otherTexts.push(name);
  for (const { name } of entry.checks) otherTexts.push(name);
  return [entry.name, entry.label, entry.owners.join("\n"), wordsOf(entry.definition), otherTexts.join("\n")];
}

function figures() {
  const figure = (href, count, words, tone = "") =>
    element(`a.${tone}`, { href }, element("b", formatNumber(count)), words);
  const columns = formatCount(summary.columns, "column");
  const untestedTone = summary.claims_untested ? "unchecked.tone" : "";
  return element(
    "section.card.figures",
    { "aria-label": "Summary" },
    figure(pageAddress("", { show: "defined" }), summary.defined_columns, ` of ${columns} defined`),
    figure(pageAddress("", { show: "reliable" }), summary.reliable_columns, " to rely on"),
    element("p", element("b", formatNumber(summary.claims_tested)), " claims tested"),
    figure(pageAddress("work", { problem: "untested" }), summary.claims_untested, " untested", untestedTone),
  );
}

function notices() {
  const unreadCount = tables.filter((table) => table.error).length;
  const unreadLink = element("a", { href: pageAddress("work", { problem: "unread" }) }, "See why.");
  const unreadWords = `The figures leave out ${formatCount(unreadCount, "table")} that dq could not read. `;
  return [
    unreadCount > 0 && smallPill("unchecked", "not read", [unreadWords, unreadLink]),
    dictionary.notices && element("div.soft.small", drawRichText(dictionary.notices)),
  ];
}

/** Draw an entry of a list. A column that does not follow another entry of its table first names the table. */
function listedEntry(entry, previous) {
  const { table } = entry;
  if (entry.isTable) return element("li.starts-table", tableRow(table));
  if (previous?.table === table) return element("li", columnRow(entry));
  const caption = element(
    "div.caption.line",
    element("h2", element("a.name", { href: entryAddress(table) }, table.label)),
    element("span.soft.small", joinFacts(table.kind, table.owners.join(", ") || "no owner")),
  );
  return element("li.starts-table", caption, columnRow(entry));
}

function firstPage(query) {
  const list = element("ul.entries");
  const headings = partHeadings();
  const footer = element("div");
  const bar = filterBar({
    page: "",
    query,
    records: entries,
    filters: {
      owner: OWNER_FILTER,
      show: {
        choices: Object.entries(SHOW_CHOICES).map(([value, [words]]) => [value, words]),
        // Only the chosen test is run, as a large project has too many entries to run them all.
        valuesOf: (entry) => (SHOW_CHOICES[query.show]?.[1]?.(entry) ? [query.show] : NONE),
      },
    },
    searchableOf: searchableTexts,
    placeholder: "Name, owner, word or value",
    ranksMatches: true,
    redraw(matches, terms) {
      const drawRow = (entry, index) => listedEntry(entry, matches[index - 1]);
      drawMatches({ list, footer, drawRow, pageSize: ENTRIES_PER_PAGE }, matches, terms);
      headings.hidden = !matches.length;
    },
  });
  return [
    element("h1.spoken-only", `Data dictionary of ${projectName}`),
    figures(),
    element("div.notices", notices()),
    bar.nodes,
    element("div", headings, list, footer),
  ];
}

/** With `query.column`, the page opens at that column. */
function tablePage({ id, column: linkedName }) {
  const table = tablesById.get(id);
  if (!table) return missingPage("table");
  const linkedColumn =
    table.columns.find(({ name }) => name === linkedName) ??
    table.columns.find(({ name }) => name.toLowerCase() === linkedName?.toLowerCase());
  const columnItems = table.columns.map((column) =>
    column === linkedColumn
      ? element("li", { "data-linked": "", tabindex: -1 }, columnRow(column, true))
      : element("li", columnRow(column)),
  );
  const name = element("div", element("p.name", "The table"), element("p.soft.small", table.place));
  const reportAddress = companionAddress("asset", { id });
  return [
    element(
      "div.heading",
      element("div", element("h1", table.label), element("p.soft", tableKindWords(table))),
      reportAddress && element("a", { href: reportAddress }, "Its quality in the report"),
    ),
    linkedName && !linkedColumn && !table.error && smallPill("warning", "no such column", linkedName),
    element(
      "div",
      partHeadings(),
      element(
        "ul.entries",
        element("li.starts-table", element("div.entry.of-table", name, entryParts(table))),
        columnItems,
      ),
    ),
  ];
}
