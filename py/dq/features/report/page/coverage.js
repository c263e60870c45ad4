// The coverage page: a heat map with a row for each asset and a column for each dimension.

/** Each sample cell, and what it means. */
const COVERAGE_LEGEND = [
  [unpackTally([100, 1, 0, 0, 0]), "all passed"],
  [unpackTally([75, 1, 1, 0, 0]), "a warning"],
  [unpackTally([50, 1, 0, 1, 0]), "failed"],
  [unpackTally([null, 0, 0, 0, 1]), "it has checks, but they judged nothing"],
  ["no check", "open it for the command that adds one"],
  ["not applicable", "does not apply; the asset's page says why"],
];

const COVERAGE_FILTERS = {
  show: {
    valuesOf: (asset) => [
      asset.gapCount && "with gaps",
      asset.hasNoCheck && "no check at all",
      (asset.tally.failed || brokenIds.has(asset.id)) && "failed",
      brokenIds.has(asset.id) && "not built",
      asset.tally.warning && "warning",
      asset.tally.unchecked && "not checked",
    ],
    choices: ["with gaps", "no check at all", "failed", "not built", "warning", "not checked"],
  },
  owner: OWNER_FILTER,
  tag: TAG_FILTER,
};

const ARROW_STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Move the focus to the next link in the arrow key's direction, as a row has too many for Tab alone. */
function moveFocusInMap(event) {
  if (!(event.key in ARROW_STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [rowStep, columnStep] = ARROW_STEPS[event.key];
  let cell = event.target.closest("td, th");
  while (cell) {
    const row = event.currentTarget.rows[cell.parentElement.sectionRowIndex + rowStep];
    cell = row?.cells[cell.cellIndex + columnStep];
    const link = cell?.querySelector("a");
    if (link) return link.focus();
  }
}

function coverageRow(asset, dimensions) {
  const link = element("a.name", { href: assetAddress(asset) }, asset.label);
  const cells = dimensions.map((dimension) =>
    element("td", { "data-name": dimension }, assetCell(asset, dimension, `${asset.label}, ${dimension}`)),
  );
  // The incidents' names follow the colon, and the asset's page has room for them.
  const caution = asset.caution && element("p.small.tone.warning", `! ${asset.caution.split(":")[0]}`);
  const buildNote = brokenIds.has(asset.id) && element("p.small.tone.failed", "✕ not built");
  const facts = joinFacts(asset.downstreamWords, asset.sameTableWords);
  return element(
    asset.caution || buildNote ? "tr.in-doubt" : "tr",
    element("th", { scope: "row" }, link, element("p.soft.small", facts), buildNote, caution),
    cells,
  );
}

function coveragePage(query) {
  const hasUnclassified = assets.some((asset) => asset.cells.at(-1) !== "none");
  const dimensions = DIMENSIONS.filter((dimension) => dimension !== "unclassified" || hasUnclassified);
  const body = element("tbody", { onkeydown: moveFocusInMap });
  const footer = element("div");
  const view = { list: body, footer, drawRow: (asset) => coverageRow(asset, dimensions) };
  const bar = filterBar({
    page: "coverage",
    query,
    records: [...assets].sort((first, second) => second.downstreamCount - first.downstreamCount),
    filters: COVERAGE_FILTERS,
    searchableOf: (asset) => [
      asset.label,
      asset.owners,
      asset.tags,
      COVERAGE_FILTERS.show.valuesOf(asset).filter(Boolean),
    ],
    redraw: (matches, terms) => drawMatches(view, matches, terms),
    placeholder: "Name, result, owner or tag",
  });
  const share =
    report.coveragePercent === null ? "" : `${report.coveragePercent}% of what applies has a check. `;
  const legend = COVERAGE_LEGEND.map(([cell, meaning]) => element("li", coverageCell(cell), meaning));
  const map = element("table.map", tableHead(["asset", ...dimensions]), body);
  return [
    listHeading("Coverage", `${share}The assets on which most depends come first.`),
    bar.nodes,
    element(
      "section.card.stack",
      element("ul.legend", legend),
      element("div", element("div.scroll", map), footer),
    ),
  ];
}
