import { byId, element } from "../../report/page/dom.js";
import { leaseParts, moment, opener, shortName, tags, turnParts } from "./cards.js";
import { ask } from "./link.js";
import { Rows } from "./rows.js";

/** @import { Details } from "./link.js" */

/** @param {(string | null | undefined)[]} texts @param {"span" | "code"} [tag] */
function pieces(texts, tag = "span") {
  return texts.flatMap((text) => (text ? [element(tag, "", text)] : []));
}

/** @param {Details} task */
function factList({ claim, submitted, closed, ...task }) {
  /** @type {[string, Node[]][]} */
  const facts = [
    ["Id", pieces([task.id, ...task.aliases], "code")],
    ["Status", [...pieces([task.status, `P${task.priority}`]), ...tags(task.labels)]],
    ["Claim", claim ? [element("b", "", claim.actor_name), ...leaseParts(claim)] : []],
    ["Branch", pieces([claim?.branch ?? submitted?.branch], "code")],
    ["Worktree", pieces([claim?.worktree], "code")],
    ["Submitted", submitted ? [...turnParts(submitted), ...pieces([submitted.url])] : []],
    ["Closed", closed ? [...turnParts(closed), ...pieces([closed.reason])] : []],
    ["Waits for", task.waits_for.map((other) => opener(other.id, "link", `${shortName(other)} ${other.title} (${other.status})`))],
    ["Paths", pieces(task.paths, "code")],
    ["Check", pieces([task.check], "code")],
    ["Assigned to", pieces(task.assignees)],
    ["Created", [element("b", "", task.author.actor_name), moment(task.created_ts)]],
  ];
  const known = facts.filter(([, value]) => value.length > 0);
  return element("dl", "", known.flatMap(([name, value]) => [element("dt", "dim", name), element("dd", "facts", value)]));
}

/** @param {Details} task */
function detailsOf(task) {
  const comments = task.comments.map(({ author, ts, body }) =>
    element("article", "", [element("div", "facts", [element("b", "", author), moment(ts)]), element("p", "", body)]));
  const heading = comments.length < task.comment_count ? `The last ${comments.length} comments` : "Comments";
  return element("div", "", [
    factList(task),
    element("p", "", task.body),
    ...(comments.length > 0 ? [element("h3", "", heading), ...comments] : []),
    element("h3", "", "History"),
  ]);
}

/** The dialog that shows one task. */
export class TaskDialog {
  #dialog = byId("details", HTMLDialogElement);
  #title = byId("details-title", HTMLElement);
  #content = new Rows(byId("details-content", HTMLElement));
  #asked = 0;
  #id = "";

  constructor() {
    byId("details-close", HTMLElement).addEventListener("click", () => this.#dialog.close());
    this.#dialog.addEventListener("pointerdown", ({ target }) => target === this.#dialog && this.#dialog.close());
  }

  /** @param {string} id */
  open(id) {
    this.#id = id;
    this.#title.textContent = "…";
    this.#content.show([], detailsOf);
    if (!this.#dialog.open) this.#dialog.showModal();
    this.refresh();
  }

  async refresh() {
    if (!this.#dialog.open) return;
    const turn = ++this.#asked;
    /** @type {Details | Error} */
    const task = await ask("task", { id: this.#id }).catch((error) => error);
    if (turn !== this.#asked) return;
    this.#title.textContent = task instanceof Error ? `Cannot show the task: ${task.message}` : task.title;
    if (task instanceof Error) return;
    // The history says how long ago, so it changes when nothing else does.
    const parts = [{ ...task, history: "" }, task.history];
    this.#content.show(parts, (part) => (typeof part === "string" ? element("pre", "", part) : detailsOf(part)));
  }
}
