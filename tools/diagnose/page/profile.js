// The table of time by call and source line, with waiting shown apart.

function profileEntries(byLine) {
  const entries = new Map();
  for (const site of run.sites.filter((each) => each.calls > 0)) {
    const place = byLine ? site.place : "";
    const key = `${site.call} ${place}`;
    const entry = entries.get(key) ??
      { call: site.call, place, sites: [], calls: 0, time: 0, waiting: 0, bytes: 0 };
    if (byLine) entry.sites.push(site);
    for (const figure of ["calls", "time", "waiting", "bytes"]) entry[figure] += site[figure];
    entries.set(key, entry);
  }
  return [...entries.values()].sort((a, b) => b.time - a.time);
}

function profileLine(entry, longest) {
  const working = entry.time - entry.waiting;
  const figures = [countText(entry.calls), ...[entry.time, working, entry.waiting].map(timeText)];
  figures.push(entry.bytes ? bytesText(entry.bytes) : "");
  const bar = (className, time) =>
    element("i", { className, style: `width: ${(100 * time) / longest}%` });
  return element("tr", {},
    element("td", {}, entry.call),
    element("td", { className: "place" }, placeElement(entry.place, entry.sites)),
    ...figures.map((figure) => element("td", { className: "number" }, figure)),
    element("td", { className: "bar" }, bar("working", working), bar("waiting", entry.waiting)),
  );
}

function showProfile() {
  const byLine = byId("grouping").value === "line";
  const entries = profileEntries(byLine);
  const headings = element("tr", {},
    element("th", {}, "Call"),
    element("th", {}, byLine ? "Place" : ""),
    ...["Calls", "Total", "Working", "Waiting", "Bytes"].map((name) =>
      element("th", { className: "number" }, name)),
    element("th", {}),
  );
  const lines = entries.map((entry) => profileLine(entry, entries[0].time));
  byId("profile").replaceChildren(headings, ...lines);
}

byId("grouping").onchange = showProfile;
showProfile();
