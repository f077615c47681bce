// The annotated source. A line's id is "f", its file's number, "-", and its own number.
const files = byId("files");
const fileNames = [...files.children].map((table) => table.dataset.name);
let pickedLine = null;

function showFile(number) {
  byId("file").selectedIndex = number;
  [...files.children].forEach((table, index) => table.classList.toggle("open", index === number));
}

// The pane scrolls only if it must, so that stepping does not shake it.
function showLine(id) {
  const row = byId(id);
  const isOpen = row.closest(".open");
  showFile(parseInt(id.slice(1)));
  mark(files, "current", [row]);
  const top = row.offsetTop - files.scrollTop;
  const margin = 2 * em();
  if (isOpen && top >= margin && top + row.offsetHeight <= files.clientHeight - margin) return;
  files.scrollTo(0, row.offsetTop - files.clientHeight / 3);
}

// The picked line is the one that a thread can be run to.
function pickLine(id) {
  pickedLine = id;
  mark(files, "picked", [byId(id)]);
  byId("picked-line").textContent = `To line ${id.split("-")[1]}`;
  byId("picked-line").title = lineName(id);
  showLine(id);
}

function lineName(id) {
  const [file, line] = id.slice(1).split("-");
  return `${fileNames[file]}:${line}`;
}

function lineNamed(name) {
  const [, file, line] = name.match(/^(.*):(\d+)$/s) ?? [];
  return byId(`f${fileNames.indexOf(file)}-${line}`)?.id;
}

const lineText = (id) => byId(id).querySelector("code").textContent.trim();
const lineAddress = (id) => `#${encodeURIComponent(lineName(id)).replaceAll("%3A", ":").replaceAll("%2F", "/")}`;
const lineLink = (id) => element("a", lineName(id), { href: lineAddress(id), title: lineText(id) });

// Links to the lines that led to a word, innermost first.
const chainLinks = (chain) => chain.flatMap((id, index) => [index ? " ← " : "", lineLink(id)]);

function linesOf(me, pc) {
  const words = recording.images[me.image];
  const [charged, chain, microcode] = words[Math.min(pc, words.length - 1)];
  return { line: chain[charged], chain, calls: chain.slice(charged).join(), microcode };
}

byId("file").addEventListener("change", (event) => {
  showFile(event.target.selectedIndex);
  files.scrollTo(0, 0);
});

files.addEventListener("click", (event) => {
  const row = event.target.closest("tr");
  if (!row || !getSelection().isCollapsed) return;
  pickLine(row.id);
  remember(lineAddress(row.id));
});

onKeys(files, { ArrowUp: () => moveLine("previousElementSibling"), ArrowDown: () => moveLine("nextElementSibling") });

function moveLine(direction) {
  const current = files.querySelector(".open .current");
  const row = current?.[direction] ?? current ?? files.querySelector(".open tr");
  pickLine(row.id);
  remember(lineAddress(row.id), "line");
}
