// Reads the data that summary.py and details.py wrote, and links its checks, assets and incidents.

function unpackTally([score, passed, warning, failed, unchecked]) {
  return { score, passed, warning, failed, unchecked, checkCount: passed + warning + failed + unchecked };
}

const report = JSON.parse(document.getElementById("summary").textContent);
// The history is null in a report that was made without one.
const { assets, checks, incidents, history: dailyHistory } = report;
const lastDay = dailyHistory && dailyHistory.dates.length - 1;
// past.py writes these letters.
const RESULT_BY_CODE = {
  p: "passed",
  w: "warning",
  f: "failed",
  x: "emptied",
  e: "error",
  d: "no_data",
  n: "not_evaluated",
};

/** Return a day's `result`, which is undefined if there is none, and whether it `isEarlier` than that day. */
function unpackDay({ dailyResults }, day) {
  const code = dailyResults[day];
  return { result: RESULT_BY_CODE[code.toLowerCase()], isEarlier: code !== code.toLowerCase() };
}

const SEVERITIES = ["critical", "high", "medium", "low"];
const DIMENSIONS = report.dimensions.map((dimension) => dimension.name);

report.total = unpackTally(report.total);
for (const dimension of report.dimensions) dimension.tally = unpackTally(dimension.tally);
if (dailyHistory) dailyHistory.tallies = dailyHistory.tallies.map((tally) => tally && unpackTally(tally));

assets.forEach((asset, index) => {
  asset.index = index;
  asset.checks = [];
  asset.owners ??= [];
  asset.tags ??= [];
  asset.notApplicable ??= {};
  asset.sameTableIds ??= [];
  asset.tally = unpackTally(asset.tally);
  // A cell of the coverage map is a tally, or the reason that there is none.
  asset.cells = asset.cells.map((cell) => (Array.isArray(cell) ? unpackTally(cell) : cell));
});
checks.forEach((check, index) => {
  check.index = index;
  check.asset = assets[check.asset];
  check.owners ??= [];
  check.tags ??= [];
  check.target = [check.asset?.label, check.column].filter(Boolean).join(".");
  check.asset?.checks.push(check);
});

const issues = checks.filter((check) => check.rank).sort((first, second) => first.rank - second.rank);
const checksByKey = new Map(checks.map((check) => [check.key, check]));
const assetsById = new Map(assets.map((asset) => [asset.id, asset]));
// One table can be several assets, such as a seed and a source that points at it.
for (const asset of assets) {
  asset.tableChecks = asset.checks.concat(
    ...asset.sameTableIds.map((id) => assetsById.get(id)?.checks ?? []),
  );
}

/** A selection may leave out all of an asset's checks. */
const mayHaveOtherChecks = (asset) => report.selection && !asset.hasNoCheck;
const brokenIds = new Set(report.brokenBuilds.map((build) => build.id));

// A node of the lineage is one of the assets, or else has only an id, a label and a kind.
const lineageNodes = [...assets, ...report.lineage.otherNodes];
const nodesById = new Map(lineageNodes.map((node) => [node.id, node]));
for (const node of lineageNodes) node.children = [];
lineageNodes.forEach((node, index) => {
  node.parents = report.lineage.parents[index].map((parentIndex) => lineageNodes[parentIndex]);
  for (const parent of node.parents) parent.children.push(node);
});

incidents.forEach((incident, index) => {
  incident.index = index;
  incident.owners ??= [];
  if (incident.isWaived) incident.waiver ??= "waived, by a waiver of something that is not in this report";
  incident.checks = (incident.checks ?? []).map((checkIndex) => checks[checkIndex]);
  incident.lead = checks[incident.lead];
  incident.cause = nodesById.get(incident.cause);
  const builtNodes = (incident.buildIds ?? []).map((id) => nodesById.get(id));
  incident.affected = [...new Set([...incident.checks.map((check) => check.asset), ...builtNodes])].filter(
    Boolean,
  );
});

/** With `gap`, which is a dimension, the asset's page opens at that gap. */
const assetAddress = (asset, gap) => pageAddress("asset", { id: asset.id, gap });
const checkAddress = (check) => pageAddress("check", { key: check.key });

let detailsPromise;

/** Unpack the details of all assets and checks, the first time that a page needs them. */
function loadDetails() {
  if (!detailsPromise) {
    const binary = atob(document.getElementById("details").textContent);
    const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    detailsPromise = new Response(stream).json();
  }
  return detailsPromise;
}
