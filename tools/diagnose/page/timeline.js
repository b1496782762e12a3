// Draws the timeline: a row for each thread of each rank, a box for each call, and an arrow for
// each message.

const AXIS_HEIGHT = 22;
const TICK_SPACING = 110;
const MOST_ARROWS = 400;
const CRITICAL_COLOR = "#d11a2a";
const FONT = "11px system-ui, sans-serif";

// A call belongs to the first family whose pattern fits its name.
const FAMILIES = [
  { name: "files", color: "#8a5a2b", pale: "#dcc6b0", pattern: /^MPI_File/ },
  { name: "one-sided", color: "#8548b8", pale: "#d7c1ea",
    pattern: /^MPI_(Win|R?put|R?get(_c)?$|.*accumulate|Fetch|Compare_and)/i },
  { name: "collective", color: "#d1660f", pale: "#f7cfa8",
    pattern: /barrier|bcast|gather|scatter|alltoall|reduce|scan/i },
  { name: "completion", color: "#16866f", pale: "#aedfd3", pattern: /^MPI_(Wait|Test)/ },
  { name: "point-to-point", color: "#2469c4", pale: "#b3cdf0",
    pattern: /send|recv|probe|start|pready|parrived/i },
  { name: "other", color: "#667080", pale: "#d0d5dd", pattern: /./ },
];

function readCall([start, duration, waiting, site, thread, repeats, isUnfinished]) {
  const end = start + duration;
  return { start, end, waiting, site: run.sites[site], thread, repeats, isUnfinished };
}

function makeRows() {
  const rows = [];
  for (const track of run.tracks) {
    track.firstRow = rows.length;
    for (let thread = 0; thread < track.threads; thread++) {
      rows.push({ track, label: thread ? `thread ${thread}` : track.name, calls: [] });
    }
    for (const call of track.calls.map(readCall)) {
      rows[track.firstRow + call.thread].calls.push(call);
    }
  }
  return rows;
}

function makeArrows(track) {
  return track.messages.map(([start, end, sender, senderThread, thread, bytes, tag]) => ({
    start, end, bytes, tag,
    from: run.tracks[sender].firstRow + senderThread,
    to: track.firstRow + thread,
  }));
}

for (const site of run.sites) {
  site.family = FAMILIES.find((family) => family.pattern.test(site.call));
}
const rows = makeRows();
const arrows = run.tracks.flatMap(makeArrows);
const canvas = byId("timeline");
const pen = canvas.getContext("2d");
const rowHeight = Math.max(2, Math.min(34, Math.floor(560 / rows.length)));
const labelWidth = 12 + 6.5 * Math.max(...rows.map((row) => row.label.length));
const view = { start: 0, span: run.duration, width: 0 };

const viewEnd = () => view.start + view.span;
const xOf = (time) => labelWidth + ((time - view.start) / view.span) * view.width;
const timeAt = (x) => view.start + ((x - labelWidth) / view.width) * view.span;
const topOf = (rowIndex) => AXIS_HEIGHT + rowIndex * rowHeight;

