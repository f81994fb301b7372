import { ticks } from "./axis.js";

/**
 * `tone` names a CSS colour variable of the host. `item` is the caller's own number for it.
 * @typedef {{start: number, end: number, tone: string, label: string, item: number}} Bar
 * @typedef {{at: number, shape: "tick" | "cross" | "diamond", tone: string, item: number}} Mark
 * @typedef {{label: string, bars: Bar[], marks: Mark[]}} Lane
 * @typedef {Lane & {tracks: Bar[][]}} PackedLane Within a track, bars are in order and seldom overlap.
 * @typedef {{lane: number, at: number}} Spot
 * @typedef {{from: number, to: number, width: number, height: number, scroll: number, laneHeight: number}} Frame
 */

export const GUTTER = 150;
export const AXIS = 26;
const MARK_ROOM = 11;

/** @param {Frame} frame @param {number} at */
export function xOf(frame, at) {
  return GUTTER + ((at - frame.from) / (frame.to - frame.from)) * (frame.width - GUTTER);
}

/** @param {Frame} frame @param {number} lane */
export function topOf(frame, lane) {
  return AXIS + lane * frame.laneHeight - frame.scroll;
}

/** Where a lane's bars go, from its top. Marks go above them. @param {Frame} frame @param {PackedLane} lane */
export function trackBox(frame, lane) {
  return { top: MARK_ROOM + 2, height: (frame.laneHeight - MARK_ROOM - 5) / Math.max(lane.tracks.length, 1) };
}

/** Draws one frame. What would land on pixels that are already painted is skipped. */
export class Painter {
  /** @type {Map<string, string>} */ #colours = new Map();
  #pen;
  #frame;
  #style;

  /** @param {CanvasRenderingContext2D} pen @param {Frame} frame */
  constructor(pen, frame) {
    this.#pen = pen;
    this.#frame = frame;
    this.#style = getComputedStyle(pen.canvas);
    pen.font = `12px ${this.#style.fontFamily}`;
    pen.textBaseline = "middle";
  }

  /** @param {PackedLane[]} lanes @param {Spot[]} spots */
  paint(lanes, spots) {
    const frame = this.#frame;
    const first = Math.floor(frame.scroll / frame.laneHeight);
    const inSight = lanes.slice(first, first + Math.ceil(frame.height / frame.laneHeight) + 1);
    const grid = ticks(frame.from, frame.to, (frame.width - GUTTER) / 100);
    for (const { at } of grid) this.#box("line", Math.round(xOf(frame, at)), 0, 1, frame.height);
    inSight.forEach((lane, i) => this.#lane(lane, topOf(frame, first + i)));
    for (const spot of spots) this.#ring(spot);

    this.#box("panel", 0, 0, GUTTER, frame.height);
    this.#box("line", GUTTER - 1, 0, 1, frame.height);
    inSight.forEach((lane, i) =>
      this.#text("text", lane.label, 12, topOf(frame, first + i) + frame.laneHeight / 2, GUTTER - 20));
    this.#box("panel", 0, 0, frame.width, AXIS);
    this.#box("line", 0, AXIS - 1, frame.width, 1);
    for (const { at, label } of grid) this.#text("dim", label, xOf(frame, at) + 3, AXIS / 2, 96);
  }

  /** @param {PackedLane} lane @param {number} top */
  #lane(lane, top) {
    const frame = this.#frame;
    const box = trackBox(frame, lane);
    this.#box("line", 0, top + frame.laneHeight - 1, frame.width, 1);
    lane.tracks.forEach((bars, i) => this.#track(bars, top + box.top + i * box.height, box.height - 1));
    const last = { tick: -1, cross: -1, diamond: -1 };
    for (const mark of lane.marks) {
      if (mark.at < frame.from || mark.at > frame.to) continue;
      const x = Math.round(xOf(frame, mark.at));
      if (Math.abs(x - last[mark.shape]) < 3) continue;
      last[mark.shape] = x;
      this.#mark(mark, x, top + 1 + MARK_ROOM / 2);
    }
  }

  /** @param {Bar[]} bars @param {number} top @param {number} height */
  #track(bars, top, height) {
    const frame = this.#frame;
    let painted = 0;
    for (const bar of bars) {
      if (bar.start > frame.to) break;
      if (bar.end < frame.from) continue;
      const left = Math.round(Math.max(xOf(frame, bar.start), GUTTER));
      const width = Math.max(Math.round(Math.min(xOf(frame, bar.end), frame.width)) - left - 1, 2);
      if (left + width <= painted && width === 2) continue;
      painted = left + width;
      this.#box(bar.tone, left, top, width, height);
      if (width > 40 && height > 11) this.#text("on-bar", bar.label, left + 4, top + height / 2 + 1, width - 8);
    }
  }

  /** @param {Mark} mark @param {number} x @param {number} y */
  #mark({ shape, tone }, x, y) {
    if (shape === "tick") return this.#box(tone, x, y, 1, 5);
    const pen = this.#pen;
    pen.fillStyle = pen.strokeStyle = this.#colour(tone);
    pen.lineWidth = 1.6;
    pen.beginPath();
    if (shape === "diamond") {
      for (const [dx, dy] of [[0, -5], [5, 0], [0, 5], [-5, 0]]) pen.lineTo(x + dx, y + dy);
      return pen.fill();
    }
    for (const dy of [-3, 3]) {
      pen.moveTo(x - 3, y + dy);
      pen.lineTo(x + 3, y - dy);
    }
    pen.stroke();
  }

  /** @param {Spot} spot */
  #ring({ lane, at }) {
    const y = topOf(this.#frame, lane) + 1 + MARK_ROOM / 2;
    if (y < 0 || y > this.#frame.height) return;
    const pen = this.#pen;
    pen.strokeStyle = this.#colour("accent");
    pen.lineWidth = 2;
    pen.beginPath();
    pen.arc(xOf(this.#frame, at), y, 8, 0, 2 * Math.PI);
    pen.stroke();
  }

  /** @param {string} tone @param {number} x @param {number} y @param {number} width @param {number} height */
  #box(tone, x, y, width, height) {
    this.#pen.fillStyle = this.#colour(tone);
    this.#pen.fillRect(x, y, width, height);
  }

  /** @param {string} tone @param {string} text @param {number} x @param {number} y @param {number} room */
  #text(tone, text, x, y, room) {
    const width = this.#pen.measureText(text).width;
    const fitting = Math.max(Math.floor((text.length * room) / width) - 2, 0);
    this.#pen.fillStyle = this.#colour(tone);
    this.#pen.fillText(width <= room ? text : `${text.slice(0, fitting)}…`, x, y, room);
  }

  /** @param {string} tone */
  #colour(tone) {
    const colour = this.#colours.get(tone) ?? this.#style.getPropertyValue(`--${tone}`);
    this.#colours.set(tone, colour);
    return colour;
  }
}
