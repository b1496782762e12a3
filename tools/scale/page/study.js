// The four charts and the table of a scaling study.

const samples = run.runs;
const baseline = samples[0];
const largest = samples[samples.length - 1];
const isWeak = run.scaling === "weak";
const onBaseline = `on ${baseline.ranks} rank${baseline.ranks === 1 ? "" : "s"}`;

const secondsText = (seconds) => (seconds > 0 ? timeText(seconds * 1e9) : "0");
const numberText = (value) => String(Number(value.toPrecision(value >= 1000 ? 4 : 3)));
const percentText = (share) => `${Math.round(100 * share)}%`;
const idealSpeedup = (ranks) => ranks / baseline.ranks;

function fittedSpeedup(ranks) {
  const parallel = 1 - run.serial;
  return isWeak ? run.serial + parallel * idealSpeedup(ranks)
    : 1 / (run.serial + parallel / idealSpeedup(ranks));
}

// `quantity` turns a speed-up on some ranks into what the chart shows.
function curvesOf(quantity) {
  const STEPS = 100;
  const smooth = (speedupOn) => Array.from({ length: STEPS + 1 }, (_, step) => {
    const ranks = baseline.ranks * idealSpeedup(largest.ranks) ** (step / STEPS);
    return [ranks, quantity(speedupOn(ranks), ranks)];
  });
  const curves = [{ name: "Ideal", color: "#7b8694", dashes: "7 5", points: smooth(idealSpeedup) }];
  if (run.serial !== undefined) {
    const name = `${isWeak ? "Gustafson" : "Amdahl"}, ${(100 * run.serial).toFixed(1)}% serial`;
    curves.push({ name, color: "#d55e00", dashes: "2 3", points: smooth(fittedSpeedup) });
  }
  const points = samples.map(({ ranks, speedup }) => [ranks, quantity(speedup, ranks)]);
  return [...curves, { name: "Measured", color: "#2469c4", dashes: "none", points }];
}

const section = (title, meaning, content, className = "") => element("section", { className },
  element("h2", {}, title), meaning && element("p", { className: "quiet" }, meaning), content);

function lineSection(title, meaning, quantity, text, steps) {
  const isLogarithmic = byId("axes").value === "logarithmic";
  return section(title, meaning, lineChart({ title, samples, curves: curvesOf(quantity), text,
    steps: isLogarithmic && steps, hasLogarithmicRanks: isLogarithmic }));
}

function speedupSection() {
  const meaning = isWeak ? `Work done in a second, over that ${onBaseline}.`
    : `How many times faster than ${onBaseline}.`;
  const chart = lineSection(isWeak ? "Scaled speed-up" : "Speed-up", meaning,
    (speedup) => speedup, numberText, DOUBLINGS);
  chart.append(element("p", {}, run.law || ""));
  return chart;
}

function timeSection() {
  const meaning = isWeak ? "The work grows with the ranks, so ideally the time stays the same."
    : "The work is fixed, so ideally twice the ranks take half the time.";
  const seconds = (speedup, ranks) =>
    (baseline.seconds * (isWeak ? idealSpeedup(ranks) : 1)) / speedup;
  return lineSection("Time", meaning, seconds, secondsText, isWeak ? null : DECADES);
}

const efficiencySection = () => lineSection("Efficiency",
  "The speed-up as a share of the ideal one.",
  (speedup, ranks) => speedup / idealSpeedup(ranks), percentText, null);

function splitSection() {
  const title = "Where the time goes";
  const parts = [
    { key: "computing", name: "Computing", color: "#2469c4", ink: "white" },
    { key: "communicating", name: "Communicating", color: "#e69f00", ink: "black" },
    { key: "waiting", name: "Waiting", color: "#cfd6df", ink: "black" },
  ];
  return section(title,
    "The average rank is outside MPI, moves data, or waits for another rank.",
    shareChart({ title, samples, parts, text: percentText }));
}

function tableSection() {
  const columns = {
    Ranks: ranksText,
    Time: (sample) => secondsText(sample.seconds),
    "Speed-up": (sample) => sample.speedup.toFixed(2),
    Efficiency: (sample) => percentText(sample.efficiency),
    Computing: (sample) => percentText(sample.computing),
    Communicating: (sample) => percentText(sample.communicating),
    Waiting: (sample) => percentText(sample.waiting),
  };
  const row = (tag, figures, command) => element("tr", {},
    ...figures.map((text) => element(tag, { className: "number" }, text)),
    element(tag, {}, command));
  const rows = samples.map((sample) => row("td",
    Object.values(columns).map((textOf) => textOf(sample)), element("code", {}, sample.command)));
  const table = element("table", { className: "figures" },
    row("th", Object.keys(columns), "Command"), ...rows);
  return section("Runs", "", table, "wide");
}

function showSections() {
  document.querySelector("main").replaceChildren(speedupSection(), splitSection(), timeSection(),
    efficiencySection(), tableSection());
}

document.title = `${run.command} - RingMPI scaling`;
byId("command").textContent = run.command;
byId("description").textContent = run.description;
for (const [id, text] of [["failure", run.failure], ["losses", run.crowding]]) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}
byId("axes").addEventListener("change", showSections);
showSections();
