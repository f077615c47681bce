// Moving about the timeline, and going from a place in it to the source.
const [overview, threads, tip] = ["overview", "threads", "tip"].map(byId);
const NARROWEST = 12; // cycles
const OPENING_REFERENCES = 120; // in the first view
const OPENING_PER_LANE = 10;
const view = { me: recording.mes[0], from: 0, to: recording.cycles, picked: null, byKeys: false, now: null };
const viewScale = () => scaleOf(threads, view.from, view.to);

function redraw() {
  drawThreads(threads, viewScale(), view);
  const whole = scaleOf(overview, 0, recording.cycles);
  byId("frame").style.left = `${whole.x(view.from)}px`;
  byId("frame").style.width = `${whole.x(view.to) - whole.x(view.from)}px`;
  const [from, to] = [view.from, view.to].map((time) => cycleAt(Math.round(time)));
  byId("view").textContent = `${from} to ${to}`;
}

function show(from, cycles) {
  view.from = Math.min(Math.max(from, 0), recording.cycles - cycles);
  view.to = view.from + cycles;
  redraw();
}

// The time `about` keeps its place on the screen.
function zoom(factor, about = view.picked?.start) {
  if (!(about >= view.from && about <= view.to)) about = (view.from + view.to) / 2;
  const before = view.to - view.from;
  const cycles = Math.min(Math.max(before / factor, NARROWEST), recording.cycles);
  show(about - ((about - view.from) * cycles) / before, cycles);
}

const pan = (cycles) => show(view.from + cycles, view.to - view.from);

function reveal(time) {
  const cycles = view.to - view.from;
  if (time < view.from || time > view.to) show(time - cycles / 2, cycles);
  else redraw();
}

function chooseEngine(index) {
  byId("engine").selectedIndex = index;
  const changed = view.me !== recording.mes[index];
  view.me = recording.mes[index];
  drawOverview(overview, view.me);
  if (changed) showPicked(null);
  else redraw();
}

// Where the stepping has got to.
function markTime(thread, time) {
  view.now = { thread, time };
  if (thread.me !== view.me) chooseEngine(recording.mes.indexOf(thread.me));
  showPicked(null);
  reveal(time);
}

// What a row has at a time: a reference, one instruction, lost cycles, or the wait between two turns.
function itemAt(row, time, slack = 0) {
  const index = firstAfter(row.items, time);
  const [before, item] = [row.items[index - 1], row.items[index]];
  const near = item?.start <= time + slack ? item : before?.end > time - slack ? before : null;
  const place = { thread: row.thread, items: row.items };
  if (near?.state === "executing") {
    const start = Math.min(Math.max(Math.floor(time), near.start), near.end - 1);
    return { ...place, state: near.state, start, end: start + 1, pc: near.pc + start - near.start };
  }
  if (near) return { ...place, ...near };
  if (row.isLane || !before || time >= recording.cycles) return null;
  return { ...place, state: "not running", start: before.end, end: item?.start ?? recording.cycles, pc: lastWord(before) };
}

function find(event) {
  const row = rowsOf(view.me).rows.find(({ top, height }) => event.offsetY >= top && event.offsetY < top + height + 1);
  const scale = viewScale();
  return row && event.offsetX >= gutter() ? itemAt(row, scale.time(event.offsetX), 2 / scale.pixels) : null;
}

function describe(found) {
  const who = found.thread.name;
  const when = `${counted(found.end - found.start, "cycle")} from ${cycleAt(found.start)}`;
  if (found.state === "executing") return [`${who}: word ${found.pc}, at cycle ${cycleAt(found.start)}`];
  if (found.state) return [`${who}: ${found.state} for ${when}`];
  const stages = found.stages.map((spent, index) => `${recording.stages[index]} ${commas(spent)}`);
  return [`${who}: ${referenceName(found)} (${found.unit})`, `${when}: ${stages.join(", ")}`];
}

function showPicked(found) {
  view.picked = found;
  view.byKeys &&= Boolean(found);
  byId("unpicked").hidden = Boolean(found);
  byId("picked").replaceChildren();
  redraw();
  if (!found) return;
  const { line, chain } = linesOf(view.me, found.pc);
  const onward = element("button", "Step from here", { onclick: goToSource });
  byId("picked").append(
    element("p", describe(found).join(". ")),
    element("p", [element("code", lineText(line)), " ", onward]),
    element("p", chainLinks(chain), { className: "hint" }),
  );
}

function pick(found, kind = null) {
  if (found) {
    const [{ from, to }, step] = [view, stepAt(found.thread, found.start)];
    if (step) remember(stepAddress(step), kind);
    showLine(linesOf(view.me, found.pc).line);
    Object.assign(view, { from, to }); // a long wait may have begun out of sight
  }
  showPicked(found);
}

function goToSource() {
  files.focus({ preventScroll: true });
  byId("source").scrollIntoView({ block: "nearest" });
}

function pickByKey(found) {
  if (!found) return;
  pick(found, "timeline");
  view.byKeys = true;
  if (found.end <= view.from || found.start >= view.to) reveal(found.start);
  const { top, height } = rowsOf(view.me).rows.find((row) => row.items === found.items);
  const y = threads.getBoundingClientRect().top + top;
  const floor = innerHeight - document.querySelector(".pinned").offsetHeight - height - em();
  scrollBy(0, Math.min(0, y - em()) + Math.max(0, y - floor));
}

