// Appended to a report. Uses the page as a reader would, and leaves what it saw in the document.
{
  const texts = (selector) => [...document.querySelectorAll(selector)].map((n) => n.textContent);
  const cells = (id) => [...byId(id).rows].map((row) => [...row.cells].map((c) => c.textContent));
  const choose = (id, value) => {
    byId(id).value = value;
    byId(id).dispatchEvent(new Event("change"));
  };
  const pointAt = (name, rowIndex) => {
    const call = rows[rowIndex].calls.find((each) => each.site.call === name);
    const box = canvas.getBoundingClientRect();
    showRange(call.start, call.end - call.start);
    const clientX = box.left + xOf((call.start + call.end) / 2);
    const clientY = box.top + topOf(rowIndex + 0.5);
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
    return byId("tooltip").textContent;
  };

  const seen = {
    failure: byId("failure").textContent,
    summary: texts("#summary dd"),
    bytes: cells("traffic"),
    byLine: cells("profile"),
    delays: cells("delays"),
    communicators: texts("#communicators li"),
    nested: texts("#communicators li li li"),
    images: document.images.length,
  };
  const whole = canvas.toDataURL();
  canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: -500, clientX: 400 }));
  seen.zoomed = view.span < run.duration && canvas.toDataURL() !== whole;
  byId("zoom-all").click();
  seen.restored = view.span === run.duration;
  seen.tooltip = pointAt("MPI_Sendrecv", 1);
  choose("measure", "messages");
  seen.messages = cells("traffic");
  choose("grouping", "call");
  seen.byCall = cells("profile");
  document.body.replaceChildren(element("output", {}, JSON.stringify(seen)));
}
