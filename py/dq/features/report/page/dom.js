// Making elements, and words for numbers. Text only ever becomes a text node or an attribute's value.

const SVG = new Set(["svg", "path", "line", "rect", "circle", "text", "title"]);

/** h("a.name.soft", {href}, ...children). The attributes may be left out. Empty children are skipped. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const node = SVG.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""));
  return node;
}

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const SMALL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

const number = (value) => (Math.abs(value) < 1 ? SMALL : WHOLE).format(value);
const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const signed = (value, digits = 0) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
const day = (text) => DAY.format(new Date(text));
const moment = (text) => `${MOMENT.format(new Date(text))} UTC`;
const sentence = (text) => text.replace(/^[a-z](?=[a-z]*( |$))/, (letter) => letter.toUpperCase());
const joined = (...parts) => parts.flat().filter(Boolean).join(" · ");

/** An address in this file, such as #/checks?result=failed. */
function address(page, state = {}) {
  const query = new URLSearchParams(Object.entries(state).filter(([, value]) => value)).toString();
  return `#/${page}${query && "?" + query}`;
}

const card = (title, aside, ...children) => h("section.card", h("header", h("h2", title), aside), children);
const empty = (text) => h("p.empty", text);
const facts = (pairs) => h("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

function code(text, what) {
  const block = h("pre", { tabindex: 0 }, text);
  async function copy({ target }) {
    getSelection().selectAllChildren(block);
    target.textContent = await Promise.resolve().then(() => navigator.clipboard.writeText(text)).then(() => "Copied", () => "Selected");
  }
  return h("div.code", block, h("button", { type: "button", "aria-label": `Copy ${what}`, onclick: copy }, "Copy"));
}

/** Draws `items` into `holder` a page at a time, so that a long list costs no more than a short one. */
function paged(holder, items, draw, size = 50) {
  const button = h("button.more", { type: "button", onclick: () => next()?.querySelector("a")?.focus() });
  function next() {
    const drawn = items.slice(holder.children.length, holder.children.length + size).map(draw);
    holder.append(...drawn);
    const left = items.length - holder.children.length;
    button.textContent = `Show ${number(Math.min(left, size))} more of ${number(left)}`;
    button.style.display = left ? "" : "none";
    return drawn[0];
  }
  holder.replaceChildren();
  next();
  return button;
}
