// The recording, and how it is drawn. Times count from the window's start, and sizes are in CSS pixels.
const recording = JSON.parse(byId("recording").textContent);
const rootStyle = getComputedStyle(document.documentElement);
const colours = new Map();
const commas = (number) => number.toLocaleString("en-US");

function colour(name) {
  if (!colours.has(name)) colours.set(name, rootStyle.getPropertyValue(`--${name}`) || colour("other"));
  return colours.get(name);
}

function unpackSpan([state, start, cycles, pc]) {
  return { state: recording.states[state], start, end: start + cycles, pc };
}

function unpackReference([kind, pc, address, start, ...stages]) {
  const [name, target, unit, bytes] = recording.kinds[kind];
  const served = start + stages[0] + stages[1] + stages[2];
  return { name, target, unit, bytes, pc, address, stages, start, served, end: served + stages[3] + stages[4] };
}

for (const thread of recording.mes.flatMap((me) => me.threads)) {
  thread.spans = thread.spans.map(unpackSpan);
  thread.lanes = thread.lanes.map((lane) => lane.map(unpackReference));
}

const em = () => parseFloat(rootStyle.fontSize);
const gutter = () => 4.2 * em();

// The index of the first item that ends after a time. Items are in order, and do not overlap.
function firstAfter(items, time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

function scaleOf(canvas, from, to) {
  const left = gutter();
  const pixels = (canvas.clientWidth - left) / (to - from);
  return {
    from, to, pixels,
    x: (time) => left + (Math.min(Math.max(time, from), to) - from) * pixels,
    time: (x) => from + (x - left) / pixels,
  };
}

function cleared(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `${0.78 * em()}px ${rootStyle.fontFamily}`;
  pen.textBaseline = "middle";
  return pen;
}

function box(pen, name, left, right, top, height) {
  pen.fillStyle = colour(name);
  pen.fillRect(left, top, right - left, height);
}

function label(pen, name, text, x, y) {
  pen.fillStyle = colour(name);
  pen.fillText(text, x, y);
}

// One row for a thread's turns on the ME, and under it a thinner one for each lane of its references.
function rowsOf(me) {
  const lanes = me.threads.reduce((sum, thread) => sum + thread.lanes.length, 0);
  const height = (me.threads.length > 4 ? 0.95 : 1.6) * em();
  const pitch = Math.min(Math.max(Math.floor((18 * em()) / lanes), 3), (me.threads.length > 4 ? 0.6 : 1.25) * em());
  const rows = [];
  let top = 1.6 * em();
  for (const thread of me.threads) {
    rows.push({ thread, items: thread.spans, top, height });
    top += height + 2;
    for (const items of thread.lanes) {
      rows.push({ thread, items, top, height: pitch - 1, isLane: true });
      top += pitch;
    }
    top += 0.4 * em();
  }
  return { rows, height: top };
}

function drawAxis(pen, scale, height) {
  const least = (7 * em()) / scale.pixels;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(1, [1, 2, 5, 10].find((factor) => factor * decade >= least) * decade);
  label(pen, "soft", "cycle", 0, 0.6 * em());
  const first = Math.ceil((recording.start + scale.from) / step) * step;
  for (let cycle = first; cycle < recording.start + scale.to; cycle += step) {
    const x = Math.round(scale.x(cycle - recording.start));
    box(pen, "rule", x, x + 1, 0, height);
    const fits = x + 4 + pen.measureText(commas(cycle)).width < scale.x(scale.to);
    if (fits) label(pen, "soft", commas(cycle), x + 4, 0.6 * em());
  }
}

function drawSpan(pen, scale, span, row) {
  box(pen, span.state, scale.x(span.start), scale.x(span.end), row.top, row.height);
  if (span.state !== "executing" || scale.pixels < 7) return;
  const last = Math.min(span.end, scale.to);
  for (let time = Math.max(span.start, Math.ceil(scale.from)); time < last; time++) {
    box(pen, "paper", scale.x(time), scale.x(time) + 0.5, row.top, row.height);
  }
}

function drawReference(pen, scale, reference, row) {
  const [left, served, end] = [reference.start, reference.served, reference.end].map(scale.x);
  pen.globalAlpha = 0.35;
  box(pen, reference.target, left, served, row.top, row.height);
  pen.globalAlpha = 1;
  box(pen, reference.target, served, end, row.top, row.height);
  const fits = row.height >= 0.9 * em() && pen.measureText(reference.name).width + 8 < end - served;
  if (fits) label(pen, "paper", reference.name, served + 4, row.top + row.height / 2 + 1);
}

function drawThreads(canvas, me, scale, picked) {
  const { rows, height } = rowsOf(me);
  const pen = cleared(canvas, height);
  for (const row of rows.filter((each) => !each.isLane)) {
    box(pen, "ground", gutter(), canvas.clientWidth, row.top, row.height);
    label(pen, "ink", `thread ${row.thread.id}`, 0, row.top + row.height / 2);
  }
  drawAxis(pen, scale, height);
  for (const row of rows) {
    const drawItem = row.isLane ? drawReference : drawSpan;
    for (let n = firstAfter(row.items, scale.from); row.items[n]?.start < scale.to; n++) {
      drawItem(pen, scale, row.items[n], row);
    }
  }
  const row = rows.find((each) => each.items === picked?.items);
  if (row && picked.end > scale.from && picked.start < scale.to) {
    pen.lineWidth = 2;
    pen.strokeStyle = colour("ink");
    const left = scale.x(picked.start);
    pen.strokeRect(left - 1, row.top - 1, scale.x(picked.end) - left + 2, row.height + 2);
  }
}

const overviewPitch = () => Math.round((recording.mes.length > 4 ? 0.42 : 1) * em());
const OVERVIEW_MARGIN = 6;

// Every ME over the whole window. This does not change, so the frame round the view is an element over it.
function drawOverview(canvas, chosen) {
  const pitch = overviewPitch();
  const pen = cleared(canvas, pitch * recording.mes.length + 2 * OVERVIEW_MARGIN);
  const scale = scaleOf(canvas, 0, recording.cycles);
  recording.mes.forEach((me, index) => {
    const top = OVERVIEW_MARGIN + index * pitch;
    box(pen, "idle", gutter(), canvas.clientWidth, top, pitch - 1);
    for (const span of me.threads.flatMap((thread) => thread.spans)) {
      box(pen, span.state, scale.x(span.start), scale.x(span.end), top, pitch - 1);
    }
    if (me === chosen) label(pen, "ink", `ME ${me.id} ▸`, 0, top + pitch / 2);
    else if (pitch >= em()) label(pen, "soft", `ME ${me.id}`, 0, top + pitch / 2);
  });
}
