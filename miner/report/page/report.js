import { byId, element } from "./dom.js";
import { counted, duration, localTime } from "./format.js";
import { rowsOf, select } from "./history.js";
import { VirtualList } from "./list.js";
import { connectButtons, Timeline } from "./timeline.js";

/** @import { Bar, Mark } from "./painter.js" */

/** @type {import("./history.js").Tables & import("./history.js").Summary} */
const tables = JSON.parse(byId("tables", HTMLScriptElement).text);
const { actors, subjects, events, claims, findings, modes } = tables;
const controls = {
  mode: byId("mode", HTMLSelectElement),
  actor: byId("actor", HTMLSelectElement),
  text: byId("text", HTMLInputElement),
};
/** @type {Map<number, number>} */
let laneOfActor = new Map();

const timeline = new Timeline(byId("timeline", HTMLElement), { describe, pick });
const findingList = new VirtualList(byId("findings", HTMLElement), { height: 48, render: findingRow, choose: openFinding });
const eventList = new VirtualList(byId("events", HTMLElement), { height: 26, render: eventRow, choose: jumpToEvent });

/** @param {string} id @param {string} text */
function say(id, text) {
  byId(id, HTMLElement).textContent = text;
}

/** @param {number} subject */
function subjectName(subject) {
  return subjects.title[subject] || subjects.id[subject];
}

/** @param {number} i */
function findingRow(i) {
  return [
    element("span", "mode", modes[findings.mode[i]].name),
    element("span", "", subjectName(findings.subject[i])),
    element("span", "cost", findings.wasted[i] > 0 ? duration(findings.wasted[i]) : ""),
    element("span", "summary", findings.summary[i]),
  ];
}

/** @param {number} i */
function eventRow(i) {
  const { kind, text } = tables.sayings[events.saying[i]];
  return [
    element("span", "dim", localTime(tables.start + events.at[i]).slice(5)),
    element("span", "", actors.name[events.actor[i]]),
    kind === "collision" ? element("span", "refused", text) : element("span", "", `${kind} ${text}`),
    element("span", "dim", subjectName(events.subject[i])),
    element("code", "dim", events.id[i]),
  ];
}

/** @param {Bar | Mark} target */
function describe(target) {
  const i = target.item;
  if ("start" in target) return `${target.label}\nheld ${duration(target.end - target.start)}; ${claims.ending[i]}`;
  const cells = target.shape === "diamond" ? findingRow(i) : eventRow(i);
  return cells.map((cell) => cell.textContent).filter(Boolean).join("\n");
}

/** @param {Bar | Mark} target */
function pick(target) {
  if ("start" in target) return openSubject(claims.subject[target.item]);
  if (target.shape === "diamond") return openFinding(target.item);
  openSubject(events.subject[target.item]);
  eventList.mark(target.item);
}

/** @param {number[]} shown */
function spotsOf(shown) {
  return shown.flatMap((i) => {
    const lane = laneOfActor.get(events.actor[i]);
    return lane === undefined ? [] : [{ lane, at: tables.start + events.at[i] }];
  });
}

/** @param {string} title @param {string} text @param {string} advice @param {number[]} shown */
function showDetail(title, text, advice, shown) {
  say("detail-title", title);
  say("detail-text", text);
  say("detail-advice", advice);
  eventList.show(shown);
  eventList.mark(-1);
  timeline.ring(spotsOf(shown));
}

/** @param {number} i */
function openFinding(i) {
  const { name, advice } = modes[findings.mode[i]];
  const seen = findings.visible[i] ? "Pull requests could show this." : "Pull requests would not show this.";
  showDetail(`${name}: ${subjectName(findings.subject[i])}`, findings.summary[i], `${advice} ${seen}`, findings.evidence[i]);
  findingList.mark(i);
  timeline.reveal(spotsOf(findings.evidence[i]));
}

/** @param {number} subject */
function openSubject(subject) {
  const own = rowsOf(events.at).filter((i) => events.subject[i] === subject).sort((a, b) => events.at[a] - events.at[b]);
  showDetail(subjectName(subject), `${subjects.id[subject]}: ${counted(own.length, "event")}`, "", own);
  findingList.mark(-1);
}

/** @param {number} i */
function jumpToEvent(i) {
  eventList.mark(i);
  timeline.ring(spotsOf([i]));
  timeline.reveal(spotsOf([i]));
}

function applyFilter() {
  const filter = { mode: Number(controls.mode.value), actor: Number(controls.actor.value), text: controls.text.value };
  const { found, lanes, laneOf } = select(tables, filter);
  laneOfActor = laneOf;
  timeline.setLanes(lanes);
  findingList.show(found);
  findingList.mark(-1);
  say("finding-count", found.length > 0 ? `${counted(found.length, "finding")}, costliest first` : "No findings");
  say("lane-count", counted(lanes.length, "actor"));
  showDetail("Evidence", "Click a finding, a claim or a mark to see its events.", "", []);
}

function showHeader() {
  document.title = `grite mine: ${tables.source}`;
  const last = [events.at, claims.end].flat().reduce((a, b) => Math.max(a, b), 0);
  const period = `, ${duration(last)} from ${localTime(tables.start).slice(0, 16)}`;
  say("source", tables.source + (events.at.length > 0 ? period : ""));
  say("warnings", tables.warnings.join("\n"));
  for (const { label, value } of tables.headlines) {
    byId("headlines", HTMLElement).append(element("div", "", [element("dt", "", label), element("dd", "", value)]));
  }
  timeline.setExtent(tables.start, tables.start + last);
}

function connectControls() {
  modes.forEach(({ name }, mode) => {
    const count = findings.mode.filter((each) => each === mode).length;
    if (count > 0) controls.mode.add(new Option(`${name} (${count})`, String(mode)));
  });
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  for (const actor of rowsOf(actors.name).sort((a, b) => byName(actors.name[a], actors.name[b]))) {
    controls.actor.add(new Option(actors.name[actor], String(actor)));
  }
  for (const control of Object.values(controls)) control.addEventListener("input", applyFilter);
  connectButtons(timeline);
}

showHeader();
connectControls();
applyFilter();
timeline.fit(tables.start + tables.focus);
