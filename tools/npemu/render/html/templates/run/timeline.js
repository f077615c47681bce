// Moving about the timeline, and going from a place in it to the source.
const [overview, threads, tip] = ["overview", "threads", "tip"].map(byId);
const NARROWEST = 12; // cycles
const OPENING_REFERENCES = 120; // in the first view
const OPENING_PER_LANE = 10;
const view = { me: recording.mes[0], from: 0, to: recording.cycles, picked: null };
const viewScale = () => scaleOf(threads, view.from, view.to);

function redraw() {
  drawThreads(threads, view.me, viewScale(), view.picked);
  const whole = scaleOf(overview, 0, recording.cycles);
  byId("frame").style.left = `${whole.x(view.from)}px`;
  byId("frame").style.width = `${whole.x(view.to) - whole.x(view.from)}px`;
  const [from, to] = [view.from, view.to].map((time) => commas(recording.start + Math.round(time)));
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

function chooseEngine(index) {
  byId("engine").selectedIndex = index;
  view.me = recording.mes[index];
  drawOverview(overview, view.me);
  redraw();
}

// What is under the pointer: a reference, one instruction, lost cycles, or the wait between two turns.
function find(event) {
  const row = rowsOf(view.me).rows.find(({ top, height }) => event.offsetY >= top && event.offsetY < top + height + 1);
  if (!row || event.offsetX < gutter()) return null;
  const scale = viewScale();
  const time = scale.time(event.offsetX);
  const index = firstAfter(row.items, time);
  const [before, item] = [row.items[index - 1], row.items[index]];
  const slack = 2 / scale.pixels;
  const near = item?.start <= time + slack ? item : before?.end >= time - slack ? before : null;
  const place = { thread: row.thread, items: row.items };
  if (near?.state === "executing") {
    const start = Math.min(Math.max(Math.floor(time), near.start), near.end - 1);
    return { ...place, state: near.state, start, end: start + 1, pc: near.pc + start - near.start };
  }
  if (near) return { ...place, ...near };
  if (row.isLane || !before) return null;
  const pc = before.pc + (before.state === "executing" ? before.end - before.start - 1 : 0);
  return { ...place, state: "not running", start: before.end, end: item?.start ?? recording.cycles, pc };
}

function describe(found) {
  const who = `ME ${view.me.id}, thread ${found.thread.id}`;
  const cycles = found.end - found.start;
  const when = `${commas(cycles)} cycle${cycles === 1 ? "" : "s"} from ${commas(recording.start + found.start)}`;
  if (found.state === "executing") return [`${who}: word ${found.pc}, at cycle ${commas(recording.start + found.start)}`];
  if (found.state) return [`${who}: ${found.state} for ${when}`];
  const stages = found.stages.map((spent, index) => `${recording.stages[index]} ${commas(spent)}`);
  return [
    `${who}: ${found.name}, ${found.bytes} bytes at 0x${found.address.toString(16)} (${found.unit})`,
    `${when}: ${stages.join(", ")}`,
  ];
}

function linesOf(found) {
  const words = recording.images[view.me.image];
  const [charged, chain] = words[Math.min(found.pc, words.length - 1)];
  return { line: chain[charged], chain };
}

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function pick(found) {
  view.picked = found;
  redraw();
  if (!found) return;
  const { line, chain } = linesOf(found);
  const links = chain.map((id, index) => {
    const link = Object.assign(element("a", `${index ? "← " : ""}${lineName(id)}`), { href: `#${id}`, title: lineText(id) });
    link.dataset.line = id;
    return link;
  });
  byId("picked").replaceChildren(...describe(found).map((text) => element("p", text)), ...links);
  showLine(line);
  if (byId("source").offsetTop > byId("timeline").offsetTop) byId("source").scrollIntoView({ block: "nearest" });
}

function hover(event) {
  const found = find(event);
  tip.hidden = !found;
  if (!found) return;
  const { line } = linesOf(found);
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

threads.addEventListener("keydown", (event) => {
  const step = (view.to - view.from) / 5;
  const actions = { "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), ArrowLeft: () => pan(-step), ArrowRight: () => pan(step) };
  if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[event.key]();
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

// Open close enough to tell references apart.
const laneLengths = view.me.threads.flatMap((thread) => thread.lanes.map((lane) => lane.length));
const crowding = Math.max(
  laneLengths.reduce((sum, length) => sum + length, 0) / OPENING_REFERENCES,
  ...laneLengths.map((length) => length / OPENING_PER_LANE),
);
if (crowding > 1.5) view.to = Math.ceil(recording.cycles / crowding);
chooseEngine(0);
