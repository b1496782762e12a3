// The title, the headline figures, and what went wrong or was dropped.

function showNotice(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

function showSummary() {
  const threadTime = run.duration * sum(run.tracks, (track) => track.threads);
  const share = (key) => `${Math.round((100 * sum(run.sites, (site) => site[key])) / threadTime)}%`;
  const sent = run.tracks.flatMap((track) => track.sent);
  const cpus = run.sharedCpus === 1 ? "one CPU" : `${run.sharedCpus} CPUs`;
  const crowding = run.sharedCpus ? `, also for turns on ${cpus}` : "";
  const figures = {
    Ranks: countText(run.tracks.length),
    [run.virtual ? "Virtual time" : "Duration"]: timeText(run.duration),
    "In MPI": share("time"),
    [`Waiting${crowding}`]: share("waiting"),
    Messages: countText(sum(sent, ([, messages]) => messages)),
    Sent: bytesText(sum(sent, ([, , bytes]) => bytes)),
  };
  for (const [name, value] of Object.entries(figures)) {
    byId("summary").append(element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  }
  document.title = `${run.command} - RingMPI report`;
  byId("command").textContent = run.command;
  showNotice("failure", run.failure);
  showNotice("losses", run.losses);
}

showSummary();
