// Moving from step to step, and showing one.
const MOST_TOLD = 6; // changes of one kind
const stepper = { step: null, route: [], place: 0 };
const allThreads = recording.mes.flatMap((me) => me.threads);
const threadOf = (me, context) => allThreads.find((thread) => thread.me.id === me && thread.id === context);
const stepAddress = ({ thread, time }) => `#me${thread.me.id}.thread${thread.id}.cycle${recording.start + time}`;

function told(items) {
  const rest = items.length - MOST_TOLD;
  return rest > 1 ? [...items.slice(0, MOST_TOLD), element("li", `and ${rest} more`)] : items;
}

// A name that comes to life counts as changed, even if it had that value in an earlier life.
const differs = (now, before) => now.live && !(before?.live && before.text === now.text);

const instructionOf = (step) => element("code", step.microcode ?? lineText(step.chain[0]).split("//")[0].trim());
const inOrder = (values) => [...values].sort(([a], [b]) => a - b);

function valueChanges(now, then, headings) {
  return inOrder(now).flatMap(([key, value]) => {
    const [heading, name] = sampled.keys[key];
    if (!differs(value, then.get(key)) || (headings && !headings.includes(heading))) return [];
    const old = then.get(key)?.live ? `${then.get(key).text} → ` : "";
    return element("li", element("code", `${heading === "Signals" ? "signals" : name}: ${old}${value.text}`));
  });
}

function changeList(step, before, now, then, kind) {
  if (!before) return [element("li", "This is the thread's first step in the window.")];
  const ran = step.thread.steps.slice(before.index, step.index).filter((each) => !each.doing);
  const what = ran.length === 1 ? instructionOf(ran[0]) : counted(ran.length, "instruction");
  const passed = counted(step.time - before.time, "cycle");
  const inC = step.microcode && kind !== "instruction";
  const references = (verb, test) => referencesOf(step.thread, test).map((each) => element("li", `${verb} ${referenceName(each)}`));
  const issued = ({ start }) => before.time <= start && start < step.time;
  const completed = ({ end }) => before.time < end && end <= step.time;
  return [
    element("li", ran.length ? ["Ran ", what, ` in ${passed}`] : `Waited ${passed}`),
    ...told(valueChanges(now, then, inC && ["Variables"])),
    ...told(references("completed", (each) => completed(each) && !issued(each))),
    ...told(references("issued and completed", (each) => issued(each) && completed(each))),
    ...told(references("issued", (each) => issued(each) && !completed(each))),
  ];
}

// Dead names stay in a short list, so that its rows keep their places.
function valueRows(now, then) {
  const crowded = now.size > 20;
  const rows = [];
  let last = null;
  for (const [key, value] of inOrder(now)) {
    const [heading, name] = sampled.keys[key];
    if (!value.live && crowded && heading !== "Variables") continue;
    if (heading !== last) rows.push(element("h3", (last = heading)));
    const className = !value.live ? "dead" : then.size && differs(value, then.get(key)) ? "changed" : "";
    const title = value.live ? "" : "Not live here: this is the last value that it had";
    rows.push(element("p", [element("code", name), element("code", value.text)], { className, title }));
  }
  return rows;
}

function flightRows({ thread, time }) {
  return inFlight(thread, time).map((reference) => {
    const progress = `, ${commas(time - reference.start)} of ${counted(reference.end - reference.start, "cycle")}, in ${stageAt(reference, time)}`;
    const line = lineLink(linesOf(thread.me, reference.pc).line);
    return element("li", [referenceName(reference), element("br"), element("span", [line, progress], { className: "hint" })]);
  });
}

function showValues(step, kind) {
  const before = stopBefore(step, kind);
  const [now, then] = [step, before].map((each) => (step.changes && each ? valuesAt(each) : new Map()));
  byId("changes").replaceChildren(...changeList(step, before, now, then, kind));
  byId("values").replaceChildren(...valueRows(now, then));
  const flights = flightRows(step);
  byId("flights").replaceChildren(...(flights.length ? flights : [element("li", "none", { className: "hint" })]));
  byId("flight-count").textContent = flights.length > 1 ? `(${flights.length})` : "";
  byId("unread").hidden = Boolean(step.changes);
  byId("unread-options").textContent = `--trace-mes ${step.thread.me.id} --trace-window ${recording.start + step.time}:`;
}

function showStep(step, kind = "instruction") {
  stepper.step = step;
  stepper.route = byId("any-thread").checked ? allStepsOf(step.thread.me) : stepsOf(step.thread);
  stepper.place = stepper.route.indexOf(step);
  Object.assign(byId("place"), { max: stepper.route.length - 1, value: stepper.place });
  byId("thread").selectedIndex = allThreads.indexOf(step.thread);
  const doing = step.doing ? [` ${step.doing}.`] : [" is about to run ", instructionOf(step)];
  byId("now").replaceChildren(element("a", `Cycle ${cycleAt(step.time)}`, { href: stepAddress(step) }), `: thread ${step.thread.id}`, ...doing);
  byId("calls").replaceChildren(`Word ${step.pc} at `, ...chainLinks(step.chain));
  showValues(step, kind);
  mark(files, "here", step.chain.map(byId));
  showLine(step.line);
  markTime(step.thread, step.time);
}

// The thread's last step up to a time, or else its first. Gives nothing if it never ran in the window.
function stepAt(thread, time) {
  const steps = stepsOf(thread);
  const step = steps.findLast((each) => each.time <= time) ?? steps[0];
  if (step) showStep(step);
  return step;
}

function move(kind, direction) {
  const { route } = stepper;
  let place = stepper.place + direction;
  while (route[place] && !STOPS[kind](route[place])) place += direction;
  if (route[place]) {
    showStep(route[place], kind);
    remember(stepAddress(stepper.step), "step");
  } else {
    const what = kind === "picked" ? `visit to ${lineName(pickedLine)}` : kind;
    byId("calls").replaceChildren(element("b", `The window has no ${direction > 0 ? "later" : "earlier"} ${what} for this thread.`));
  }
  byId("source").scrollIntoView({ block: "nearest" });
}

function openStepper() {
  allThreads.forEach((thread) => byId("thread").append(element("option", thread.name, { disabled: !thread.spans.length })));
  const first = view.me.threads.find(samplesOf) ?? [...view.me.threads, ...allThreads].find((thread) => thread.spans.length);
  document.querySelectorAll(".stepping").forEach((each) => (each.hidden = !first));
  if (!first) return;
  stepAt(first, 0);

  const keys = {};
  for (const button of document.querySelectorAll("[data-move]")) {
    const act = () => move(button.dataset.move, Number(button.dataset.direction));
    button.addEventListener("click", act);
    keys[button.dataset.key] = act;
  }
  onKeys(document, keys);
  // A list or the slider has its own use for arrows.
  const arrow = (direction) => (event) => !event.target.matches("select, #place") && move("instruction", direction);
  onKeys(byId("source"), { ArrowLeft: arrow(-1), ArrowRight: arrow(1) });

  const moved = () => remember(stepAddress(stepper.step), "step");
  byId("thread").addEventListener("change", (event) => moved(stepAt(allThreads[event.target.selectedIndex], stepper.step.time)));
  byId("place").addEventListener("input", (event) => moved(showStep(stepper.route[event.target.value])));
  byId("any-thread").addEventListener("change", () => showStep(stepper.step));
}
