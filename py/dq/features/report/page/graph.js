// Draws lineage graphs, with each asset's state. A wide graph flows to the right, and a narrow one downwards.

// The share of a column's width that a node takes. The rest is for the links.
const NODE_WIDTH = 0.84;
// This many characters of labels fit side by side in the narrowest of the wide graphs.
const CHARACTERS_ACROSS = 52;
const NARROW_ROW_HEIGHT = 52;
const NARROW_LANE_WIDTH = 9;

/** Return a node's tone and words, and its `urgency`, which is lowest for the worst state. */
function nodeState(node) {
  if (brokenIds.has(node.id)) return { tone: "failed", words: "✕ not built", urgency: 0 };
  if (node.isLeftOut) return { tone: "blank", words: "not in this report", urgency: 5 };
  if (!node.tally) {
    const isTable = ["model", "seed", "snapshot", "source"].includes(node.kind);
    return isTable
      ? { tone: "gap", words: "no check", urgency: 4 }
      : { tone: "end", words: node.kind, urgency: 5 };
  }
  const tally = countResults(node.tableChecks);
  if (!tally.checkCount) {
    return {
      tone: "gap",
      words: mayHaveOtherChecks(node) ? "no check in this report" : "no check",
      urgency: 4,
    };
  }
  const tone = tallyTone(tally);
  const { sign, words } = TALLY_PARTS.find((part) => part.tone === tone);
  return {
    // Passes say little about an asset that an incident may affect.
    tone: tone === "passed" && node.caution ? "blank" : tone,
    words: `${sign} ${formatNumber(tally[tone])} ${words}`,
    urgency: { failed: 1, warning: 2, unchecked: 3, passed: 6 }[tone],
  };
}

const hasIssue = (node) => ["failed", "warning"].includes(nodeState(node).tone);
const mostUrgentFirst = (nodes) =>
  [...nodes]
    .map((node) => ({ node, urgency: nodeState(node).urgency }))
    .sort((first, second) => first.urgency - second.urgency)
    .map(({ node }) => node);

function nodeBox(node, feeders, { role, isApart }) {
  const { tone, words } = nodeState(node);
  const feederWords = feeders.length > 0 && `fed by ${feeders.map((feeder) => feeder.label).join(", ")}`;
  return element(
    `${node.tally ? "a" : "span"}.node.${tone}.${role ? "is-main" : ""}.${isApart ? "is-apart" : ""}`,
    { href: node.tally && assetAddress(node), title: joinFacts(node.label, feederWords) },
    element(
      "b",
      node.label.split(/(?<=[._])/).map((word) => [word, element("wbr")]),
    ),
    element("small", joinFacts(role, words)),
    feederWords && element("span.spoken-only", feederWords),
  );
}

const linkPath = ({ isIndirect }, d) => element(isIndirect ? "path.indirect" : "path", { d });

