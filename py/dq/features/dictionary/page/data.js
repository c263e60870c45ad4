// Reads the data that html.py wrote, and links the tables and their columns.
// An entry is a table or a column. Its fields are those that docs/dictionary.md lists, without the empty ones.

const dictionary = JSON.parse(document.getElementById("summary").textContent);
const { tables, summary } = dictionary;
const NONE = Object.freeze([]);

const entries = [];
for (const table of tables) {
  table.table = table;
  table.isTable = true;
  // The label of a source's table has the source before it, and that of a model may have its version after it.
  table.name = table.kind === "source" ? table.label.slice(table.label.indexOf(".") + 1) : table.label;
  table.owners ??= NONE;
  table.columns ??= NONE;
  entries.push(table);
  for (const column of table.columns) {
    column.table = table;
    column.label = `${table.label}.${column.name}`;
    column.owners ??= table.owners;
    column.place ??= table.place;
    entries.push(column);
  }
}
for (const entry of entries) {
  entry.findings ??= NONE;
  entry.untested ??= NONE;
  entry.checks ??= NONE;
  entry.allowed ??= NONE;
}

const tablesById = new Map(tables.map((table) => [table.asset, table]));

const entryAddress = (entry) =>
  pageAddress("table", { id: entry.table.asset, column: !entry.isTable && entry.name });

/** A table has no check if neither it nor any of its columns has one. That is unknown if it was not read. */
const hasNoCheck = (entry) =>
  !entry.error && !entry.checks.length && (!entry.isTable || entry.columns.every(hasNoCheck));

// This is shown in place of a pass that the table has contradicted since.
const OUT_OF_DATE = { tone: "unchecked", words: "out of date" };

/** Return { tone, words, note, checks } for each set of checks that had the same result at the same time. */
function groupChecks(checks) {
  const groups = new Map();
  for (const check of checks) {
    const { tone, words } = check.contradiction
      ? OUT_OF_DATE
      : RESULTS[check.emptied ? "emptied" : check.result];
    const note = joinFacts(
      check.contradiction && `it passed, but ${check.contradiction}`,
      check.result !== "passed" && check.finding,
      check.measured_at &&
        `${check.result === "not_evaluated" ? "as of" : "ran"} ${formatTime(check.measured_at)}`,
    );
    if (!groups.has(words + note)) groups.set(words + note, { tone, words, note, checks: [] });
    groups.get(words + note).checks.push(check);
  }
  return [...groups.values()];
}

// Rich text is plain text, or a list of nodes. A node is text, or the arguments of `element`: see rich_text.py.

const drawNode = (node) => (Array.isArray(node) ? element(node[0], ...node.slice(1).map(drawNode)) : node);
const drawRichText = (text) =>
  element("div.prose", Array.isArray(text) ? text.map(drawNode) : element("p", text));

const INLINE_TAGS = new Set(["a", "code", "em", "s", "strong"]);

function wordsOfNode(node) {
  if (!Array.isArray(node)) return typeof node === "string" ? node : "";
  return node.slice(1).map(wordsOfNode).join("") + (INLINE_TAGS.has(node[0]) ? "" : " ");
}

const wordsOf = (text = "") => (Array.isArray(text) ? text.map(wordsOfNode).join("").trim() : text);
