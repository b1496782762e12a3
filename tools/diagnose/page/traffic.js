// The heat map of who sends to whom. In a large job, neighbouring ranks share a cell.

const MOST_CELLS = 32;
const MOST_LABELLED_CELLS = 8;
const ranksPerCell = Math.ceil(run.tracks.length / MOST_CELLS);
const cellCount = Math.ceil(run.tracks.length / ranksPerCell);

function trafficMatrix() {
  const line = () => Array.from({ length: cellCount }, () => ({ messages: 0, bytes: 0 }));
  const matrix = Array.from({ length: cellCount }, line);
  const kinds = byId("traffic-kind").value.split(" ");
  run.tracks.forEach((track, sender) => {
    for (const [receiver, messages, bytes] of kinds.flatMap((kind) => track[kind])) {
      const cell = matrix[Math.floor(sender / ranksPerCell)][Math.floor(receiver / ranksPerCell)];
      cell.messages += messages;
      cell.bytes += bytes;
    }
  });
  return matrix;
}

function ranksOfCell(index) {
  const tracks = run.tracks.slice(index * ranksPerCell, (index + 1) * ranksPerCell);
  return tracks.length > 1 ? `${tracks[0].name} … ${tracks.at(-1).name}` : tracks[0].name;
}

function trafficHeading(index) {
  const isLabelled = index % Math.ceil(cellCount / 16) === 0;
  const text = isLabelled ? run.tracks[index * ranksPerCell].rank : "";
  return element("th", { title: ranksOfCell(index) }, text);
}

function trafficCell(cell, measure, largest, route) {
  const title = `${route}: ${countText(cell.messages)} messages, ${bytesText(cell.bytes)}`;
  if (!cell.messages) return element("td", { title });
  const heat = cell[measure] / largest;
  const style = `background: hsl(214 70% ${88 - 50 * heat}%); color: ${heat > 0.55 ? "white" : ""}`;
  const text = measure === "bytes" ? bytesText(cell.bytes) : countText(cell.messages);
  return element("td", { title, style }, cellCount <= MOST_LABELLED_CELLS ? text : "");
}

function showTraffic() {
  const measure = byId("measure").value;
  const matrix = trafficMatrix();
  const largest = Math.max(1, ...matrix.flat().map((cell) => cell[measure]));
  const lines = matrix.map((cells, from) => {
    const route = (to) => `From ${ranksOfCell(from)} to ${ranksOfCell(to)}`;
    const boxes = cells.map((cell, to) => trafficCell(cell, measure, largest, route(to)));
    return element("tr", {}, trafficHeading(from), ...boxes);
  });
  const headings = matrix.map((_, index) => trafficHeading(index));
  const table = byId("traffic");
  table.replaceChildren(element("tr", {}, element("th", {}), ...headings), ...lines);
  table.style.setProperty("--cell-height", `${Math.min(30, Math.floor(320 / cellCount))}px`);
  table.classList.toggle("dense", cellCount > 16);
  byId("traffic-note").textContent =
    "From the row's rank to the column's. A collective counts as if each rank sent its data " +
    "straight to those that get it, and a one-sided call from its origin to its target." +
    (ranksPerCell > 1 ? ` A cell covers ${ranksPerCell} ranks each way.` : "");
}

byId("measure").onchange = showTraffic;
byId("traffic-kind").onchange = showTraffic;
showTraffic();
