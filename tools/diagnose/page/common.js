// What the parts of the page share. Text from the run only ever becomes text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function sum(items, valueOf) {
  return items.reduce((total, item) => total + valueOf(item), 0);
}

function withUnit(value, step, units) {
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`;
}

const TIME_UNITS = ["ns", "µs", "ms", "s"];
const timeText = (nanoseconds) => withUnit(nanoseconds, 1000, TIME_UNITS);
const bytesText = (bytes) => withUnit(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const countText = (count) => count.toLocaleString("en");

// A number in the first world, and the track's whole name in a spawned one.
const shortName = (track) => track.name.replace(/^rank /, "");

const MOST_STACKS = 8;
const hasCallers = (site) => site.stack.trimEnd().includes("\n");

// A place, which unfolds into the stacks that lead to it, the costliest first.
function placeElement(place, sites) {
  const name = element("code", {}, place);
  const called = sites.filter(hasCallers).sort((a, b) => b.time - a.time);
  if (called.length === 0) return element("div", {}, name);
  const details = element("details", {}, element("summary", {}, name));
  const stack = (site) => element("pre", {},
    `${countText(site.calls)} calls, ${timeText(site.time)}:\n${site.stack}`);
  details.addEventListener("toggle", () => {
    const more = called.splice(MOST_STACKS).length;
    details.append(...called.map(stack), more ? `and ${more} more stacks` : "");
  }, { once: true });
  return details;
}
