// A thread's steps: one before each instruction, and one each time that it has given up the ME.
// Their times and places come from the timeline. Their values are what the emulator gave at those times.
const sampled = JSON.parse(byId("steps").textContent);

const samplesOf = (thread) => sampled.threads[`${thread.me.id}.${thread.id}`];
const hasValues = (me) => me.threads.some(samplesOf);
const lastWord = (span) => span.pc + (span.state === "executing" ? span.end - span.start - 1 : 0);

// runner/stepping.py finds the same ones.
function* pausesOf(thread) {
  for (const [index, span] of thread.spans.entries()) {
    if (span.state === "executing") {
      for (let time = span.start; time < span.end; time++) yield { time, pc: span.pc + time - span.start, doing: "" };
    }
    if (thread.spans[index + 1]?.start === span.end) continue;
    const doing = span.end < recording.cycles ? "has given up the ME" : "is at the end of the window";
    yield { time: span.end, pc: lastWord(span), doing };
  }
}

function stepsOf(thread) {
  if (thread.steps) return thread.steps;
  const samples = samplesOf(thread) ?? [];
  const issues = new Set(thread.lanes.flat().map((reference) => reference.start));
  let previous = null;
  thread.steps = Array.from(pausesOf(thread), (pause, index) => {
    const [, pc = pause.pc, doing = pause.doing, changes] = samples[index] ?? [];
    const issued = previous && !previous.doing && issues.has(previous.time);
    return (previous = { thread, index, previous, time: pause.time, pc, doing, changes, issued, ...linesOf(thread.me, pc) });
  });
  return thread.steps;
}

// An ME's steps, whichever thread has it. One thread gives it up in the cycle in which the next starts.
function allStepsOf(me) {
  return (me.steps ??= me.threads.flatMap(stepsOf).sort((a, b) => a.time - b.time || !a.doing - !b.doing));
}

// Texts by key, up to this step. A name that has died keeps its last text, and is not `live`.
function valuesAt(step) {
  const values = new Map();
  for (const { changes } of step.thread.steps.slice(0, step.index + 1)) {
    for (const [key, text] of changes) values.set(key, { text: text ?? values.get(key).text, live: text !== null });
  }
  return values;
}

// Where each kind of move stops.
const STOPS = {
  instruction: () => true,
  line(step) {
    const before = step.previous?.doing ? step.previous.previous : step.previous;
    return (!step.doing && step.calls !== before?.calls) || step.doing === "has ended";
  },
  swap: (step) => Boolean(step.doing),
  reference: (step) => step.issued,
  // The start of each visit to the line. A loop within it counts as a new one.
  picked(step) {
    const before = step.previous?.doing ? step.previous.previous : step.previous;
    const stays = before?.chain.includes(pickedLine) && before.pc < step.pc;
    return !step.doing && step.chain.includes(pickedLine) && !stays;
  },
};

// Changes are told since the thread's last stop of the same kind, so a step reads the same from either side.
function stopBefore(step, kind) {
  let before = step.previous;
  while (before?.previous && !STOPS[kind](before)) before = before.previous;
  return before;
}

function referencesOf(thread, test) {
  return thread.lanes.flatMap((lane) => lane.filter(test)).sort((a, b) => a.start - b.start);
}

const inFlight = (thread, time) => referencesOf(thread, ({ start, end }) => start < time && time < end);

function stageAt(reference, time) {
  let edge = reference.start;
  return recording.stages[reference.stages.findIndex((spent) => time < (edge += spent))];
}
