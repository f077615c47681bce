// One packet's way through the chip.
const journeys = JSON.parse(byId("journeys").textContent);
const packetAddress = (journey) => `#packet${journey.number}`;
const fateOf = ({ fate }) => (fate === "sent" || fate === "inside" ? fate : `dropped: ${fate}`);

function lasting(cycles) {
  const ns = (1000 * cycles) / recording.clock_mhz;
  const time = ns < 1000 ? `${Math.round(ns)} ns` : `${commas(Number((ns / 1000).toPrecision(3)))} us`;
  return `${counted(cycles, "cycle")} (${time})`;
}

function legCells([place, detail, colour, start, end, who], from, to) {
  const bar = element("i", [], { className: colour });
  Object.assign(bar.style, { left: `${(100 * (start - from)) / (to - from)}%`, width: `${(100 * (end - start)) / (to - from)}%` });
  const [thread, time] = [who && threadOf(...who), start - recording.start];
  const link = thread && time >= 0 && time < recording.cycles && { href: stepAddress({ thread, time }) };
  const title = who && !link ? `To step here, run again with --trace-mes ${who[0]} --trace-window ${start}:` : "";
  return [
    element("b", place),
    element("span", detail),
    element("div", bar, { className: "track" }),
    element(link ? "a" : "span", `at ${commas(start)}`, { className: "number", title, ...link }),
    element("span", counted(end - start, "cycle"), { className: "number hint" }),
  ];
}

function showPacket(index) {
  const journey = journeys[index];
  const [from, to] = [journey.arrived, Math.max(journey.arrived, ...journey.legs.map((leg) => leg[4]))];
  byId("packet").selectedIndex = index;
  byId("packet-before").disabled = index === 0;
  byId("packet-after").disabled = index === journeys.length - 1;
  const fate = journey.fate === "sent" ? `began to leave ${lasting(journey.legs.at(-1)[3] - from)} later` : `was ${fateOf(journey)}`;
  const cut = journey.cut ? " Its later references are missing, to bound the page's size." : "";
  byId("packet-fate").textContent = `Packet ${commas(journey.number)} (${journey.frame}) arrived at cycle ${commas(from)}, and ${fate}.${cut}`;
  byId("legs").replaceChildren(...journey.legs.flatMap((leg) => legCells(leg, from, Math.max(to, from + 1))));
}

function openPacket(name) {
  const index = journeys.findIndex((journey) => packetAddress(journey) === `#${name}`);
  if (index >= 0) showPacket(index);
  return index >= 0;
}

function choosePacket(index) {
  showPacket(index);
  remember(packetAddress(journeys[index]), "packet");
}

if (journeys.length) {
  byId("packet").append(...journeys.map((journey) => element("option", `${journey.number}, ${fateOf(journey)} (${journey.frame})`)));
  byId("packet").addEventListener("change", (event) => choosePacket(event.target.selectedIndex));
  byId("packet-before").addEventListener("click", () => choosePacket(byId("packet").selectedIndex - 1));
  byId("packet-after").addEventListener("click", () => choosePacket(byId("packet").selectedIndex + 1));
  showPacket(journeys.findIndex((journey) => journey.first));
}
