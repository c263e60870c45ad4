// The heat map of assets by dimensions.

const LEGEND = [
  [[100, 1, 0, 0, 0], "all passed"],
  [[75, 1, 1, 0, 0], "a warning"],
  [[50, 1, 0, 1, 0], "failing"],
  [[null, 0, 0, 0, 1], "a check gave no verdict"],
  ["no check", "open it for the YAML"],
  ["not applicable", "does not apply"],
];

/** Arrow keys move between the cells, as a row has too many for Tab alone. */
function moveInMap(event) {
  const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  if (down === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  for (let at = event.target.closest("td, th"); at; ) {
    at = event.currentTarget.rows[at.parentElement.sectionRowIndex + down]?.cells[at.cellIndex + right];
    if (at?.querySelector("a")) return at.querySelector("a").focus();
  }
}

function coveragePage(state) {
  const shown = DIMENSIONS.filter((name, index) => name !== "unclassified" || assets.some((asset) => asset.cells[index] !== "none"));
  const row = (asset) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("a.name", { href: assetAddress(asset) }, asset.label), h("p.soft.small", asset.feeds)),
      shown.map((name, index) => h("td", { "data-name": name }, cell(asset.cells[index], cellAddress(asset, index), `${asset.label}, ${name}`))),
    );
  const [body, foot] = [h("tbody", { onkeydown: moveInMap }), h("div")];
  const filters = {
    show: [
      (asset) => [asset.gaps && "with gaps", asset.bare && "no check at all", asset.tally[3] && "failing", asset.tally[4] && "not evaluated"],
      ["with gaps", "no check at all", "failing", "not evaluated"],
    ],
    owner: [(asset) => (asset.owners.length ? asset.owners : ["(no owner)"])],
    tag: [(asset) => asset.tags],
  };
  const redraw = (kept) => fill(foot, paged(body, kept, row), !kept.length && empty("Nothing matches."));
  const widestFirst = [...assets].sort((one, other) => other.reach - one.reach);
  const bar = filterBar("coverage", state, widestFirst, filters, (asset) => [asset.label, asset.owners, asset.tags], redraw);
  const covered = report.coverage === null ? "" : `${report.coverage}% of what applies has a check. `;
  const head = h("thead", h("tr", ["asset", ...shown].map((name) => h("th", { scope: "col" }, name))));
  return [
    h("div", h("h1", "Coverage"), h("p.soft", `${covered}The assets on which most depends come first.`)),
    bar.nodes,
    h("section.card.stack", h("ul.legend", LEGEND.map(([value, words]) => h("li", cell(value), words))), h("div", h("div.scroll", h("table.map", head, body)), foot)),
  ];
}
