// Finds the passages that hold every word. Words match as they are typed, so --mes and sram.clock_mhz work.
const MOST_SHOWN = 40;
const EXCERPT = 280;
const query = document.getElementById("query");

// As `_key` in topics.py.
const keyOf = (name) => name.trim().toLowerCase().replace(/[\s_-]+/g, "-").replace(/^-+/, "");

function score(passage, words, phrase) {
  const title = passage.title.toLowerCase();
  const text = passage.text.toLowerCase();
  if (passage.about.includes(keyOf(phrase))) return 100;
  if (!words.every((word) => title.includes(word) || text.includes(word))) return 0;
  const inTitle = words.filter((word) => title.includes(word)).length;
  const isSection = !passage.address.includes("#row-");
  const isStudy = /^(study-|validation)/.test(passage.address);
  return 2 + 2 * text.includes(phrase) + (isSection ? 1 + 2 * inTitle : 0) - isStudy;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function excerpt(text, words) {
  const pattern = new RegExp(`(${words.map((word) => word.replace(/\W/g, "\\$&")).join("|")})`, "i");
  const start = text.length > EXCERPT ? Math.max(0, text.search(pattern) - 60) : 0;
  const shown = (start ? "…" : "") + text.substr(start, EXCERPT) + (start + EXCERPT < text.length ? "…" : "");
  return shown.split(pattern).map((piece, at) => (at % 2 ? element("mark", piece) : piece));
}

function search() {
  const phrase = query.value.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  const found = (phrase ? passages : [])
    .map((passage) => ({ ...passage, score: score(passage, words, phrase) }))
    .filter((passage) => passage.score)
    .sort((one, other) => other.score - one.score);
  const results = found.slice(0, MOST_SHOWN).map(({ address, title, text }) => {
    const link = Object.assign(element("a", title), { href: address });
    return element("article", link, element("p", ...excerpt(text, words)));
  });
  document.getElementById("results").replaceChildren(...results);
  const more = found.length > MOST_SHOWN ? `; these are the first ${MOST_SHOWN}` : "";
  document.getElementById("count").textContent = phrase && `${found.length || "Nothing"} found${more}.`;
  history.replaceState(null, "", `?q=${encodeURIComponent(query.value)}`);
}

query.value = new URLSearchParams(location.search).get("q") ?? "";
query.addEventListener("input", search);
search();
