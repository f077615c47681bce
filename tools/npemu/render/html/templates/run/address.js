// The address bar names what is shown: a line, as #sum.uc:15; a step, as #me0.thread0.cycle143; or a packet, as #packet7.
let lastKind = null;
let pendingAddress = null;

// A series of moves of one `kind` is one entry in the history. Browsers limit how often that may change.
function remember(address, kind = null) {
  clearTimeout(pendingAddress);
  if (kind && kind === lastKind) pendingAddress = setTimeout(() => history.replaceState(null, "", address), 150);
  else if (address !== location.hash) history.pushState(null, "", address);
  lastKind = kind;
}

function openStep(name) {
  const [, me, context, cycle] = name.match(/^me(\d+)\.thread(\d+)\.cycle(\d+)$/)?.map(Number) ?? [];
  const thread = threadOf(me, context);
  return thread && stepAt(thread, cycle - recording.start);
}

function openLine(name) {
  const id = lineNamed(name);
  if (id) pickLine(id);
  return id;
}

function followAddress() {
  clearTimeout(pendingAddress);
  lastKind = null;
  const name = new URLSearchParams(`name=${location.hash.slice(1)}`).get("name"); // it forgives a damaged link
  if (openLine(name) || openStep(name)) byId("source").scrollIntoView({ block: "nearest" });
  else if (openPacket(name)) byId("follow").scrollIntoView({ block: "nearest" });
  else if (!name) pickLine(files.dataset.costliest);
}

addEventListener("hashchange", followAddress);
// A link to the address that is already there changes no hash, but the view may have moved since.
document.addEventListener("click", (event) => event.target.hash && event.target.hash === location.hash && followAddress());

openTimeline();
openStepper();
pickLine(files.dataset.costliest);
followAddress();
