import { byId, element } from "../../report/page/dom.js";
import { counted, duration, localTime } from "../../report/page/format.js";
import { select } from "../../report/page/history.js";
import { connectButtons, Timeline } from "../../report/page/timeline.js";
import { card, claimRow, clock, collisionRow, retime, setClock } from "./cards.js";
import { TaskDialog } from "./details.js";
import { Link } from "./link.js";
import { Rows } from "./rows.js";

/**
 * @import { Bar, Mark } from "../../report/page/painter.js"
 * @import { Snapshot } from "./link.js"
 */

const FIRST_ROWS = 50;
const MOST_ROWS = 1000;
const TYPING_PAUSE_MS = 120;
const COLUMN_NAMES = { ready: "Ready", held: "Held", submitted: "Submitted", blocked: "Blocked", deferred: "Deferred", closed: "Done" };

const textBox = byId("text", HTMLInputElement);
const labelBox = byId("label", HTMLSelectElement);
let limit = FIRST_ROWS;
/** @type {Snapshot | undefined} */ let latest;

const columns = Object.entries(COLUMN_NAMES).map(([status, name]) => addColumn(status, name));
const claimRows = new Rows(byId("claims", HTMLElement));
const collisionRows = new Rows(byId("collisions", HTMLElement));
const labelRows = new Rows(labelBox);
const dialog = new TaskDialog();
const timeline = new Timeline(byId("timeline", HTMLElement), { describe, pick });
const link = new Link({
  query: () => ({ text: textBox.value, label: labelBox.value, limit: String(limit) }),
  show,
  lose: (why) => setState("lost", "Connection lost", `This page is out of date: ${why}.`),
});

/** @param {string} status @param {string} name */
function addColumn(status, name) {
  const [count, cards, more] = [element("span", "count"), element("div", "cards"), element("button", "more")];
  const section = element("section", `panel column ${status}`, [
    element("h2", "", [element("span", "", name), count]),
    element("div", "scroller", [cards, more]),
  ]);
  section.id = status;
  section.hidden = true;
  byId("columns", HTMLElement).append(section);
  return { status, section, count, more, rows: new Rows(cards) };
}

/** @param {"live" | "cut-off" | "lost"} state @param {string} name @param {string} explanation */
function setState(state, name, explanation) {
  document.body.dataset.state = state;
  for (const [id, text] of Object.entries({ state: name, notice: explanation })) {
    if (byId(id, HTMLElement).textContent !== text) byId(id, HTMLElement).textContent = text;
  }
}

/** @param {{count: number, rows: unknown[]}} list @param {HTMLElement} count @param {HTMLButtonElement} more */
function showCount(list, count, more) {
  const left = list.count - list.rows.length;
  count.textContent = list.count.toLocaleString("en");
  more.hidden = left === 0;
  more.disabled = limit === MOST_ROWS;
  more.textContent = `${left.toLocaleString("en")} more${more.disabled ? ": use the filter" : ""}`;
}

/** @param {Snapshot} snapshot */
function show(snapshot) {
  latest = snapshot;
  setClock(snapshot.now);
  document.title = `grite board: ${snapshot.source}`;
  byId("source", HTMLElement).textContent = snapshot.source;
  if (snapshot.trouble) setState("cut-off", "Remote unreachable", `Other clones' work may be missing: ${snapshot.trouble}`);
  else setState("live", "Live", "");

  const focused = document.activeElement;
  for (const { status, section, count, more, rows } of columns) {
    const list = snapshot.columns[status];
    section.hidden = list.count === 0 && (status === "submitted" || status === "deferred");
    rows.show(list.rows, card);
    showCount(list, count, more);
  }
  claimRows.show(snapshot.claims.rows, claimRow);
  showCount(snapshot.claims, byId("claim-count", HTMLElement), byId("more-claims", HTMLButtonElement));
  collisionRows.show(snapshot.collisions, collisionRow);
  if (focused instanceof HTMLElement && !focused.isConnected) {
    /** @type {HTMLElement | null} */ (document.querySelector(`[data-task="${focused.dataset.task}"]`))?.focus();
  }
  const label = labelBox.value;
  labelRows.show([...new Set(["", label, ...snapshot.labels])].sort(), (name) => new Option(name || "All labels", name));
  labelBox.value = label;
  showTimeline(snapshot);
  dialog.refresh();
}

