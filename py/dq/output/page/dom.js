// Builds elements and formats numbers and dates.
// Text only ever becomes a text node or an attribute's value, so it cannot be read as HTML.

const SVG_TAGS = new Set(["svg", "path", "line", "rect", "circle", "text"]);

/** Make an element, as in element("a.name.soft", { href }, ...children). The attributes may be left out. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return setChildren(node, children);
}

/** Replace the node's children. Arrays are flattened, and null, undefined, false and "" are skipped. */
function setChildren(node, ...children) {
  node.replaceChildren(
    ...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""),
  );
  return node;
}

const NUMBER_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const FRACTION_FORMAT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const LONG_DAY_FORMAT = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: "UTC" });
const TIME_FORMAT = new Intl.DateTimeFormat("en-GB", {
  dateStyle: "medium",
  timeStyle: "short",
  timeZone: "UTC",
});

const formatNumber = (number) => (Math.abs(number) < 1 ? FRACTION_FORMAT : NUMBER_FORMAT).format(number);
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatSigned = (number, decimals = 0) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(decimals);
const formatDay = (isoDate) => DAY_FORMAT.format(new Date(isoDate));
const formatTime = (isoTime) => `${TIME_FORMAT.format(new Date(isoTime))} UTC`;
const joinFacts = (...facts) => facts.flat().filter(Boolean).join(" · ");

/** Capitalize the first word, unless it looks like an identifier such as order_id. */
const capitalize = (text) => text.replace(/^[a-z](?=[a-z]*( |$))/, (letter) => letter.toUpperCase());

/** Return the address of a page in this file, such as #/checks?result=failed. */
function pageAddress(page, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return search ? `#/${page}?${search}` : `#/${page}`;
}

const card = (title, aside, ...children) =>
  element("section.card", element("header", element("h2", title), aside), children);
const sideNote = (text) => element("span.soft.small", text);
const emptyNote = (text) => element("p.empty", text);
const tableHead = (headings) =>
  element(
    "thead",
    element(
      "tr",
      headings.map((heading) => element("th", { scope: "col" }, heading)),
    ),
  );

/** List [name, value] pairs, leaving out those with no value. */
function factList(pairs) {
  const rows = pairs
    .filter(([, value]) => value)
    .map(([name, value]) => [element("dt", name), element("dd", value)]);
  return element("dl.facts", rows);
}

/** Show code with a button that copies it, or only selects it where the browser allows no copying. */
function codeBlock(code, description) {
  const block = element("pre", { tabindex: 0 }, code);
  async function copy({ target: button }) {
    getSelection().selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(code);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  }
  const attributes = { type: "button", "aria-label": `Copy ${description}`, onclick: copy };
  return element("div.code", block, element("button", attributes, "Copy"));
}

const MAX_ROWS_PRINTED = 2000;

/**
 * Draw the first page of `records` into `container`, and return the button that draws the next.
 * A long list thus costs no more than a short one. The button also has the list's `rowCount`, and `drawUpTo`.
 */
function paginate(container, records, drawRow, pageSize = 50) {
  /** Return the first of the new rows. */
  function drawMore(count) {
    const start = container.children.length;
    const rows = records.slice(start, start + count).map((record, index) => drawRow(record, start + index));
    container.append(...rows);
    const remaining = records.length - container.children.length;
    button.textContent =
      remaining > pageSize ? `Show ${pageSize} more of ${formatNumber(remaining)}` : `Show ${remaining} more`;
    button.rowCount = container.children.length;
    button.hidden = !remaining;
    return rows[0];
  }
  const button = element("button.more", {
    type: "button",
    onclick: () => drawMore(pageSize)?.querySelector("a")?.focus(),
  });
  button.drawUpTo = (rowCount) => drawMore(Math.max(0, rowCount - container.children.length));
  container.replaceChildren();
  drawMore(pageSize);
  return button;
}

const moreButtons = () => [...document.querySelectorAll("button.more")];

// Paper has no button to show more.
addEventListener("beforeprint", () => moreButtons().forEach((button) => button.drawUpTo(MAX_ROWS_PRINTED)));
