// The table of who waited for whom, by source line.

const MOST_DELAYS = 50;
const MOST_NAMED_RANKS = 3;

function delayEntries() {
  const entries = new Map();
  for (const [kind, track, lateSite, waitingSite, time] of run.delays) {
    const [late, waiting] = [run.sites[lateSite], run.sites[waitingSite]];
    const key = JSON.stringify([kind, late.call, late.place, waiting.call, waiting.place]);
    const entry = entries.get(key) ?? { kind, late, waiting, time: 0, byTrack: new Map() };
    entry.time += time;
    entry.byTrack.set(track, time + (entry.byTrack.get(track) ?? 0));
    entries.set(key, entry);
  }
  return [...entries.values()].sort((a, b) => b.time - a.time).slice(0, MOST_DELAYS);
}

function lateRanks(entry) {
  const tracks = [...entry.byTrack].sort((a, b) => b[1] - a[1]);
  const more = tracks.splice(MOST_NAMED_RANKS).length;
  const share = ([track, time]) =>
    `${shortName(run.tracks[track])} (${Math.round((100 * time) / entry.time)}%)`;
  return tracks.map(share).join(", ") + (more ? ` and ${more} more` : "");
}

function showDelays() {
  const siteCell = (site) => element("td", {}, site.call, placeElement(site.place, [site]));
  const lines = delayEntries().map((entry) => element("tr", {},
    element("td", { className: "number" }, timeText(entry.time)),
    element("td", { className: "word" }, entry.kind),
    element("td", {}, lateRanks(entry)),
    siteCell(entry.late),
    siteCell(entry.waiting),
  ));
  const names = ["Cause", "Late ranks", "Came late to", "Others waited in"];
  const headings = element("tr", {},
    element("th", { className: "number" }, "Lost"),
    ...names.map((name) => element("th", {}, name)),
  );
  byId("delays").replaceChildren(headings, ...lines);
  byId("delays-section").hidden = lines.length === 0;
}

showDelays();
