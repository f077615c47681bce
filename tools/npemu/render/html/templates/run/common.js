// The recording, and what every part of the page uses. Times count from the window's start.
const byId = (id) => document.getElementById(id);
const rootStyle = getComputedStyle(document.documentElement);
const em = () => parseFloat(rootStyle.fontSize);
const commas = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;

const recording = JSON.parse(byId("recording").textContent);
const cycleAt = (time) => commas(recording.start + time);

function unpackSpan([state, start, cycles, pc]) {
  return { state: recording.states[state], start, end: start + cycles, pc };
}

function unpackReference([kind, pc, address, start, ...stages]) {
  const [name, target, unit, bytes] = recording.kinds[kind];
  const served = start + stages[0] + stages[1] + stages[2];
  return { name, target, unit, bytes, pc, address, stages, start, served, end: served + stages[3] + stages[4] };
}

for (const me of recording.mes) {
  for (const thread of me.threads) {
    thread.me = me;
    thread.name = `ME ${me.id}, thread ${thread.id}`;
    thread.spans = thread.spans.map(unpackSpan);
    thread.lanes = thread.lanes.map((lane) => lane.map(unpackReference));
  }
}

const referenceName = (reference) => `${reference.name}, ${reference.bytes} bytes at 0x${reference.address.toString(16)}`;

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

// `content` is text, or a list of texts and elements.
function element(tag, content = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[content].flat());
  return made;
}

// Of all that is in `parent`, only these get the class.
function mark(parent, name, elements) {
  parent.querySelectorAll(`.${name}`).forEach((each) => each.classList.remove(name));
  elements.forEach((each) => each.classList.add(name));
}

// The browser's own shortcuts, such as Alt+Left for Back, are left to it.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (actions[event.key](event) !== false) event.preventDefault();
  });
}
