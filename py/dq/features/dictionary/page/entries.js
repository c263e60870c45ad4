// Draws a table or a column. What people wrote is always apart from what dq measured, and labelled.

const MAX_VALUES_UNFOLDED = 24;
const MAX_VALUE_LENGTH = 60;
// A column of numbers with more values than this is shown by its bounds.
const MAX_VALUES_BESIDE_BOUNDS = 6;

const smallPill = (tone, words, detail) => element("p.small", pill(tone, words), " ", detail);
const taskNote = ({ tone, title, detail }) => smallPill(tone, title, detail);
const linkOrText = (href, text) => (href ? element("a", { href }, text) : text);

/** Return a share such as "2.5%". It is rounded neither to none nor to all. */
function formatShare(count, total) {
  const percent = (100 * count) / total;
  if (count > 0 && percent < 0.1) return "<0.1%";
  if (count < total && percent > 99.9) return ">99.9%";
  return `${Number(percent.toFixed(1))}%`;
}

const countWithShare = (count, total, words) =>
  count ? `${formatNumber(count)} ${words} (${formatShare(count, total)})` : `0 ${words}`;

function valueChip(value, isOutside) {
  const shortened = value.length > MAX_VALUE_LENGTH ? `${value.slice(0, MAX_VALUE_LENGTH)}…` : value;
  const text = value.trim() ? shortened : "(blank)";
  if (!isOutside) return element("code.tag", text);
  return element("code.tag.outside", text, element("span.spoken-only", " (not allowed)"));
}

function valueChips(values, outsideValues = NONE) {
  const chips = values.map((value) => valueChip(value, outsideValues.includes(value)));
  const folded = chips.splice(MAX_VALUES_UNFOLDED);
  return [
    chips.length > 0 && element("p.values", chips),
    folded.length > 0 &&
      element(
        "details",
        element("summary", `${formatNumber(folded.length)} more`),
        element("p.values", folded),
      ),
  ];
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  for (const folded of document.querySelectorAll("details")) folded.open = true;
});

function writtenFacts(entry) {
  const fields = ["grain", "unit", "timezone", "classification"].filter((field) => entry[field]);
  const tags = fields.map((field) => element("span.tag", `${field}: ${entry[field]}`));
  const hasOwnOwners = entry.isTable || entry.owners !== entry.table.owners;
  const owners = (hasOwnOwners ? entry.owners : NONE).map((owner) =>
    element("a.tag", { href: pageAddress("", { owner }) }, `owner: ${owner}`),
  );
  const noOwner = entry.isTable && !owners.length && pill("warning", "no owner");
  return [
    entry.definition ? drawRichText(entry.definition) : element("p.soft", "No definition"),
    entry.definition &&
      entry.definition_fault &&
      smallPill("warning", "weak definition", entry.definition_fault),
    entry.gotcha && element("div.gotcha.small", element("b", "Gotcha"), drawRichText(entry.gotcha)),
    (noOwner || owners.length + tags.length > 0) && element("p.line", owners, noOwner, tags),
    entry.allowed.map(({ sources, values }) =>
      element(
        "div.allowed.small",
        element("p.soft", `Allowed by ${sources.join(" and ")}: `, !values && "withheld"),
        values && valueChips(values),
      ),
    ),
    entry.metrics?.map(({ name, file }) =>
      element("p.soft.small", "Feeds the metric ", element("b", name), `, defined in ${file}`),
    ),
    entry.untested.map(untestedTask).map(taskNote),
  ];
}

function outsideNote(column, { sources, rows_outside: rowCount, values_outside: values }) {
  const list = column.allowed.length > 1 ? `the list in ${sources.join(" and ")}` : "the allowed values";
  if (rowCount === null) return smallPill("unchecked", "not checked", `against ${list}`);
  if (!rowCount) return element("p.soft", `No row is outside ${list}`);
  const rows = countWithShare(rowCount, column.table.rows, rowCount === 1 ? "row" : "rows");
  const unshown = values.filter((value) => !shownValues(column).includes(value));
  return [
    smallPill("failed", rows, `outside ${list}${values.length ? "" : "; values not shown"}`),
    valueChips(unshown, unshown),
  ];
}

