// Lists everything that needs work, and draws the page of that list.
// A task is { entry, problem, level, tone, title, detail, place }.

const LEVELS = ["blocking", "major", "minor"];
const PROBLEMS = {
  unread: "Table not read",
  not_built: "Table not built",
  finding: "Finding",
  failing: "Failing or warning check",
  values: "Values outside the list",
  not_checked: "Not checked",
  no_check: "Table with no check",
  untested: "Untested sentence",
  definition: "Missing or weak definition",
  owner: "Missing owner",
};

function findingTask({ kind, level, proof, column, claimed, measured, place }) {
  const ghostName = kind === "ghost_column" && column ? `${column}: ` : "";
  return {
    problem: "finding",
    level,
    tone: level === "blocking" ? "failed" : "warning",
    title: kind.replaceAll("_", " ") + (proof === "screen" ? ", to confirm" : ""),
    detail: ghostName + (claimed ? `says: ${claimed}; found: ` : "") + measured,
    place,
  };
}

const untestedTask = ({ text, reason }) => ({
  problem: "untested",
  level: "minor",
  tone: "unchecked",
  title: "untested",
  detail: `“${wordsOf(text)}” (${reason})`,
});

function checksTask({ tone, words, note, checks }) {
  return {
    problem: tone === "unchecked" ? "not_checked" : "failing",
    level: tone === "failed" || checks[0].contradiction ? "major" : "minor",
    tone,
    title: words,
    detail: joinFacts(checks.map(({ name }) => name).join(", "), note),
  };
}

/** Return null if no value is outside a list, or if a finding or a check reports that already. */
function valuesTask({ allowed, findings, checks }) {
  const list = allowed.find(({ rows_outside }) => rows_outside);
  const isReported =
    findings.some(({ kind }) => kind === "value_set_mismatch") ||
    checks.some(
      ({ dimension, result }) => dimension === "validity" && ["failed", "warning"].includes(result),
    );
  if (!list || isReported) return null;
  const detail = `${formatCount(list.rows_outside, "row")} outside the list in ${list.sources.join(" and ")}`;
  return { problem: "values", level: "minor", tone: "warning", title: "values outside the list", detail };
}

function tasksOf(entry) {
  const tasks = [...entry.findings.map(findingTask), ...entry.untested.map(untestedTask)];
  const add = (problem, level, tone, title, detail) => tasks.push({ problem, level, tone, title, detail });
  if (entry.error) add("unread", "blocking", "unchecked", "not read", entry.error);
  if (entry.not_built) add("not_built", "blocking", "failed", "not built", entry.not_built);
  if (entry.allowed.length) tasks.push(valuesTask(entry));
  for (const { sources } of entry.allowed.filter((list) => typeof list.rows_outside !== "number")) {
    add(
      "not_checked",
      "minor",
      "unchecked",
      "not checked",
      `its values, against the list in ${sources.join(" and ")}`,
    );
  }
  const doubtfulChecks = entry.checks.filter((check) => check.result !== "passed" || check.contradiction);
  if (doubtfulChecks.length) tasks.push(...groupChecks(doubtfulChecks).map(checksTask));
  if (entry.isTable && hasNoCheck(entry)) add("no_check", "major", "unchecked", "no check");
  if (!entry.definition) add("definition", "major", "warning", "no definition");
  else if (entry.definition_fault)
    add("definition", "minor", "warning", "weak definition", entry.definition_fault);
  // A column with no owner is in a table with none, and naming the table's owner mends both.
  if (entry.isTable && !entry.owners.length) add("owner", "minor", "warning", "no owner");
  return tasks.filter(Boolean).map((task) => Object.assign(task, { entry }));
}

/** Return every task, the worst first. */
function listTasks() {
  const problemOrder = Object.keys(PROBLEMS);
  const rank = (task) =>
    LEVELS.indexOf(task.level) * problemOrder.length + problemOrder.indexOf(task.problem);
  return entries.flatMap(tasksOf).sort((first, second) => rank(first) - rank(second));
}

function taskRow({ entry, level, tone, title, detail, place = entry.place }) {
  return element(
    "li.task",
    element("p", element(`span.tag${level === "blocking" ? ".strong" : ""}`, level)),
    element(
      "div",
      element("a.name", { href: entryAddress(entry) }, entry.label),
      element("p.soft.small", place),
    ),
    element("p.small", pill(tone, title), " ", detail),
    element("p.small", entry.owners.join(", ") || element("span.soft", "no owner")),
  );
}

function workPage(query) {
  const list = element("ul.rows");
  const footer = element("div");
  const bar = filterBar({
    page: "work",
    query,
    records: allTasks,
    filters: {
      problem: { valuesOf: (task) => [task.problem], choices: Object.entries(PROBLEMS) },
      level: { valuesOf: (task) => [task.level], choices: LEVELS },
      owner: { ...OWNER_FILTER, valuesOf: (task) => OWNER_FILTER.valuesOf(task.entry) },
    },
    searchableOf: ({ entry, title, detail, place }) => [
      entry.label,
      title,
      detail,
      entry.owners,
      place ?? entry.place,
    ],
    placeholder: "Name, owner or word",
    redraw: (matches, terms) =>
      drawMatches({ list, footer, drawRow: taskRow, hasRecords: allTasks.length > 0 }, matches, terms),
  });
  const introduction =
    "Everything that is false, missing or not checked in the tables and columns, worst first.";
  return [
    element("div", element("h1", "Needs work"), element("p.soft", introduction)),
    bar.nodes,
    element("section.card.tasks", list, footer),
  ];
}
