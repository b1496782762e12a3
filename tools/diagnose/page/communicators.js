// The tree of communicators, each under the one that it was made from.

// Joins what the members recorded about each.
function gatherCommunicators() {
  const communicators = new Map();
  for (const track of run.tracks) {
    for (const record of track.comms) {
      const comm = communicators.get(record.id) ?? { ...record, members: [] };
      comm.name ||= record.name;
      comm.members[record.rank] = track;
      communicators.set(record.id, comm);
    }
  }
  return communicators;
}

// Such as "0–3, 6", in the order of the communicator's ranks.
function membersText(comm) {
  const ranges = [];
  for (let rank = 0; rank < comm.size; rank++) {
    const track = comm.members[rank];
    const previous = comm.members[rank - 1];
    const follows = track && previous && track === run.tracks[run.tracks.indexOf(previous) + 1];
    if (follows && track.rank > 0) ranges.at(-1).last = `–${track.rank}`;
    else ranges.push({ first: track ? shortName(track) : "?", last: "" });
  }
  return ranges.map((range) => range.first + range.last).join(", ");
}

function shapeText(comm) {
  const axes = comm.shape.map((axis) => axis.length + (axis.periodic ? " (periodic)" : ""));
  if (comm.ndims > axes.length) axes.push("…");
  return `Cartesian ${axes.join(" × ") || "point"}`;
}

function communicatorItem(comm) {
  const facts = [`${comm.size > 1 ? "ranks" : "rank"} ${membersText(comm)}`];
  if (comm.remoteSize) facts.push(`intercommunicator to ${comm.remoteSize} more`);
  if (comm.shape) facts.push(shapeText(comm));
  const site = run.sites[comm.site];
  return element("li", {},
    element("b", {}, comm.name || comm.label), ` ${facts.join(" · ")}`,
    element("div", { className: "quiet" }, site ? `${site.call} at ${site.place}` : ""),
    comm.children,
  );
}

function showCommunicators() {
  const communicators = gatherCommunicators();
  for (const comm of communicators.values()) comm.children = element("ul", {});
  for (const comm of communicators.values()) {
    const list = communicators.get(comm.parent)?.children ?? byId("communicators");
    list.append(communicatorItem(comm));
  }
}

showCommunicators();
