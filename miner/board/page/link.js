/**
 * What routes.cpp serves. Tasks, claims and collisions are as in the JSON of the commands.
 * @typedef {{id: string, actor_name: string, scope: string, expires_ts: number, expired: boolean, branch: string,
 *   worktree: string, path?: string}} Claim
 * @typedef {{id: string, aliases: string[], title: string, status: string}} Mention
 * @typedef {{actor_name: string, ts: number, provisional: boolean}} Turn
 * @typedef {Mention & {priority: number, labels: string[], assignees: string[], paths: string[], check: string | null,
 *   author: {actor_name: string}, created_ts: number, comment_count: number, waits_for: Mention[], claim: Claim | null,
 *   submitted: (Turn & {branch: string | null, url: string | null}) | null, closed: (Turn & {reason: string}) | null}} Task
 * @typedef {Task & {body: string, history: string, comments: {author: string, ts: number, body: string}[]}} Details
 * @typedef {{claim: Claim, task: Mention | null, paths: string[]}} Holding
 * @typedef {{event_id: string, ts: number, refused: string, action: string, reason: string, subject: string,
 *   task: string | null, title: string | null, holder: {actor_name: string} | null}} Collision
 *
 * @typedef {object} Snapshot
 * @property {number} beat It grows with each change.
 * @property {string} trouble Why the remote cannot be fetched from, or empty.
 * @property {string} source
 * @property {number} now
 * @property {Record<string, {count: number, rows: Task[]}>} columns By status.
 * @property {{count: number, rows: Holding[]}} claims
 * @property {string[]} labels
 * @property {Collision[]} collisions
 * @property {import("../../report/page/history.js").Tables} timeline
 */

const SHORTEST_PAUSE_MS = 200;
const RETRY_MS = 2000;
/** The board answers within 20 seconds even when nothing has changed. */
const SILENCE_MS = 30_000;

/** @param {string} path @param {Record<string, string>} query @param {AbortSignal[]} [signals] */
export async function ask(path, query, signals = []) {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  const signal = AbortSignal.any([...signals, AbortSignal.timeout(SILENCE_MS)]);
  const response = await fetch(`${path}?${new URLSearchParams({ ...query, token })}`, { signal }).catch(() => {
    throw new Error("the board does not answer");
  });
  if (response.status === 403) throw new Error("the board was started again; open its new URL");
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Resolves after `ms`, or sooner on the signal. @param {number} ms @param {AbortSignal} signal */
function rest(ms, signal) {
  if (signal.aborted) return Promise.resolve();
  return new Promise((done) => AbortSignal.any([signal, AbortSignal.timeout(ms)]).addEventListener("abort", done));
}

/** Hands over a snapshot after each change. A hidden tab asks for nothing. */
export class Link {
  #round = new AbortController();
  #listener;

  /** @param {{query: () => Record<string, string>, show: (snapshot: Snapshot) => void, lose: (why: string) => void}} listener */
  constructor(listener) {
    this.#listener = listener;
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  /** Drops what is under way, and asks at once. */
  refresh() {
    this.#round.abort();
    this.#round = new AbortController();
    if (!document.hidden) this.#follow(this.#round.signal);
  }

  /** @param {AbortSignal} signal */
  async #follow(signal) {
    while (!signal.aborted) {
      try {
        const began = performance.now();
        /** @type {Snapshot} */
        const snapshot = await ask("board", this.#listener.query(), [signal]);
        if (signal.aborted) return;
        this.#listener.show(snapshot);
        // However busy the log, a page keeps the board at work for at most a third of the time.
        await rest(Math.max(SHORTEST_PAUSE_MS, Math.round(2 * (performance.now() - began))), signal);
        let beat = snapshot.beat;
        while (beat === snapshot.beat) ({ beat } = await ask("beat", { after: String(beat) }, [signal]));
      } catch (error) {
        if (signal.aborted) return;
        this.#listener.lose(error instanceof Error ? error.message : String(error));
        await rest(RETRY_MS, signal);
      }
    }
  }
}
