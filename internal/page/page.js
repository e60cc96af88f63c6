"use strict";

const byId = id => document.getElementById(id);
const rooms = JSON.parse(byId("rooms").textContent);

const NONE = -1; // no step, or no speaker
const CHUNK = 50; // list items that the browser lays out, or skips, together
const OPEN_GOALS = 3; // goals that start unfolded
const SPEAKER_COLUMNS = 8; // with more speakers than this, they become the rows

let room; // the room on show
let now; // the step after which the state is shown
let messages; // the chat's element for each step
let hues; // by domain
let picked; // the value whose words are shown: {goal, slot, speaker}
let unfolded; // the reader's choice for each goal that they have folded or unfolded

// el makes an element. Strings become text nodes, so chat text is never parsed as markup.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return fill(node, children);
}

function fill(node, children) {
  node.replaceChildren();
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

const button = (classes, onclick, ...children) => Object.assign(el("button" + classes, ...children), { onclick });
const prose = (selector, ...children) => Object.assign(el(selector, ...children), { dir: "auto" });
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const spaced = name => name.replaceAll("_", " ");
const cut = (text, limit) => (text.length > limit ? text.slice(0, limit) + "…" : text);
const nameOf = speaker => (speaker === NONE ? "App" : room.speakers[speaker].name);
const who = speaker => el("bdi.who", nameOf(speaker));

// latest returns the index of the last of the sorted steps that is not after now, or NONE.
function latest(steps = []) {
  let low = 0;
  for (let high = steps.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (steps[middle] <= now) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const valueOf = track => track?.values?.[latest(track.at)];
const justChanged = track => track?.at?.[latest(track.at)] === now;

function list(nodes, ifEmpty) {
  const chunks = [];
  for (let i = 0; i < nodes.length; i += CHUNK) chunks.push(el("div.chunk", nodes.slice(i, i + CHUNK)));
  return nodes.length ? chunks : [el("p.blank", ifEmpty)];
}

// hueOf spreads the domains over the hues but for red, which marks conflicts. Talk outside the schema has none.
function hueOf(domain) {
  if (domain === undefined || domain === "other") return undefined;
  if (!hues.has(domain)) hues.set(domain, 70 + ((185 + hues.size * 160.7) % 260));
  return hues.get(domain);
}

function tint(node, domain) {
  const hue = hueOf(domain);
  if (hue !== undefined) node.style.cssText = `--hue: ${hue}; --chroma: 1`;
  node.classList.add("tinted");
  return node;
}

// The chat, the segments and the rejections

const label = segment => [
  el("b", spaced(segment.domain)),
  segment.intent && el("span", spaced(segment.intent)),
  segment.newTopic && el("span.tag", "new topic"),
];

function drawMessage(step, rejections = []) {
  const quoted = room.steps[step.replyTo];
  // The offline extractor's summary only repeats the message.
  const summary = step.summary && !step.text.startsWith(step.summary.replace(/…$/, "")) && step.summary;
  const tags = [room.speakers[step.speaker]?.bot && "bot", step.edited && "edited", step.unread && "not read"];
  return el(step.speaker === NONE ? "article.app" : "article",
    el("div.byline", who(step.speaker), el("span", step.clock), tags.map(tag => tag && el("span.tag", tag))),
    quoted && el("p.reply", "↪ ", who(quoted.speaker), " ", el("bdi", cut(quoted.text, 80))),
    prose("p.text", step.text),
    (summary || step.act) && el("p.summary", summary && el("bdi", summary), step.act && el("span.act", step.act)),
    (step.changes || rejections.length > 0) && el("p.chips",
      step.changes?.map(change => prose("span.chip." + change.op, change.text)),
      rejections.map(r => el("span.chip.refused", "rejected ", el("bdi", r.what), ` (${r.reason})`))));
}

function drawChat() {
  const rejections = room.steps.map(() => []);
  for (const rejection of room.rejected) rejections[rejection.step]?.push(rejection);
  const starts = new Map(room.segments.map(segment => [segment.first, segment]));
  let segment;
  messages = [];
  const rows = room.steps.map((step, i) => {
    segment = starts.get(i) ?? segment;
    messages[i] = Object.assign(drawMessage(step, rejections[i]), { onclick: () => goTo(i) });
    return tint(el("div.row", step.day && el("p.day", step.day), starts.has(i) && el("h2.label", label(segment)), messages[i]),
      segment?.domain);
  });
  fill(byId("chat"), list(rows, "There are no messages."));
}

function drawSegments() {
  const items = room.segments.map(segment => tint(button(".item", () => showInChat(segment.first),
    el("span.label", label(segment), el("span.span", [...new Set([segment.first + 1, segment.last + 1])].join("–"))),
    prose("span.note", room.steps[segment.first]?.summary)), segment.domain));
  fill(byId("segments"), list(items, "No message has been read."));
}

// drawRibbon colours the slider's track by segment.
function drawRibbon() {
  const ribbon = byId("ribbon");
  const pen = ribbon.getContext("2d");
  const x = step => Math.round((step * ribbon.width) / Math.max(1, room.steps.length - 1));
  pen.clearRect(0, 0, ribbon.width, 1);
  for (const { first, last, domain } of room.segments) {
    pen.fillStyle = `oklch(0.68 ${hueOf(domain) === undefined ? 0 : 0.13} ${hueOf(domain) ?? 0})`;
    pen.fillRect(x(first - 0.5), 0, x(last + 0.5) - x(first - 0.5), 1);
  }
}

function drawRejected() {
  const items = room.rejected.map(r => source(r.step,
    el("span.byline", who(r.speaker), prose("span.chip.refused", r.what), r.quote && prose("q", r.quote)),
    el("span.reason", r.reason),
    prose("span.note", cut(room.steps[r.step]?.text ?? "", 300))));
  fill(byId("rejected"), list(items, "Nothing was rejected."));
  byId("rejections").textContent = room.rejected.length || "";
}

// source makes a list item that leads to the message behind it, if there is one.
const source = (step, ...children) =>
  step === NONE ? el("div.item", children) : button(".item", () => showInChat(step), children);

// The goals

function drawGoals() {
  const focused = document.activeElement.id;
  const scrolled = [...byId("goals").querySelectorAll(".grid")].map(grid => [grid.id, grid.scrollLeft, grid.scrollTop]);
  const changedAt = goal => goal.changed[latest(goal.changed)];
  const dropped = goal => valueOf(goal.heading).status === "dropped";
  const goals = room.goals.filter(goal => valueOf(goal.heading)).sort((a, b) => changedAt(b) - changedAt(a) || dropped(a) - dropped(b));
  fill(byId("goals"), goals.length ? goals.map(drawGoal) : [el("p.blank", "There is no goal at this point.")]);
  for (const [id, left, top] of scrolled) byId(id)?.scrollTo(left, top);
  byId(focused)?.focus({ preventScroll: true });
}

function drawGoal(goal, rank) {
  const { status, ready, owner, next } = valueOf(goal.heading);
  const state = status === "open" && ready ? "ready" : status;
  const open = unfolded.get(goal) ?? rank < OPEN_GOALS;
  const title = el("summary",
    el("h2", spaced(goal.domain)),
    el("span.status." + state, state),
    el("span.note", goal.id, owner !== NONE && [" · owner ", el("bdi", nameOf(owner))], goal.about && [" · ", el("bdi", goal.about)]));
  title.id = "goal-" + goal.id;
  title.onclick = event => {
    event.preventDefault();
    unfolded.set(goal, !open);
    drawGoals();
  };
  const body = open && [drawTable(goal), picked?.goal === goal && drawWords(picked), next && el("p.next", next)];
  return Object.assign(tint(el("details", title, body), goal.domain), { open });
}

const speakersOf = tracks => Object.keys(tracks).map(Number).filter(speaker => valueOf(tracks[speaker]));

function drawTable(goal) {
  const slots = goal.slots.filter(slot => slot.required || valueOf(slot.group)?.status);
  if (!slots.length) return el("p.blank", "Nobody has a stance yet.");
  const speakers = [...new Set([goal.members, ...slots.map(slot => slot.stances)].flatMap(speakersOf))].sort((a, b) => a - b);
  let cells = [
    [el("td"), el("th.group", "Group"), ...speakers.map(speaker => el("th", who(speaker)))],
    ...slots.map(slot => [el("th", spaced(slot.name)), groupCell(goal, slot), ...speakers.map(s => stanceCell(goal, slot, s))]),
  ];
  if (speakers.length > SPEAKER_COLUMNS) cells = cells[0].map((_, column) => cells.map(row => row[column]));
  const [head, ...body] = cells;
  for (const cell of head.slice(1)) cell.scope = "col";
  for (const row of body) row[0].scope = "row";
  const table = el("table", el("thead", el("tr", head)), el("tbody", body.map(row => el("tr", row))));
  return Object.assign(el("div.grid", table), { id: "grid-" + goal.id });
}

function groupCell(goal, slot) {
  const { status, value, settled } = valueOf(slot.group) ?? {};
  if (!status) return el("td.group", el("span.missing", "missing"));
  const word = settled ? "settled" : status;
  return valueCell("td.group." + status, slot.group, { goal, slot, speaker: NONE }, value && prose("b", value), el("span.status." + status, word));
}

function stanceCell(goal, slot, speaker) {
  const stance = valueOf(slot.stances[speaker]);
  const selector = valueOf(slot.group)?.status === "conflict" ? "td.conflict" : "td";
  return stance ? valueCell(selector, slot.stances[speaker], { goal, slot, speaker }, stance.map(chip)) : el(selector);
}

const chip = statement => prose("span.chip." + statement.op, statement.text);

function valueCell(selector, track, pick, ...children) {
  const id = ["value", pick.goal.id, pick.goal.slots.indexOf(pick.slot), pick.speaker].join("-");
  const value = button(".value", () => {
    picked = picked?.id === id ? undefined : { id, ...pick };
    drawGoals();
    byId("words")?.scrollIntoView({ block: "nearest" });
  }, children);
  const fresh = justChanged(track);
  Object.assign(value, { id, ariaExpanded: picked?.id === id, title: `${fresh ? "Changed at this step. " : ""}Show the words behind it` });
  return el(selector + (fresh ? ".fresh" : ""), value);
}

// drawWords lists the statements behind a speaker's stance, or behind the group's value.
function drawWords({ slot, speaker }) {
  const said = (speaker === NONE ? speakersOf(slot.stances) : [speaker])
    .flatMap(speaker => (valueOf(slot.stances[speaker]) ?? []).map(statement => ({ speaker, ...statement })))
    .sort((a, b) => a.step - b.step);
  const items = said.map(s => source(s.step,
    el("span.byline", who(s.speaker), chip(s)),
    s.step === NONE ? el("span.note", "Set by the app") : marked(room.steps[s.step].text, s.quote)));
  const rule = valueOf(slot.group)?.settled ? "settled by the app" : "merge: " + slot.merge;
  const words = el("div", el("h3", `The words behind ${spaced(slot.name)}`, el("span.note", rule)),
    items.length ? items : el("p.blank", "Nobody's words stand behind it at this point."));
  return Object.assign(words, { id: "words", role: "status" });
}

// marked shows a quote amid the words around it, or alone if it is spelt differently there.
function marked(text, quote = "") {
  const found = new RegExp(quote.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"), "i").exec(text);
  if (!found) return prose("span.text", el("mark", quote));
  const from = Math.max(0, found.index - 120);
  return prose("span.text", from > 0 && "…", text.slice(from, found.index), el("mark", found[0]), cut(text.slice(found.index + found[0].length), 120));
}

// Moving about

function markCurrent(on) {
  if (!messages[now]) return;
  messages[now].ariaCurrent = on ? "step" : null;
  messages[now].closest(".chunk").classList.toggle("current", on);
}

function goTo(step) {
  const last = room.steps.length - 1;
  markCurrent(false);
  now = Math.min(Math.max(step, 0), last);
  markCurrent(true);
  messages[now]?.scrollIntoView({ block: "nearest" });
  const position = `${(now + 1).toLocaleString("en")} of ${(last + 1).toLocaleString("en")}`;
  Object.assign(byId("step"), { max: last, value: now, ariaValueText: position });
  byId("position").textContent = position;
  byId("back").ariaDisabled = now <= 0;
  byId("forward").ariaDisabled = now === last;
  fill(byId("now"), [now >= 0 && [who(room.steps[now].speaker), " ", el("bdi", cut(room.steps[now].text, 200))]]);
  drawGoals();
}

const narrow = matchMedia("(max-width: 56rem)");

// show brings a view forward. A wide screen always has the chat beside the others.
function show(view) {
  if (view === "chat" && !narrow.matches) return;
  document.body.dataset.view = view;
  for (const tab of document.querySelectorAll("nav button")) tab.ariaPressed = tab.dataset.view === view;
  if (view === "chat") messages[now]?.scrollIntoView({ block: "center" });
}

function showInChat(step) {
  goTo(step);
  show("chat");
  if (narrow.matches) byId("chat").focus({ preventScroll: true });
}

function openRoom(index) {
  room = rooms[index] ?? { name: "", speakers: [], steps: [], segments: [], rejected: [], goals: [] };
  [hues, unfolded, picked] = [new Map(), new Map(), undefined];
  const unread = room.steps.filter(step => step.unread).length;
  document.title = room.name ? `${room.name} · Parley` : "Parley";
  fill(byId("totals"), [
    count(room.steps.filter(step => step.speaker !== NONE).length, "message"), " · ",
    count(room.speakers.filter(speaker => !speaker.bot).length, "speaker"), " · ",
    count(room.goals.length, "goal"),
    unread > 0 && el("span.status.conflict", `stale: ${unread} not read`),
  ]);
  drawChat();
  drawSegments();
  drawRibbon();
  drawRejected();
  goTo(Infinity);
}

fill(byId("room"), rooms.map(room => new Option(room.name || "room")));
byId("room").disabled = rooms.length < 2;
byId("room").onchange = event => openRoom(event.target.selectedIndex);
byId("step").oninput = event => goTo(event.target.valueAsNumber);
byId("back").onclick = () => goTo(now - 1);
byId("forward").onclick = () => goTo(now + 1);
for (const tab of document.querySelectorAll("nav button")) tab.onclick = () => show(tab.dataset.view);
narrow.onchange = () => document.body.dataset.view === "chat" && show("goals");
document.onkeydown = event => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.target.matches("input, select")) return;
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (move) {
    event.preventDefault();
    goTo(now + move);
  } else if (event.key === "Escape") {
    picked = undefined;
    drawGoals();
  }
};
openRoom(0);
show("goals");
