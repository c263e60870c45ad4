// One asset: its scores, checks, columns, gaps and what depends on it.

/** The ids of all that depends on an asset, nearest first. */
function downstream(id, parents) {
  const children = new Map();
  for (const [child, above] of Object.entries(parents)) {
    for (const parent of above) children.get(parent)?.push(child) ?? children.set(parent, [child]);
  }
  const found = new Set(children.get(id));
  for (const each of found) for (const child of children.get(each) ?? []) found.add(child);
  return [...found];
}

function reachCard(asset, { parents, exposures }) {
  const below = downstream(asset.id, parents);
  const listed = [...below.filter((id) => id in exposures), ...below.filter((id) => assetsById.has(id))];
  function row(id) {
    const other = assetsById.get(id);
    return h("li.heading", other ? h("a", { href: assetAddress(other) }, other.label) : h("span.name", exposures[id]), h("span.soft.small", other?.kind ?? "exposure"));
  }
  const list = h("ul.rows");
  return card("Downstream", h("span.soft.small", asset.feeds), list, paged(list, listed, row, 10), !asset.reach && empty("Nothing in the project depends on it."));
}

function columnsCard(asset, columns = []) {
  function row([name, tally]) {
    const own = asset.checks.filter((check) => `, ${check.column}, `.toLowerCase().includes(`, ${name}, `.toLowerCase()));
    const links = own.map((check) => h(`a.tone.${RESULTS[check.result][0]}`, { href: checkAddress(check), title: `${check.label}: ${RESULTS[check.result][2]}` }, `${RESULTS[check.result][1]} ${check.dimension}`));
    return h("tr", h("td", h("code", name)), h("td", tally[0] ?? h("span.soft", "none")), h("td", h("div.line", links.length ? links : h("span.tone.unchecked", "no check"))));
  }
  const body = h("tbody");
  const table = h("table.columns", h("thead", h("tr", ["Column", "Score", "Checks"].map((name) => h("th", { scope: "col" }, name)))), body);
  return card("Columns", h("span.soft.small", "those named in the YAML"), columns.length ? [table, paged(body, columns, row)] : empty("No column is documented or checked."));
}

function gapsCard({ gaps, file }, wanted) {
  const row = ([dimension, yaml], index) =>
    h("li", h("details", { open: wanted ? dimension === wanted : index === 0 }, h("summary", { "data-wanted": dimension === wanted }, h("b", sentence(dimension)), " has no check"), code(yaml, `the YAML for ${dimension}`)));
  const where = /\.ya?ml$/.test(file) ? h("code", file) : "a YAML file beside it";
  const how = h("p.soft.small", "Add to ", where, ", with your own column and values; ", h("code", "dq init"), " installs the checks. If one does not apply, list it in ", h("code", "meta.dq_not_applicable"), ".");
  return gaps && card("Gaps", how, h("ul.rows", gaps.map(row)));
}

async function assetPage(state) {
  const asset = assetsById.get(state.id);
  if (!asset) return missingPage("asset");
  const all = await details();
  const own = all.assets[asset.index];
  const tiles = DIMENSIONS.map((name, index) => asset.cells[index] !== "none" && h("li.tile", { style: "padding: 0; text-align: center" }, h("h3", name), cell(asset.cells[index], cellAddress(asset, index), name)));
  const body = h("tbody");
  const list = [h("table.checks", body), paged(body, worstFirst(asset.checks), checkRow(["result", "check", "severity"]), 20)];
  return [
    h("div", h("h1", asset.label), h("p.soft", joined(asset.kind, asset.owners.join(", ") || "no owner", asset.tags.map((tag) => `tag ${tag}`), own.file))),
    report.broken.filter(([id]) => id === asset.id).map(([, problem]) => h("p.card.failed.tone", `✕ ${sentence(problem)}`)),
    h("section.card.stack", h("div.standing", scoreBlock(asset.tally, { asset: asset.label }), scoreTrend(own.trend)), h("ul.tiles", tiles)),
    h(
      "div.split",
      h("div.stack", card("Checks", null, asset.checks.length ? list : empty("Nothing checks this asset.")), columnsCard(asset, own.columns)),
      h("div.stack", gapsCard(own, state.gap), reachCard(asset, all)),
    ),
  ];
}
