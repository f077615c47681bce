// The annotated source. A line's id is "f", its file's number, "-", and its own number.
const byId = (id) => document.getElementById(id);
const files = byId("files");

function showFile(number) {
  byId("file").selectedIndex = number;
  [...files.children].forEach((table, index) => (table.hidden = index !== number));
}

function showLine(id) {
  const row = byId(id);
  showFile(parseInt(id.slice(1)));
  files.querySelector(".current")?.classList.remove("current");
  row.classList.add("current");
  files.scrollTo(0, row.offsetTop - files.clientHeight / 3);
}

function lineName(id) {
  const [file, line] = id.slice(1).split("-");
  return `${byId("file").options[file].text.split("/").pop()}:${line}`;
}

const lineText = (id) => byId(id).querySelector("code").textContent.trim();

byId("file").addEventListener("change", (event) => {
  showFile(event.target.selectedIndex);
  files.scrollTo(0, 0);
});
document.addEventListener("click", (event) => {
  const id = event.target.dataset?.line;
  if (!id) return;
  event.preventDefault();
  showLine(id);
  byId("source").scrollIntoView({ block: "nearest" });
});
const hottest = document.querySelector(".hottest a");
if (hottest) showLine(hottest.dataset.line);
