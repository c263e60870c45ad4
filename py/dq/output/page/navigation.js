// Shows the page that the address names, and keeps the reader's place for the Back button.

const main = document.getElementById("content");
const { project: projectName, companion: companionFile } = document.querySelector("[name=dq-page]").dataset;
const DAY_IN_MILLISECONDS = 24 * 60 * 60 * 1000;
const MAX_PLACES_KEPT = 30;

/** Return the address of a page in the dictionary, or in the report. It is null if that was not written. */
const companionAddress = (page = "", query = {}) =>
  companionFile ? companionFile + pageAddress(page, query) : null;

function missingPage(noun) {
  const firstPageLink = element("a", { href: pageAddress("") }, "Go to the first page.");
  return [
    element("h1", `No such ${noun}`),
    element("p", `This file has no ${noun} at this address. `, firstPageLink),
  ];
}

/** Show a time in the header. A file may be read long after it was made, so its age is worked out here. */
function showStamp(isoTime, prefix = "") {
  const stamp = document.getElementById("stamp");
  if (!isoTime) return setChildren(stamp, "Time unknown");
  const daysOld = Math.floor((Date.now() - new Date(isoTime)) / DAY_IN_MILLISECONDS);
  const ageWarning = daysOld >= 2 && [
    " ",
    element("span.pill.warning", `${formatCount(daysOld, "day")} old`),
  ];
  return setChildren(stamp, prefix, formatTime(isoTime), ageWarning);
}

function showTabs(tabs, companionTitle, currentPage) {
  const links = tabs.map(({ page, title, count }) => {
    const attributes = { href: pageAddress(page), "aria-current": page === currentPage && "page" };
    return element("a", attributes, title, count !== undefined && element("small", formatNumber(count)));
  });
  const companionLink = companionFile && element("a", { href: companionAddress() }, companionTitle);
  setChildren(document.getElementById("nav"), links, companionLink);
}

/**
 * Draw the page at the current address, and from then on follow the address.
 *
 * `pages` maps a page's name to a function from the address's query to its nodes, which may be async. One of
 * the nodes has the <h1>. If one has the attribute data-linked, the page opens there.
 * A tab is { page, title, count }, and `companionTitle` names the link to the other file.
 */
function startNavigation({ pages, tabs, companionTitle }) {
  // The pages that the reader has left, by their entry in the browser's history. Going back shows the very
  // same nodes, so long lists are as long as they were.
  const places = new Map();
  let shownEntry = null;

  function keepPlace() {
    places.delete(shownEntry);
    places.set(shownEntry, { nodes: [...main.childNodes], top: scrollY, focused: document.activeElement });
    if (places.size > MAX_PLACES_KEPT) places.delete(places.keys().next().value);
  }

  /** There is no event when the file has just been opened. */
  async function showPage(event) {
    if (shownEntry) keepPlace();
    shownEntry = null;
    const address = location.hash;
    const [, page, search] = address.match(/^#?\/?([^?]*)\??(.*)$/s);
    const query = Object.fromEntries(new URLSearchParams(search));
    const place = places.get(history.state?.entry);
    const nodes = place?.nodes ?? (await (pages.has(page) ? pages.get(page)(query) : missingPage("page")));
    // The reader may have moved on while the page was being drawn.
    if (location.hash !== address) return;
    shownEntry = history.state?.entry ?? `${performance.timeOrigin} ${performance.now()}`;
    history.replaceState({ ...history.state, entry: shownEntry }, "");
    setChildren(main, nodes);
    showTabs(tabs, companionTitle, page);
    document.title = main.querySelector("h1").textContent + (page ? ` · ${projectName}` : "");

    if (!place)
      history.state.rowCounts?.forEach((rowCount, index) => moreButtons()[index]?.drawUpTo(rowCount));
    const top = place?.top ?? history.state.top;
    const linked = top === undefined ? main.querySelector("[data-linked]") : null;
    const focused = main.contains(place?.focused ?? null) ? place.focused : (linked ?? (event && main));
    focused?.focus({ preventScroll: true });
    scrollTo(0, top ?? 0);
    linked?.scrollIntoView({ block: "center" });
  }

  history.scrollRestoration = "manual";
  // A reload or a link to another file loses the nodes, and then only the history can keep the place.
  function writePlaceToHistory() {
    const rowCounts = moreButtons().map((button) => button.rowCount);
    history.replaceState({ ...history.state, top: scrollY, rowCounts }, "");
  }
  addEventListener("click", ({ target }) => target.closest("a") && writePlaceToHistory());
  addEventListener("beforeunload", writePlaceToHistory);
  // Following the skip link would change the address, and with it the page.
  document.getElementById("skip").addEventListener("click", (event) => {
    event.preventDefault();
    main.focus();
  });
  addEventListener("hashchange", showPage);
  showPage();
}
