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
    draw: (check) => (check.state === "ongoing" ? formatDay(check.since) : check.state),
  },
};

/** Return the issues in the order to fix them, then the checks with no verdict, then those that passed. */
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

function checkFilters(page) {
  const results = Object.entries(RESULTS).map(([result, { words }]) => [result, words]);
  return {
    result: {
      valuesOf: (check) => [check.result, RESULTS[check.result].tone],
      choices: page === "issues" ? ["failed", "warning"] : [...results, ["unchecked", "any not checked"]],
    },
    severity: { valuesOf: (check) => [check.severity], choices: SEVERITIES },
    dimension: { valuesOf: (check) => [check.dimension], choices: DIMENSIONS },
    owner: OWNER_FILTER,
    tag: TAG_FILTER,
    asset: { valuesOf: (check) => [check.asset?.label] },
  };
}

/** Draw a page that lists checks. `query.sort` is a column's name, after a minus if the order descends. */
function checkListPage(page, introduction, listedChecks, query) {
  const columns = Object.keys(CHECK_COLUMNS);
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

  function redraw(matches) {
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
    const moreButton = paginate(body, matches, (check) => checkRow(check, columns));
    const whyEmpty = listedChecks.length ? "Nothing matches." : "There are none.";
    setChildren(footer, moreButton, !matches.length && emptyNote(whyEmpty));
  }

  const searchableOf = (check) => [
    check.target,
    check.label,
    check.name,
    check.finding,
    check.waiver,
    check.dimension,
    check.owners,
    check.tags,
  ];
  const filters = checkFilters(page);
  const placeholder = "Name, result, owner or tag";
  const bar = filterBar({ page, query, records: listedChecks, filters, searchableOf, redraw, placeholder });
  return [
    element("div", element("h1", capitalize(page)), element("p.soft", introduction)),
    bar.nodes,
    element("section.card", element("table.checks", element("thead", element("tr", headings)), body), footer),
  ];
}

function issuesPage(query) {
  const introduction = ["Worst first: by weight lost, then by what lies downstream. "];
  if (report.total.unchecked > 0) {
    const caveat = `${formatCount(report.total.unchecked, "check")} gave no verdict, and could hide more.`;
    introduction.push(element("a", { href: pageAddress("checks", { result: "unchecked" }) }, caveat));
  }
  return checkListPage("issues", introduction, issues, query);
}

function checksPage(query) {
  const introduction = "Every check of the project, with its latest known result.";
  return checkListPage("checks", introduction, worstFirst(checks), query);
}
