// Chooses which nodes a lineage graph shows, and where. A large project's graph shows only the few that
// matter most, so a link may stand for a path through nodes that are not drawn.

const MAX_GRAPH_COLUMNS = 4;
const MAX_GRAPH_ROWS = 4;
const MAX_GRAPH_NODES = 12;
const MAX_GRAPH_LINKS = 13;
const MAX_NODES_TRIED = 40;

/** Return all that lies on one side of the nodes, nearest first. `side` is "children" or "parents". */
function relativesOf(nodes, side) {
  // A loop over a Set also visits what is added during the loop, so this searches breadth first.
  const relatives = new Set(nodes.flatMap((node) => node[side]));
  for (const node of relatives) {
    for (const next of node[side]) relatives.add(next);
  }
  return relatives;
}

/** Link each node to the nearest ones that it leads to, and put it to the right of all that feed it. */
function arrange(nodes, descendantsOf) {
  // A model can read a source that is its own table. Nodes on such a circle get no link.
  const leadsTo = (from, to) => descendantsOf(from).has(to) && !descendantsOf(to).has(from);
  const links = nodes.flatMap((from) =>
    nodes
      .filter((to) => leadsTo(from, to) && !nodes.some((via) => leadsTo(from, via) && leadsTo(via, to)))
      .map((to) => ({ from, to, isIndirect: !from.children.includes(to) })),
  );
  const columnOf = (node) =>
    Math.max(0, ...links.filter(({ to }) => to === node).map(({ from }) => columnOf(from) + 1));
  const columns = [];
  for (const node of nodes) (columns[columnOf(node)] ??= []).push(node);
  return { columns, links };
}

/** Return the `columns` and `links` of a graph with as many of the candidates as fit. The first matter most. */
function layOutGraph(candidates) {
  const descendantSets = new Map();
  function descendantsOf(node) {
    if (!descendantSets.has(node)) descendantSets.set(node, relativesOf([node], "children"));
    return descendantSets.get(node);
  }
  let layout = { columns: [], links: [] };
  const shown = [];
  for (const candidate of candidates.slice(0, MAX_NODES_TRIED)) {
    const wider = arrange([...shown, candidate], descendantsOf);
    const fits =
      wider.links.length <= MAX_GRAPH_LINKS &&
      wider.columns.length <= MAX_GRAPH_COLUMNS &&
      wider.columns.every((nodes) => nodes.length <= MAX_GRAPH_ROWS);
    if (!fits) continue;
    layout = wider;
    if (shown.push(candidate) === MAX_GRAPH_NODES) break;
  }
  return layout;
}

/**
 * Return the vertical middle of each node, and for each link the heights at which it passes its columns.
 * A link that skips a column gets a narrow lane in it, so that it never runs behind a node.
 */
function placeInColumns({ columns, links }, nodeHeight) {
  const columnOf = (node) => columns.findIndex((nodes) => nodes.includes(node));
  const slotsByColumn = columns.map((nodes) =>
    nodes.map((node) => ({ node, height: nodeHeight + 8, feeders: [] })),
  );
  const slotOf = (node) => slotsByColumn[columnOf(node)].find((slot) => slot.node === node);
  const routes = links.map((link) => {
    const slots = [slotOf(link.from)];
    for (let column = columnOf(link.from) + 1; column < columnOf(link.to); column += 1) {
      // The links from one node share a lane.
      let lane = slotsByColumn[column].find((slot) => slot.laneOf === link.from);
      if (!lane) slotsByColumn[column].push((lane = { laneOf: link.from, height: 10, feeders: [] }));
      slots.push(lane);
    }
    slots.push(slotOf(link.to));
    slots.slice(1).forEach((slot, index) => slot.feeders.push(slots[index]));
    return { link, slots };
  });

  const heightOf = (slots) => slots.reduce((sum, slot) => sum + slot.height, 0);
  const height = Math.max(...slotsByColumn.map(heightOf));
  const feederMiddle = ({ feeders }) =>
    feeders.reduce((sum, slot) => sum + slot.y, 0) / (feeders.length || 1);
  slotsByColumn.forEach((slots, column) => {
    // Each slot goes beside those that feed it, which keeps crossings few.
    slots.sort((first, second) => feederMiddle(first) - feederMiddle(second));
    let top = (height - heightOf(slots)) / 2;
    for (const slot of slots) {
      Object.assign(slot, { column, y: top + slot.height / 2 });
      top += slot.height;
    }
  });
  return { height, routes, nodeSlots: slotsByColumn.flat().filter((slot) => slot.node) };
}
