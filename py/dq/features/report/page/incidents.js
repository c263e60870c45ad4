// Shows incidents: as the rows of a list, and each on a page of its own.

const incidentAddress = (incident) => pageAddress("incident", { id: incident.id });
const incidentPill = ({ result }) => (result === "broken" ? pill("failed", "not built") : resultPill(result));
const incidentSeverityTag = ({ severity, checks: members }) =>
  severityTag({ severity, unscored: members.length > 0 && members.every((check) => check.unscored) });
const incidentFinding = (incident) => capitalize(incident.finding ?? incident.lead?.finding ?? "");

function incidentFacts(incident) {
  const { cause, isSuspected, isNew, since, lead } = incident;
  const causeWords = cause && [
    isSuspected ? "Suspected cause: " : "Likely cause: ",
    cause.tally ? assetLink(cause) : cause.label,
    " · ",
  ];
  const facts = joinFacts(
    incident.extent,
    ageWords(isNew, since),
    lead && carriedWords(lead),
    ownerWords(incident),
    incident.downstreamWords,
    incident.codeChange,
  );
  return element("p.soft.small", causeWords, facts);
}

/** A closed graph is laid out only when it is opened. */
function lineageDisclosure(incident, isOpen) {
  if (!incident.cause) return null;
  const graph = element("div", isOpen && incidentGraph(incident));
  const drawOnce = () => graph.hasChildNodes() || setChildren(graph, incidentGraph(incident));
  return element(
    "details",
    { open: isOpen, ontoggle: drawOnce },
    element("summary.soft.small", "Lineage"),
    graph,
  );
}

function incidentRow(incident, showsGraph) {
  return element(
    "li.incident",
    element("span.soft", incident.isWaived ? "" : incident.index + 1),
    element(
      "div.line",
      incidentPill(incident),
      incidentSeverityTag(incident),
      element("a.name", { href: incidentAddress(incident) }, incident.title),
    ),
    element("p", incidentFinding(incident)),
    waiverNote(incident),
    incidentFacts(incident),
    lineageDisclosure(incident, showsGraph),
  );
}

function incidentsPage(query) {
  const list = element("ol.rows");
  const footer = element("div");
  const view = {
    list,
    footer,
    drawRow: (incident) => incidentRow(incident, false),
    pageSize: 25,
    hasRecords: incidents.length > 0,
  };
  const bar = filterBar({
    page: "incidents",
    query,
    records: incidents,
    filters: {
      show: { valuesOf: ({ isWaived }) => [isWaived ? "waived" : "to fix"], choices: ["to fix", "waived"] },
      severity: { valuesOf: ({ severity }) => [severity], choices: SEVERITIES },
      owner: OWNER_FILTER,
    },
    searchableOf: (incident) => [
      incident.title,
      incident.id,
      incidentFinding(incident),
      incidentPill(incident).textContent,
      incident.extent,
      incident.waiver,
      incident.owners,
      incident.affected.map((node) => node.label),
    ],
    redraw: (matches, terms) => drawMatches(view, matches, terms),
    placeholder: "Name, result or owner",
  });
  const introduction =
    "An incident is all that one fault seems to have caused. The first to fix comes first.";
  return [listHeading("Incidents", introduction), bar.nodes, element("section.card", list, footer)];
}

function incidentMembersCard({ checks: members, buildIds = [] }) {
  const builds = report.brokenBuilds.filter((build) => buildIds.includes(build.id));
  const body = element("tbody");
  const list = element("ul.rows");
  return card(
    "Where it shows",
    sideNote("nearest to the cause first"),
    list,
    paginate(list, builds, brokenBuildRow, 10),
    element("table.checks", body),
    paginate(body, members, (check) => checkRow(check, ["result", "check", "severity"]), 20),
  );
}

async function incidentPage(query) {
  const incident = incidents.find(({ id }) => id === query.id);
  if (!incident) return missingPage("open incident");
  const { buildCommand, waiveCommand } = (await loadDetails()).incidents[incident.index];
  const waiveAdvice = "Replace TEXT with your reason, and DATE with the waiver's last day, as YYYY-MM-DD.";
  return [
    element("div", element("h1", capitalize(incident.title)), element("p.soft", `Incident ${incident.id}`)),
    element(
      "section.card.summary",
      element(
        "div.line",
        incidentPill(incident),
        incidentSeverityTag(incident),
        element("p.lead", incidentFinding(incident)),
      ),
      waiverNote(incident),
      incident.explanation && element("p", incident.explanation),
      incidentFacts(incident),
    ),
    incident.cause && card("Lineage", sideNote("from the cause to the exposures"), incidentGraph(incident)),
    incidentMembersCard(incident),
    commandCard("To see the error", buildCommand),
    commandCard("To accept it for a while", waiveCommand, waiveAdvice),
  ];
}