// What is nearest in time in the next row that has anything.
function pickRow(direction) {
  const rows = rowsOf(view.me).rows.filter((row) => row.items.length);
  const row = rows[view.picked ? rows.findIndex((each) => each.items === view.picked.items) + direction : 0];
  if (!row) return;
  const time = Math.max(view.picked?.start ?? 0, view.from);
  const next = row.items[firstAfter(row.items, time)] ?? row.items.at(-1);
  pickByKey(itemAt(row, time) ?? itemAt(row, next.start));
}

function pickAlong(direction) {
  if (!view.byKeys) return pan((direction * (view.to - view.from)) / 5);
  const { items, start, end } = view.picked;
  const row = rowsOf(view.me).rows.find((each) => each.items === items);
  const time = row.isLane ? items[firstAfter(items, start) + direction]?.start : direction > 0 ? end : start - 1;
  if (time !== undefined) pickByKey(itemAt(row, time));
}

function hover(event) {
  const found = find(event);
  tip.hidden = !found;
  if (!found) return;
  const { line } = linesOf(view.me, found.pc);
  tip.textContent = [...describe(found), `${lineName(line)}  ${lineText(line)}`].join("\n");
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight)}px`;
}

let drag = null;
threads.addEventListener("pointerdown", (event) => {
  drag = { x: event.clientX, moved: false };
  threads.setPointerCapture(event.pointerId);
});
threads.addEventListener("pointermove", (event) => {
  if (!drag) return hover(event);
  if (!drag.moved && Math.abs(event.clientX - drag.x) < 4) return;
  pan((drag.x - event.clientX) / viewScale().pixels);
  drag = { x: event.clientX, moved: true };
  tip.hidden = true;
});
threads.addEventListener("pointerup", (event) => {
  if (drag && !drag.moved) pick(find(event));
  drag = null;
});
threads.addEventListener("pointercancel", () => (drag = null));
threads.addEventListener("pointerleave", () => (tip.hidden = true));

// A wheel that is already scrolling the page goes on doing so when the timeline passes under it.
let scrolledAt = -Infinity;
addEventListener("scroll", (event) => (scrolledAt = event.timeStamp));
threads.addEventListener("wheel", (event) => {
  const scale = viewScale();
  const [dx, dy] = [event.deltaX, event.deltaY].map((delta) => delta * (event.deltaMode ? 30 : 1));
  const sideways = Math.abs(dx) > Math.abs(dy);
  const spent = !sideways && dy > 0 && view.to - view.from >= recording.cycles;
  if (spent || event.timeStamp - scrolledAt < 250) return;
  event.preventDefault();
  if (sideways) pan(dx / scale.pixels);
  else zoom(Math.exp(-dy / 400), scale.time(event.offsetX));
}, { passive: false });

onKeys(threads, {
  "+": () => zoom(2),
  "=": () => zoom(2),
  "-": () => zoom(0.5),
  ArrowUp: () => pickRow(-1),
  ArrowDown: () => pickRow(1),
  ArrowLeft: () => pickAlong(-1),
  ArrowRight: () => pickAlong(1),
  Enter: () => (view.picked ? goToSource() : pickRow(1)),
  Escape: () => showPicked(null),
});

function centre(event) {
  const cycles = view.to - view.from;
  if (event.offsetX >= gutter()) show(scaleOf(overview, 0, recording.cycles).time(event.offsetX) - cycles / 2, cycles);
}
overview.addEventListener("pointerdown", (event) => {
  const index = Math.floor((event.offsetY - OVERVIEW_MARGIN) / overviewPitch());
  if (recording.mes[index]) chooseEngine(index);
  centre(event);
});
overview.addEventListener("pointermove", (event) => event.buttons && centre(event));

byId("engine").addEventListener("change", (event) => chooseEngine(event.target.selectedIndex));
byId("zoom-in").addEventListener("click", () => zoom(2));
byId("zoom-out").addEventListener("click", () => zoom(0.5));
byId("zoom-all").addEventListener("click", () => show(0, recording.cycles));
addEventListener("resize", () => chooseEngine(byId("engine").selectedIndex));

// Open on an ME that runs the costliest line, with values if one has them, and close enough to tell references apart.
function openTimeline() {
  const runsIt = (me) => recording.images[me.image].some(([, chain]) => chain.includes(files.dataset.costliest));
  view.me = recording.mes.filter(hasValues).find(runsIt) ?? recording.mes.find(runsIt) ?? view.me;
  const lengths = view.me.threads.flatMap((thread) => thread.lanes.map((lane) => lane.length));
  const total = lengths.reduce((sum, length) => sum + length, 0);
  const crowding = Math.max(total / OPENING_REFERENCES, ...lengths.map((length) => length / OPENING_PER_LANE));
  if (crowding > 1.5) view.to = Math.ceil(recording.cycles / crowding);
  chooseEngine(recording.mes.indexOf(view.me));
}
