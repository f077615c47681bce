// How the recording is drawn. Sizes are in CSS pixels.
const THINNEST_LANE = 9; // with its gap. A bar that is thinner is hard to see and to hit.
const colours = new Map();

function colour(name) {
  if (!colours.has(name)) colours.set(name, rootStyle.getPropertyValue(`--${name}`) || colour("other"));
  return colours.get(name);
}

const gutter = () => 4.2 * em();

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
  const pitch = Math.min(Math.max(Math.floor((24 * em()) / lanes), THINNEST_LANE), 1.25 * em());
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

function drawThreads(canvas, scale, { me, picked, now }) {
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
  if (now?.thread.me === me && now.time >= scale.from && now.time <= scale.to) {
    box(pen, "link", scale.x(now.time) - 1, scale.x(now.time) + 1, 1.2 * em(), height);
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