function shownValues({ values = NONE, min }) {
  return min === undefined || values.length <= MAX_VALUES_BESIDE_BOUNDS ? values : NONE;
}

function measuredFacts(column) {
  const { rows } = column.table;
  const values = shownValues(column);
  const outsideValues = column.allowed.flatMap((list) => list.values_outside);
  const counts = joinFacts(
    countWithShare(column.nulls, rows, "null"),
    column.blanks && countWithShare(column.blanks, rows, "blank"),
    column.distinct !== undefined && `${formatNumber(column.distinct)} distinct`,
  );
  return [
    element("p", counts),
    column.personal && element("p.soft", `Values withheld: ${column.withheld}`),
    valueChips(values, outsideValues),
    !values.length && column.min !== undefined && element("p.soft", `${column.min} to ${column.max}`),
    column.allowed.map((list) => outsideNote(column, list)),
    column.findings.map(findingTask).map(taskNote),
  ];
}

function measuredTableFacts(table) {
  if (table.error) return smallPill("unchecked", "not read", table.error);
  const facts = joinFacts(
    formatCount(table.rows, "row") + (table.where ? ` where ${table.where}` : ""),
    table.keys ? `one per ${table.keys[0].join(" and ")}` : "no key found",
    table.sample_rows && `distinct counts are of a sample of ${formatNumber(table.sample_rows)}`,
  );
  const buildNote =
    table.not_built &&
    smallPill("failed", "not built", `${table.not_built}. These are the rows of an earlier build.`);
  return [buildNote, element("p", facts), table.findings.map(findingTask).map(taskNote)];
}

function checkFacts(entry) {
  if (hasNoCheck(entry)) return element("p", pill("unchecked", "no check"));
  return groupChecks(entry.checks).map(({ tone, words, note, checks }) => {
    const names = checks.map(({ key, name }, index) => [
      index ? ", " : " ",
      linkOrText(companionAddress("check", { key }), name),
    ]);
    return element("div.check", element("p", pill(tone, words), names), element("p.soft", note));
  });
}

const PART_TITLES = { written: "Written", measured: "Measured", checks: "Checks" };

/** Draw the three parts of an entry. One with nothing in it is left out. */
function entryParts(entry) {
  const contents = {
    written: writtenFacts(entry),
    measured: entry.isTable ? measuredTableFacts(entry) : measuredFacts(entry),
    checks: checkFacts(entry),
  };
  return Object.entries(contents)
    .filter(([, content]) => content.length !== 0)
    .map(([part, content]) =>
      element(`div.part.${part}`, element("p.part-title", PART_TITLES[part]), content),
    );
}

/** Draw the titles above the rows. Screen readers and phones get those in each row instead. */
const partHeadings = () =>
  element(
    "div.entry.headings",
    { "aria-hidden": "true" },
    ["Name", ...Object.values(PART_TITLES)].map((title) => element("p", title)),
  );

const tableKindWords = (table) => joinFacts(table.kind, table.contract && `contract in ${table.contract}`);

function tableRow(table) {
  const heading = element("h2", element("a.name", { href: entryAddress(table) }, table.label));
  const name = element("div", heading, element("p.soft.small", tableKindWords(table)));
  return element("div.entry.of-table", name, entryParts(table));
}

/** With `namesTable`, the row makes sense even if its table's heading is out of view. */
function columnRow(column, namesTable = false) {
  const name = element(
    "div",
    namesTable && element("p.soft.small", column.table.label),
    element("a.name", { href: entryAddress(column) }, element("code", column.name)),
    element("p.soft.small", column.type.toLowerCase(), column.is_key && ", key"),
    column.reliable && pill("passed", "reliable"),
  );
  return element("div.entry.of-column", name, entryParts(column));
}
