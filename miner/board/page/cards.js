import { element } from "../../report/page/dom.js";
import { duration, localTime } from "../../report/page/format.js";

/** @import { Claim, Collision, Holding, Mention, Task, Turn } from "./link.js" */

const WAITS_ON_A_CARD = 3;
const LABELS_ON_A_CARD = 4;

/** How far the board's clock is ahead of this one, which may be another machine's. */
let skew = 0;

/** @param {number} now */
export function setClock(now) {
  skew = now - Date.now();
}

export function clock() {
  return Date.now() + skew;
}

/** Past a minute, without the seconds. @param {number} ms */
function roughly(ms) {
  return duration(ms - (ms % (ms < 60_000 ? 1000 : 60_000)));
}

/** Brings a `moment` up to date. @param {HTMLElement} node */
export function retime(node) {
  const ahead = Number(node.dataset.at) - clock();
  const ago = `${roughly(Math.max(-ahead, 0))} ago`;
  const text = !("lease" in node.dataset) ? ago : ahead > 0 ? `${roughly(ahead)} left` : `expired ${ago}`;
  if (node.textContent !== text) node.textContent = text;
  return node;
}

/** `5m ago`, or for the end of a lease `1h 12m left`. @param {number} at @param {"lease" | "past"} [kind] */
export function moment(at, kind = "past") {
  const node = element("time", "dim");
  node.dataset.at = String(at);
  node.dataset[kind] = "";
  node.title = localTime(at).slice(0, 19);
  return retime(node);
}

/** A button that opens a task. @param {string} id @param {string} className @param {string | Node[]} content */
export function opener(id, className, content) {
  const button = element("button", className, content);
  button.dataset.task = id;
  return button;
}

/** @param {Mention} task */
export function shortName(task) {
  return task.aliases[0] ?? task.id.slice(0, 8);
}

/** @param {boolean} isProvisional */
function provisionalTag(isProvisional) {
  return isProvisional ? [element("span", "tag warn", "provisional")] : [];
}

/** @param {Claim} claim */
export function leaseParts(claim) {
  const left = moment(claim.expires_ts, "lease");
  if (claim.expired) left.className = "refused";
  return [left, ...provisionalTag(claim.scope === "provisional")];
}

/** @param {Turn} turn */
export function turnParts(turn) {
  return [element("b", "", turn.actor_name), moment(turn.ts), ...provisionalTag(turn.provisional)];
}

/** @param {string[]} labels */
export function tags(labels) {
  return labels.map((label) => element("span", "tag", label));
}

/** @param {Task} task */
export function card(task) {
  const { claim, labels, waits_for: waits } = task;
  const turn = task.closed ?? task.submitted;
  const unnamed = labels.length - LABELS_ON_A_CARD;
  return opener(task.id, "card", [
    element("span", "title", task.title),
    element("span", "facts", [
      element("code", "dim", shortName(task)),
      element("span", task.priority < 2 ? "urgent" : "dim", `P${task.priority}`),
      ...tags([...labels.slice(0, LABELS_ON_A_CARD), ...(unnamed > 0 ? [`+${unnamed}`] : [])]),
    ]),
    ...(claim ? [element("span", "facts", [element("b", "", claim.actor_name), ...leaseParts(claim)])] : []),
    ...(turn ? [element("span", "facts", turnParts(turn))] : []),
    ...waits.slice(0, WAITS_ON_A_CARD).map((other) => element("span", "wait", `waits for ${other.title}`)),
    ...(waits.length > WAITS_ON_A_CARD ? [element("span", "wait", "and others")] : []),
  ]);
}

/** A cell that may be cut short, and says all under the pointer. @param {string} className @param {string} text */
function cell(className, text) {
  return Object.assign(element("td", className, text), { title: text });
}

/** @param {Holding} holding */
export function claimRow({ claim, task, paths }) {
  /** @type {Node[]} */
  const what = task ? [opener(task.id, "link", task.title)] : [];
  const globs = (task ? paths : [claim.path ?? ""]).join(" ");
  if (globs) what.push(Object.assign(element("code", task ? "dim" : "", globs), { title: globs }));
  return element("tr", "", [
    cell("actor", claim.actor_name),
    element("td", "", what),
    cell("dim where", claim.branch),
    cell("dim where", claim.worktree),
    element("td", "", [element("span", "facts", leaseParts(claim))]),
  ]);
}

/** @param {Collision} collision */
export function collisionRow({ ts, refused, action, reason, subject, task, title, holder }) {
  const by = holder ? ` by ${holder.actor_name}` : "";
  return element("tr", "", [
    element("td", "", [moment(ts)]),
    cell("actor", refused),
    cell("refused", `${action}: ${reason.replace("_", " ")}${reason === "not_held" ? "" : by}`),
    element("td", "", [task && title ? opener(task, "link", title) : element("code", "", subject.replace(/^path:/, ""))]),
  ]);
}