/** It runs from the first claim until now, since a backlog may be far older than the work on it. @param {Snapshot} snapshot */
function showTimeline({ timeline: tables }) {
  const { start, claims, events } = tables;
  const now = clock();
  claims.end = claims.end.map((end, i) => (claims.ending[i] === "open" ? Math.max(end, now - start) : end));
  const first = events.at.length > 0 ? start + (claims.start.length > 0 ? Math.min(...claims.start) : 0) : now;
  const { lanes } = select(tables, { mode: -1, actor: -1, text: "" });
  timeline.setLanes(lanes);
  timeline.follow(Math.min(first, now - 10_000), now);
  byId("lane-count", HTMLElement).textContent = counted(lanes.length, "actor");
}

/** @param {Bar | Mark} target */
function describe(target) {
  if (!latest) return "";
  const { start, claims, events, sayings, subjects } = latest.timeline;
  const i = target.item;
  if ("start" in target) return `${target.label}\nheld ${duration(target.end - target.start)}; ${claims.ending[i]}`;
  const { kind, text } = sayings[events.saying[i]];
  const subject = events.subject[i];
  return `${localTime(start + events.at[i]).slice(0, 19)}\n${kind} ${text}\n${subjects.title[subject] || subjects.id[subject]}`;
}

/** @param {Bar | Mark} target */
function pick(target) {
  if (!latest) return;
  const { claims, events, subjects } = latest.timeline;
  const subject = ("start" in target ? claims : events).subject[target.item];
  if (subjects.title[subject]) dialog.open(subjects.id[subject]);
}

/** @param {MouseEvent} event */
function onClick({ target }) {
  const button = target instanceof Element ? target.closest("button") : null;
  if (button?.dataset.task) dialog.open(button.dataset.task);
  if (!button?.classList.contains("more")) return;
  limit = Math.min(limit * 4, MOST_ROWS);
  link.refresh();
}

/** The card that an arrow key leads to. @param {Element} from @param {string} key */
function neighbour(from, key) {
  if (key === "ArrowDown") return from.nextElementSibling;
  if (key === "ArrowUp") return from.previousElementSibling;
  const lists = [...document.querySelectorAll(".cards:not(:empty)")];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  return step ? lists[lists.findIndex((list) => list.contains(from)) + step]?.firstElementChild : null;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element) || target === textBox) return;
  const next = key === "/" ? textBox : target.matches(".card") ? neighbour(target, key) : null;
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

/** The address keeps the filter, for a reload or a bookmark. */
function applyFilter() {
  const filter = Object.entries({ text: textBox.value, label: labelBox.value }).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(filter)}`);
  limit = FIRST_ROWS;
  link.refresh();
}

function connectControls() {
  const kept = new URLSearchParams(location.hash.slice(1));
  textBox.value = kept.get("text") ?? "";
  labelRows.show([kept.get("label") ?? ""], (name) => new Option(name || "All labels", name));
  let typing = 0;
  textBox.addEventListener("input", () => {
    clearTimeout(typing);
    typing = window.setTimeout(applyFilter, TYPING_PAUSE_MS);
  });
  labelBox.addEventListener("input", applyFilter);
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  connectButtons(timeline);
}

connectControls();
link.refresh();
setInterval(() => document.hidden || document.querySelectorAll("time").forEach(retime), 1000);
setInterval(() => {
  if (!latest || document.hidden || document.body.dataset.state === "lost") return;
  showTimeline(latest);
  dialog.refresh();
}, 5000);