function firstEndingAfter(calls, time) {
  let [low, high] = [0, calls.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (calls[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

function fill(color, left, top, right, height) {
  const [from, to] = [Math.max(left, labelWidth), Math.min(right, labelWidth + view.width)];
  pen.fillStyle = color;
  if (to > from) pen.fillRect(from, top, to - from, height);
}

function label(text, left, right, middle, color = "#1d2430") {
  const from = Math.max(left, labelWidth) + 4;
  pen.fillStyle = color;
  if (rowHeight >= 14 && right - from > 6.5 * text.length) pen.fillText(text, from, middle);
}

// The log says how long a call waited but not when, so the pale part always comes first.
function drawWideCall(call, top, height) {
  const [left, right] = [xOf(call.start), xOf(call.end)];
  const woke = xOf(call.start + call.waiting);
  fill(call.site.family.pale, left, top, woke, height);
  fill(call.site.family.color, woke, top, right, height);
  if (right - left > 4) fill("white", right - 0.5, top, right, height);
  if (woke - left >= right - woke) label(call.site.call, left, woke, top + height / 2);
  else label(call.site.call, woke, right, top + height / 2, "white");
}

// Calls that are narrower than a pixel share one, whose strength shows how much of it they fill.
function drawRow(row, top, height) {
  const pixels = new Map();
  for (let i = firstEndingAfter(row.calls, view.start); row.calls[i]?.start <= viewEnd(); i++) {
    const call = row.calls[i];
    const width = xOf(call.end) - xOf(call.start);
    if (width >= 1) {
      drawWideCall(call, top, height);
    } else {
      const x = Math.floor(xOf(call.start));
      const { filled = 0, waited = 0 } = pixels.get(x) ?? {};
      const waiting = xOf(call.start + call.waiting) - xOf(call.start);
      pixels.set(x, { call, filled: filled + width, waited: waited + waiting });
    }
  }
  for (const [x, { call, filled, waited }] of pixels) {
    pen.globalAlpha = Math.min(1, 0.3 + filled);
    fill(call.site.family[waited > filled / 2 ? "pale" : "color"], x, top, x + 1, height);
  }
  pen.globalAlpha = 1;
}

function drawGap(track, top, height) {
  const [left, right] = [xOf(track.completeUntil), xOf(track.calls.at(-1)[0])];
  fill("#fff6dd", left, top, right, height);
  label("calls were dropped", left, right, top + height / 2);
}

function drawRows() {
  const margin = Math.floor(rowHeight / 5);
  const labelEvery = Math.ceil(14 / rowHeight);
  rows.forEach((row, index) => {
    const [top, height] = [topOf(index) + margin, rowHeight - 2 * margin];
    fill("#f3f5f8", 0, top, Infinity, height);
    if ("completeUntil" in row.track) drawGap(row.track, top, height);
    drawRow(row, top, height);
    pen.fillStyle = "#5f6b7a";
    if (index % labelEvery === 0) pen.fillText(row.label, 0, top + height / 2);
  });
}

function drawCriticalPath() {
  const thickness = Math.max(1, Math.floor(rowHeight / 10));
  for (const [track, start, end] of run.criticalPath) {
    if (end < view.start || start > viewEnd()) continue;
    const bottom = topOf(run.tracks[track].firstRow + 1) - Math.floor(rowHeight / 5);
    fill(CRITICAL_COLOR, xOf(start), bottom, xOf(end), thickness);
  }
}

function drawAxis() {
  const shortestStep = (view.span * TICK_SPACING) / view.width;
  const power = 10 ** Math.floor(Math.log10(shortestStep));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= shortestStep);
  const unit = Math.min(3, Math.floor(Math.log10(viewEnd()) / 3));
  const decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(step)));
  for (let tick = Math.ceil(view.start / step); tick * step < viewEnd(); tick++) {
    const x = xOf(tick * step);
    fill("#dde2e9", x, 2, x + 1, topOf(rows.length));
    pen.fillStyle = "#5f6b7a";
    const value = (tick * step) / 1000 ** unit;
    const text = `${value.toFixed(decimals)} ${TIME_UNITS[unit]}`;
    const fits = x + 4 + pen.measureText(text).width <= labelWidth + view.width;
    if (fits) pen.fillText(text, x + 4, 9);
  }
}

function traceArrow(arrow) {
  const [fromX, fromY] = [xOf(arrow.start), topOf(arrow.from + 0.5)];
  const [toX, toY] = [xOf(arrow.end), topOf(arrow.to + 0.5)];
  const angle = Math.atan2(toY - fromY, toX - fromX);
  pen.moveTo(fromX, fromY);
  pen.lineTo(toX, toY);
  for (const barb of [angle - 0.4, angle + 0.4]) {
    pen.moveTo(toX, toY);
    pen.lineTo(toX - 6 * Math.cos(barb), toY - 6 * Math.sin(barb));
  }
}

function drawArrows(visible) {
  pen.save();
  pen.beginPath();
  pen.rect(labelWidth, 0, view.width, topOf(rows.length));
  pen.clip();
  pen.beginPath();
  visible.forEach(traceArrow);
  pen.strokeStyle = "#1d243099";
  pen.stroke();
  pen.restore();
}

function drawTimeline() {
  canvas.style.height = `${topOf(rows.length)}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = topOf(rows.length) * devicePixelRatio;
  view.width = canvas.clientWidth - labelWidth;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = FONT;
  pen.textBaseline = "middle";
  drawAxis();
  drawRows();
  drawCriticalPath();

  const visible = arrows.filter(({ start, end }) => end >= view.start && start <= viewEnd());
  const hasRoom = visible.length <= MOST_ARROWS;
  if (hasRoom) drawArrows(visible);
  byId("view").textContent =
    `Showing ${timeText(view.span)} and ${countText(visible.length)} messages` +
    (hasRoom ? "." : ", whose arrows appear when you zoom in.");
}