/** Its unit across is a column, so the drawing stretches with the page. */
function wideLinks(routes, columnCount, height) {
  const paths = routes.map(({ link, slots }) => {
    const steps = slots.slice(1).map(({ column, y }, index) => {
      const bend = column - (1 - NODE_WIDTH) / 2;
      return `H${column - 1 + NODE_WIDTH}C${bend},${slots[index].y} ${bend},${y} ${column},${y}`;
    });
    return linkPath(link, `M${slots[0].column + NODE_WIDTH},${slots[0].y}${steps.join("")}`);
  });
  const viewBox = `0 0 ${columnCount - 1 + NODE_WIDTH} ${height}`;
  return element("svg.wide", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" }, paths);
}

/** Each node that feeds others has a lane in the margin, from which an arrow points to each of those. */
function narrowLinks(links, nodes, feeders, margin) {
  const middle = (node) => (nodes.indexOf(node) + 0.5) * NARROW_ROW_HEIGHT;
  const paths = links.map((link) => {
    const lane = 2 + NARROW_LANE_WIDTH * feeders.indexOf(link.from);
    const [start, end] = [middle(link.from) + 8, middle(link.to) - 8];
    return [
      linkPath(link, `M${margin},${start}H${lane + 5}q-5,0 -5,5V${end - 5}q0,5 5,5H${margin}`),
      element("path", { d: `M${margin - 5},${end - 3}l5,3l-5,3` }),
    ];
  });
  const size = { width: margin, height: nodes.length * NARROW_ROW_HEIGHT };
  return element("svg.narrow", { ...size, "aria-hidden": "true" }, paths);
}

/** Draw a layout of graph_layout.js. `main` stands out with the word `role`, and `apartNodes` fade. */
function lineageGraph(layout, main, role, apartNodes = []) {
  const { columns, links } = layout;
  const longestLabel = Math.max(...columns.flat().map((node) => node.label.length));
  const labelLines = Math.min(3, Math.ceil((longestLabel * columns.length) / CHARACTERS_ACROSS));
  const nodeHeight = 26 + 15 * labelLines;
  const { height, routes, nodeSlots } = placeInColumns(layout, nodeHeight);
  const nodes = nodeSlots.map((slot) => slot.node);
  const feeders = nodes.filter((node) => links.some((link) => link.from === node));
  const margin = 10 + NARROW_LANE_WIDTH * feeders.length;
  const boxes = nodeSlots.map(({ node, column, y }) => {
    const feedersOfNode = links.filter((link) => link.to === node).map((link) => link.from);
    const style = `--column: ${column}; --top: ${y - nodeHeight / 2}px`;
    const emphasis = { role: node === main && role, isApart: apartNodes.includes(node) };
    return element("li", { style }, nodeBox(node, feedersOfNode, emphasis));
  });
  const sizes = {
    "--columns": columns.length - 1 + NODE_WIDTH,
    "--node-width": NODE_WIDTH,
    "--node-height": `${nodeHeight}px`,
    "--height": `${height}px`,
    "--row-height": `${NARROW_ROW_HEIGHT}px`,
    "--margin": `${margin}px`,
  };
  const drawing = element(
    "div",
    {
      style: Object.entries(sizes)
        .map((size) => size.join(": "))
        .join("; "),
    },
    wideLinks(routes, columns.length, height),
    narrowLinks(links, nodes, feeders, margin),
    element("ol", { "aria-label": "Lineage" }, boxes),
  );
  return element("div.graph", drawing);
}

/** Count nodes by kind, as in "1,200 models (3 with issues), 2 exposures". */
function nodeCountWords(nodes) {
  const counts = [...new Set(nodes.map((node) => node.kind))].map((kind) => {
    const ofKind = nodes.filter((node) => node.kind === kind);
    const issueCount = ofKind.filter(hasIssue).length;
    return (
      formatCount(ofKind.length, kind) + (issueCount ? ` (${formatNumber(issueCount)} with issues)` : "")
    );
  });
  return counts.join(", ");
}

/** Draw the way from an incident's cause to the exposures, through the assets on which it shows. */
function incidentGraph({ cause, affected }) {
  const downstream = relativesOf([cause, ...affected], "children");
  const exposures = [...downstream].filter((node) => node.kind === "exposure");
  const beforeExposures = relativesOf(exposures, "parents");
  const others = mostUrgentFirst(downstream);
  const candidates = new Set([
    cause,
    ...exposures.slice(0, 2),
    ...affected.slice(0, MAX_GRAPH_NODES),
    ...exposures.slice(0, MAX_GRAPH_ROWS),
    ...others.filter((node) => beforeExposures.has(node)),
    ...others,
    ...affected,
  ]);
  const layout = layOutGraph([...candidates]);
  const drawn = layout.columns.flat();
  const undrawn = [...candidates].filter((node) => !drawn.includes(node));
  const apartNodes = drawn.filter((node) => node !== cause && !affected.includes(node) && hasIssue(node));
  const undrawnNote = undrawn.length > 0 && [
    `Not drawn: ${nodeCountWords(undrawn)}. `,
    layout.links.some((link) => link.isIndirect) && "A dashed line passes through some of them. ",
    cause.tally && element("a", { href: assetAddress(cause) }, `See all that ${cause.label} feeds.`),
  ];
  const apartNote = apartNodes.length > 0 && "The issues in an unfilled box belong to another incident. ";
  return [lineageGraph(layout, cause, "cause", apartNodes), element("p.soft.small", apartNote, undrawnNote)];
}

/** Draw an asset between its parents and its children. */
function neighbourGraph(asset) {
  const parents = mostUrgentFirst(asset.parents.filter((node) => node !== asset));
  const children = mostUrgentFirst(
    asset.children.filter((node) => node !== asset && !parents.includes(node)),
  );
  const [shownParents, shownChildren] = [parents, children].map((nodes) => nodes.slice(0, MAX_GRAPH_ROWS));
  const layout = {
    columns: [shownParents, [asset], shownChildren].filter((nodes) => nodes.length),
    links: [
      ...shownParents.map((from) => ({ from, to: asset })),
      ...shownChildren.map((to) => ({ from: asset, to })),
    ],
  };
  const undrawn = [...parents.slice(MAX_GRAPH_ROWS), ...children.slice(MAX_GRAPH_ROWS)];
  return [
    lineageGraph(layout, asset, `this ${asset.kind}`),
    undrawn.length > 0 && element("p.soft.small", `Not drawn, but listed below: ${nodeCountWords(undrawn)}.`),
  ];
}
