// Zooming, moving and pointing at the timeline.

const SHORTEST_SPAN = 200;
const MOST_LISTED_MESSAGES = 6;

function showRange(start, span) {
  view.span = Math.min(Math.max(span, SHORTEST_SPAN), run.duration);
  view.start = Math.min(Math.max(start, 0), run.duration - view.span);
  drawTimeline();
}

// The time `fixed` stays where it is on the screen.
function zoom(factor, fixed = view.start + view.span / 2) {
  const span = Math.max(view.span * factor, SHORTEST_SPAN);
  showRange(fixed - ((fixed - view.start) * span) / view.span, span);
}

function move(fraction) {
  showRange(view.start + fraction * view.span, view.span);
}

function describeMessages(call, rowIndex) {
  const isDuring = (time) => time >= call.start && time <= call.end;
  const line = (verb, arrow, peer) =>
    `${verb} ${rows[peer].track.name}: ${bytesText(arrow.bytes)}, tag ${arrow.tag}`;
  const sent = arrows.filter((arrow) => arrow.from === rowIndex && isDuring(arrow.start));
  const received = arrows.filter((arrow) => arrow.to === rowIndex && isDuring(arrow.end));
  const lines = [
    ...sent.map((arrow) => line("to", arrow, arrow.to)),
    ...received.map((arrow) => line("from", arrow, arrow.from)),
  ];
  const more = lines.splice(MOST_LISTED_MESSAGES).length;
  return more ? [...lines, `and ${more} more messages`] : lines;
}

function describeCall(call, rowIndex) {
  return [
    `${rows[rowIndex].track.name}: ${call.site.call} at ${call.site.place}`,
    `${timeText(call.end - call.start)}, of which ${timeText(call.waiting)} waiting`,
    ...(call.repeats > 1 ? [`${countText(call.repeats)} calls in a row`] : []),
    ...(call.isUnfinished ? ["never returned"] : []),
    ...describeMessages(call, rowIndex),
    ...(hasCallers(call.site) ? ["", call.site.stack.trimEnd()] : []),
  ].join("\n");
}

function showTooltip(event) {
  const rowIndex = Math.floor((event.offsetY - AXIS_HEIGHT) / rowHeight);
  const calls = rows[rowIndex]?.calls ?? [];
  const call = calls[firstEndingAfter(calls, timeAt(event.offsetX - 1))];
  const tooltip = byId("tooltip");
  tooltip.hidden = !call || call.start > timeAt(event.offsetX + 1);
  if (tooltip.hidden) return;
  tooltip.textContent = describeCall(call, rowIndex);
  tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20)}px`;
  tooltip.style.top = `${event.clientY + 16}px`;
}

function showLegend() {
  const entry = (name, color) =>
    element("li", {}, element("i", { style: `background: ${color}` }), name);
  const used = FAMILIES.filter((family) => run.sites.some((site) => site.family === family));
  byId("legend").append(
    ...used.map((family) => entry(family.name, family.color)),
    entry("pale: waiting", "#d0d5dd"),
    entry("critical path", CRITICAL_COLOR),
  );
}

const KEY_ACTIONS = {
  "+": () => zoom(0.5),
  "-": () => zoom(2),
  ArrowLeft: () => move(-0.2),
  ArrowRight: () => move(0.2),
};

canvas.onwheel = (event) => {
  event.preventDefault();
  zoom(1.002 ** event.deltaY, timeAt(event.offsetX));
  move(event.deltaX / view.width);
};
canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
canvas.onpointermove = (event) => {
  if (event.buttons) move(-event.movementX / view.width);
  else showTooltip(event);
};
canvas.onpointerleave = () => (byId("tooltip").hidden = true);
canvas.onkeydown = (event) => KEY_ACTIONS[event.key]?.();
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);
byId("zoom-all").onclick = () => showRange(0, run.duration);
new ResizeObserver(drawTimeline).observe(byId("timeline-section"));

showLegend();
drawTimeline();
