/**
 * What html.cpp writes: tables by column, whose rows refer to each other by number. Times count from `start`.
 * @typedef {object} Tables
 * @property {number} start
 * @property {{name: string[]}} actors
 * @property {{id: string[], title: string[]}} subjects
 * @property {{kind: string, text: string}[]} sayings
 * @property {{id: string[], at: number[], actor: number[], subject: number[], saying: number[]}} events
 * @property {{actor: number[], subject: number[], start: number[], end: number[], ending: string[]}} claims
 * @property {{mode: number[], subject: number[], actors: number[][], evidence: number[][], summary: string[],
 *   wasted: number[], visible: boolean[]}} findings
 *
 * @typedef {object} Summary What a report has besides.
 * @property {string} source
 * @property {number} focus Where the timeline begins when the page opens.
 * @property {string[]} warnings
 * @property {{label: string, value: string}[]} headlines
 * @property {{name: string, advice: string}[]} modes
 *
 * @typedef {{mode: number, actor: number, text: string}} Filter -1 stands for any.
 * @import { Lane } from "./painter.js"
 */

/** @type {Record<string, string>} */
const TONE_OF_ENDING = { closed: "done", submitted: "done", released: "released", open: "held" };

/** The numbers of a column's rows. @param {unknown[]} column */
export function rowsOf(column) {
  return [...column.keys()];
}

/** The findings and lanes that pass a filter. @param {Tables} tables @param {Filter} filter */
export function select(tables, filter) {
  const { actors, subjects, findings } = tables;
  const needle = filter.text.trim().toLowerCase();
  const has = (/** @type {string} */ text) => needle === "" || text.toLowerCase().includes(needle);
  const subjectFits = subjects.id.map((id, i) => has(id) || has(subjects.title[i]));
  const actorFits = actors.name.map(has);

  const found = rowsOf(findings.mode).filter((i) =>
    (filter.mode < 0 || findings.mode[i] === filter.mode) &&
    (filter.actor < 0 || findings.actors[i].includes(filter.actor)) &&
    (subjectFits[findings.subject[i]] || has(findings.summary[i]) || findings.actors[i].some((a) => actorFits[a])));

  const cited = new Set(found.flatMap((i) => findings.evidence[i]).map((event) => tables.events.subject[event]));
  const rivals = new Set(filter.actor < 0 ? [] : found.flatMap((i) => findings.actors[i]));
  /** With an actor chosen, its rivals stay, on the subjects that they fought over. */
  const shows = (/** @type {number} */ actor, /** @type {number} */ subject) => {
    const isOwn = filter.actor < 0 || actor === filter.actor;
    if (cited.has(subject)) return isOwn || rivals.has(actor);
    return isOwn && filter.mode < 0 && (subjectFits[subject] || actorFits[actor]);
  };
  return { found, ...lanesOf(tables, found, shows) };
}

/**
 * @param {Tables} tables @param {number[]} found @param {(actor: number, subject: number) => boolean} shows
 */
function lanesOf({ start, actors, subjects, sayings, events, claims, findings }, found, shows) {
  /** @type {Lane[]} */
  const all = actors.name.map((label) => ({ label, bars: [], marks: [] }));
  claims.actor.forEach((actor, item) => {
    const subject = claims.subject[item];
    if (!shows(actor, subject)) return;
    const tone = TONE_OF_ENDING[claims.ending[item]] ?? "lost";
    const label = subjects.title[subject] || subjects.id[subject];
    all[actor].bars.push({ start: start + claims.start[item], end: start + claims.end[item], tone, label, item });
  });
  for (const shape of /** @type {const} */ (["tick", "cross"])) {
    events.actor.forEach((actor, item) => {
      const refused = sayings[events.saying[item]].kind === "collision";
      if (refused !== (shape === "cross") || !shows(actor, events.subject[item])) return;
      all[actor].marks.push({ at: start + events.at[item], shape, tone: refused ? "collision" : "dim", item });
    });
  }
  for (const item of found) {
    // The mark goes to the actor that it befell, where the evidence has an event of theirs.
    const evidence = findings.evidence[item];
    const last = evidence.findLast((event) => events.actor[event] === findings.actors[item][0]) ?? evidence[0];
    all[events.actor[last]].marks.push({ at: start + events.at[last], shape: "diamond", tone: "finding", item });
  }

  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const shown = rowsOf(all)
    .filter((actor) => all[actor].bars.length + all[actor].marks.length > 0)
    .sort((a, b) => byName(all[a].label, all[b].label));
  return { lanes: shown.map((actor) => all[actor]), laneOf: new Map(shown.map((actor, lane) => [actor, lane])) };
}
