// The pages that list the issues and the checks, in a table that can be filtered and sorted.

const RESULT_ORDER = Object.keys(RESULTS);
const resultOrder = (check) => RESULT_ORDER.indexOf(check.result);
// This character sorts after any real text.
const SORTS_LAST = "\uffff";

const CHECK_COLUMNS = {
  result: {
    sortKey: resultOrder,
    draw: (check) => resultPill(check.result),
  },
  check: {
    sortKey: (check) => check.target || check.label,
    draw: (check) => [
      checkTitle(check),
      element("p.soft.small", joinFacts(check.finding, carriedWords(check))),
      waiverNote(check),
    ],
  },
  severity: {
    sortKey: (check) => SEVERITIES.indexOf(check.severity),
    draw: severityTag,
  },
  dimension: {
    sortKey: (check) => check.dimension,
    draw: (check) => check.dimension,
  },
  owner: {
    sortKey: (check) => check.owners[0] ?? SORTS_LAST,
    draw: (check) => check.owners.join(", ") || element("span.soft", "no owner"),
  },
  since: {
    sortKey: (check) => check.since ?? SORTS_LAST,
    draw: (check) => (check.state === "ongoing" ? stateWords(check)?.replace("since ", "") : check.state),
  },
};

/** Return the issues in the order to fix them, then what was not checked, and then what passed. */
function worstFirst(unsorted) {
  const rank = (check) => check.rank ?? checks.length + 1;
  return [...unsorted].sort(
    (first, second) => rank(first) - rank(second) || resultOrder(first) - resultOrder(second),
  );
}

function checkRow(check, columns) {
  const cells = columns.map((column) => element("td", CHECK_COLUMNS[column].draw(check)));
  return element("tr", cells);
}

const RESULT_CHOICES = [
  "failed",
  "warning",
  ["unchecked", "not checked"],
  ["error", RESULTS.error.words],
  ["no_data", RESULTS.no_data.words],
  ["not_evaluated", "not checked (other reason)"],
  "passed",
];

function checkFilters(page) {
  return {
    result: {
      valuesOf: (check) => [check.result, RESULTS[check.result].tone],
      choices: page === "issues" ? ["failed", "warning"] : RESULT_CHOICES,
    },
    severity: { valuesOf: (check) => [check.severity], choices: SEVERITIES },
    dimension: { valuesOf: (check) => [check.dimension], choices: DIMENSIONS },
    owner: OWNER_FILTER,
    tag: TAG_FILTER,
    asset: { valuesOf: (check) => [check.asset?.label] },
  };
}

const searchableOfCheck = (check) => [
  check.target,
  check.label,
  check.name,
  RESULTS[check.result].words,
  check.finding,
  check.waiver,
  check.severity,
  check.dimension,
  check.owners,
  check.tags,
];

/** Return the filter `bar` and the `table`. `query.sort` is a column's name, after a minus if it descends. */
function checkList({ page, query, keptQuery, listedChecks, columns, filterNames, pageSize, onRedraw }) {
  const filters = Object.entries(checkFilters(page)).filter(([name]) => filterNames?.includes(name) ?? true);
  columns ??= Object.keys(CHECK_COLUMNS);
  const body = element("tbody");
  const footer = element("div");
  const headings = columns.map((column) => {
    const button = element(
      "button",
      { type: "button", onclick: () => cycleSort(column) },
      capitalize(column),
    );
    return element("th", { scope: "col" }, button);
  });

  /** Go from ascending to descending to unsorted. */
  function cycleSort(column) {
    if (query.sort === column) query.sort = `-${column}`;
    else if (query.sort === `-${column}`) query.sort = "";
    else query.sort = column;
    bar.update();
  }

  function redraw(matches, terms) {
    const isDescending = query.sort?.startsWith("-");
    const sortColumn = isDescending ? query.sort.slice(1) : query.sort;
    headings.forEach((heading, index) => {
      if (columns[index] !== sortColumn) heading.removeAttribute("aria-sort");
      else heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    });
    if (columns.includes(sortColumn)) {
      const { sortKey } = CHECK_COLUMNS[sortColumn];
      const direction = isDescending ? -1 : 1;
      matches.sort((first, second) => direction * compare(sortKey(first), sortKey(second)));
    }
    const drawRow = (check) => checkRow(check, columns);
    drawMatches(
      { list: body, footer, drawRow, pageSize, hasRecords: listedChecks.length > 0 },
      matches,
      terms,
    );
    onRedraw?.();
  }

  const bar = filterBar({
    page,
    query,
    keptQuery,
    records: listedChecks,
    filters: Object.fromEntries(filters),
    searchableOf: searchableOfCheck,
    redraw,
    placeholder: "Name, result, owner or tag",
  });
  const table = element("table.checks", element("thead", element("tr", headings)), body);
  return { bar: bar.nodes, table: element("section.card", table, footer) };
}

function issuesPage(query) {
  const introduction = ["Worst first: by weight lost, then by what lies downstream. "];
  if (report.total.unchecked > 0) {
    const caveat = `${formatNumber(report.total.unchecked)} not checked, which could hide more.`;
    introduction.push(element("a", { href: pageAddress("checks", { result: "unchecked" }) }, caveat));
  }
  const { bar, table } = checkList({ page: "issues", query, listedChecks: issues });
  return [listHeading("Issues", introduction), bar, table];
}

function checksPage(query) {
  const scope = report.selection ? "Each selected check" : "Every check of the project";
  const { bar, table } = checkList({ page: "checks", query, listedChecks: worstFirst(checks) });
  return [listHeading("Checks", `${scope}, with its latest known result.`), bar, table];
}
