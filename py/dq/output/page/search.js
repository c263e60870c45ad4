// Ranks the records that a search finds, and highlights the words that it found.

const searchTermsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

/**
 * Return how far the terms are from a record's texts, or Infinity if a term is in none of them.
 * The texts are in lower case, and the most telling comes first. Within a text, a term counts most if it is
 * the whole text, and then if it starts the text.
 */
function searchDistance(texts, terms) {
  let distance = 0;
  for (const term of terms) {
    const exactIndex = texts.indexOf(term);
    const index = texts.findIndex((text) => text.includes(term));
    if (index < 0) return Infinity;
    const partDistance = 2 * index + (texts[index].startsWith(term) ? 1 : 2);
    distance += exactIndex < 0 ? partDistance : Math.min(2 * exactIndex, partDistance);
  }
  return distance;
}

/** Wrap each of the terms in the node's text in <mark>. A term such as orders.status also marks its parts. */
function highlight(node, terms) {
  if (!terms.length) return node;
  const words = [...new Set(terms.flatMap((term) => [term, ...term.split(".").filter(Boolean)]))];
  const escaped = words
    .sort((first, second) => second.length - first.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.join("|")})`, "i");
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
  const textNodes = [];
  while (walker.nextNode()) textNodes.push(walker.currentNode);
  for (const textNode of textNodes) {
    // Splitting on a group puts the matches at the odd indexes.
    const pieces = textNode.data.split(pattern);
    if (pieces.length === 1) continue;
    const marked = pieces.map((piece, index) => (index % 2 ? element("mark", piece) : piece));
    textNode.replaceWith(element("span", marked));
  }
  return node;
}
