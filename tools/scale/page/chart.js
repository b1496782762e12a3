// Draws charts of lines, and of stacked bars, over the number of ranks.

const WIDTH = 600, HEIGHT = 330;
const LEFT = 74, RIGHT = WIDTH - 24, TOP = 50, BOTTOM = HEIGHT - 46;
// The room that a label needs along an axis, and a legend's entry for each letter.
const LABEL_WIDTH = 34, LABEL_HEIGHT = 22, LETTER_WIDTH = 7;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const label = (x, y, text, attributes = {}) =>
  shape("text", { x, y, "text-anchor": "middle", ...attributes }, text);

// An axis has `ticks`, and `at` turns a value into a position between `from` and `to`.
function linearAxis(highest, from, to) {
  const decade = 10 ** Math.floor(Math.log10(highest / 6));
  const step = decade * [1, 2, 5, 10].find((factor) => highest / (factor * decade) <= 6);
  const count = Math.ceil(highest / step - 1e-9);
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => index * step),
    at: (value) => from + ((to - from) * value) / (count * step),
  };
}

function logarithmicAxis(values, steps, from, to) {
  const ladder = [];
  for (let power = -40; power <= 40; power++) ladder.push(...steps(power));
  const first = ladder.findIndex((tick) => tick > Math.min(...values) * 1.0001) - 1;
  const last = ladder.findIndex((tick) => tick >= Math.max(...values) / 1.0001);
  const ticks = ladder.slice(first, Math.max(last, first + 1) + 1);
  const span = Math.log(ticks[ticks.length - 1] / ticks[0]);
  return { ticks, at: (value) => from + ((to - from) * Math.log(value / ticks[0])) / span };
}

const DOUBLINGS = (power) => [2 ** power];
const DECADES = (power) => [1, 2, 5].map((digit) => digit * 10 ** power);

// Keeps the last item, and before it those that leave room for their labels.
function spacedOut(items, positionOf, room) {
  let previous = Infinity;
  return [...items].reverse().filter((item) => {
    if (Math.abs(positionOf(item) - previous) < room) return false;
    previous = positionOf(item);
    return true;
  });
}

const ranksText = (sample) => `${sample.ranks}${sample.crowded ? "*" : ""}`;

function frame(title, samples, xOf, yAxis, yText) {
  const svg = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title });
  for (const tick of spacedOut(yAxis.ticks, yAxis.at, LABEL_HEIGHT)) {
    const y = yAxis.at(tick);
    svg.append(shape("path", { class: "grid", d: `M${LEFT} ${y}H${RIGHT}` }),
      label(LEFT - 8, y + 4, yText(tick), { "text-anchor": "end" }));
  }
  for (const sample of spacedOut(samples, xOf, LABEL_WIDTH)) {
    svg.append(shape("path", { class: "frame", d: `M${xOf(sample)} ${BOTTOM}v5` }),
      label(xOf(sample), BOTTOM + 20, ranksText(sample)));
  }
  svg.append(shape("path", { class: "frame", d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}` }),
    label((LEFT + RIGHT) / 2, BOTTOM + 40, "Ranks"));
  return svg;
}

function drawLegend(svg, entries, keyOf) {
  let x = LEFT;
  for (const entry of entries) {
    svg.append(keyOf(entry, x), label(x + 32, 18, entry.name, { "text-anchor": "start" }));
    x += 52 + LETTER_WIDTH * entry.name.length;
  }
}

const stroke = (curve, d) =>
  shape("path", { class: "curve", d, stroke: curve.color, "stroke-dasharray": curve.dashes });

// The last of `curves` is the measured one, and gets marks. Each has `points` of [ranks, value].
function lineChart({ title, samples, curves, text, steps, hasLogarithmicRanks }) {
  const ranks = samples.map((sample) => sample.ranks);
  const values = curves.flatMap((curve) => curve.points.map(([, value]) => value));
  const x = hasLogarithmicRanks
    ? logarithmicAxis(ranks, DOUBLINGS, LEFT + 34, RIGHT - 8)
    : { at: (value) => LEFT + ((RIGHT - 8 - LEFT) * value) / Math.max(...ranks) };
  const y = steps ? logarithmicAxis(values, steps, BOTTOM - 10, TOP)
    : linearAxis(Math.max(...values), BOTTOM, TOP);
  const svg = frame(title, samples, (sample) => x.at(sample.ranks), y, text);
  for (const curve of curves) {
    const corners = curve.points.map(([count, value]) => `${x.at(count)} ${y.at(value)}`);
    svg.append(stroke(curve, `M${corners.join("L")}`));
  }
  const { points, color } = curves[curves.length - 1];
  points.forEach(([count, value], index) => svg.append(shape("circle",
    { cx: x.at(count), cy: y.at(value), r: 4, stroke: color, "stroke-width": 2,
      fill: samples[index].crowded ? "white" : color },
    shape("title", {}, `-n ${count}: ${text(value)}`))));
  for (const [count, value] of spacedOut(points, ([count]) => x.at(count), 1.5 * LABEL_WIDTH)) {
    svg.append(label(x.at(count), y.at(value) - 10, text(value), { class: "value" }));
  }
  drawLegend(svg, [...curves].reverse(), (curve, left) => stroke(curve, `M${left} 14h26`));
  return svg;
}

// Each of `parts` names the `key` of a sample that holds its share.
function shareChart({ title, samples, parts, text }) {
  const pitch = (RIGHT - LEFT) / samples.length;
  const width = Math.min(0.75 * pitch, 64);
  const xOf = (sample) => LEFT + pitch * (samples.indexOf(sample) + 0.5);
  const y = linearAxis(1, BOTTOM, TOP);
  const svg = frame(title, samples, xOf, y, text);
  for (const sample of samples) {
    let top = BOTTOM;
    for (const part of parts) {
      const share = sample[part.key];
      const height = share * (BOTTOM - TOP);
      top -= height;
      svg.append(shape("rect",
        { x: xOf(sample) - width / 2, y: top, width, height, fill: part.color },
        shape("title", {}, `${part.name}: ${text(share)}`)));
      if (height < 14 || width < LABEL_WIDTH) continue;
      svg.append(label(xOf(sample), top + height / 2 + 4, text(share),
        { class: "share", style: `fill: ${part.ink}` }));
    }
  }
  drawLegend(svg, parts, (part, x) =>
    shape("rect", { x: x + 12, y: 7, width: 14, height: 14, fill: part.color }));
  return svg;
}
