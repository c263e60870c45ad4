// The data of content.py. A tally is [score, passed, warning, failed, not checked].

const report = JSON.parse(document.getElementById("summary").textContent);
const { assets, checks, past } = report;
const SEVERITIES = ["critical", "high", "medium", "low"];
const DIMENSIONS = report.dimensions.map((each) => each.name);

assets.forEach((asset, index) => Object.assign(asset, { index, checks: [], owners: asset.owners ?? [], tags: asset.tags ?? [] }));
checks.forEach((check, index) => {
  const asset = assets[check.asset];
  Object.assign(check, { index, asset, owners: check.owners ?? [], tags: check.tags ?? [] });
  check.place = [asset?.label, check.column].filter(Boolean).join(".");
  asset?.checks.push(check);
});
const issues = checks.filter((check) => check.rank).sort((one, other) => one.rank - other.rank);
const checksByKey = new Map(checks.map((check) => [check.key, check]));
const assetsById = new Map(assets.map((asset) => [asset.id, asset]));

const assetAddress = (asset, gap) => address("asset", { id: asset.id, gap });
const checkAddress = (check) => address("check", { key: check.key });

let unpacked;
function details() {
  if (!unpacked) {
    const text = atob(document.getElementById("details").textContent);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    unpacked = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }
  return unpacked;
}
