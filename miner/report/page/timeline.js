import { byId, element } from "./dom.js";
import { AXIS, GUTTER, Painter, topOf, trackBox, xOf } from "./painter.js";

/**
 * @import { Bar, Frame, Lane, Mark, PackedLane, Spot } from "./painter.js"
 * @typedef {{describe: (target: Bar | Mark) => string, pick: (target: Bar | Mark) => void}} Listener
 */

const MOST_TRACKS = 4;
const SHORTEST_SPAN_MS = 20;
const REACH_PX = 6;

/** Puts claims that one actor holds at once under each other. @param {Lane} lane @returns {PackedLane} */
function packed(lane) {
  /** @type {Bar[][]} */
  const tracks = [];
  const endOf = (/** @type {Bar[]} */ track) => track[track.length - 1].end;
  for (const bar of [...lane.bars].sort((a, b) => a.start - b.start)) {
    const free = tracks.find((track) => endOf(track) <= bar.start);
    if (free) free.push(bar);
    else if (tracks.length < MOST_TRACKS) tracks.push([bar]);
    else tracks.reduce((a, b) => (endOf(b) < endOf(a) ? b : a)).push(bar);
  }
  return { ...lane, tracks };
}

/**
 * Lanes of bars and marks over time, on one canvas that shows only the lanes in sight. It knows nothing of
 * reports. Marks are drawn in their order, so later ones lie on top. Times are Unix milliseconds.
 */
export class Timeline {
  /** @type {PackedLane[]} */ #lanes = [];
  /** @type {Spot[]} */ #spots = [];
  /** @type {{x: number, y: number, moved: boolean} | null} */ #drag = null;
  #whole = { from: 0, to: 1 };
  #span = this.#whole;
  #drawing = false;
  #canvas = element("canvas", "");
  #spacer = element("div", "");
  #tip = element("div", "tip");
  #host;
  #listener;

  /** @param {HTMLElement} host It scrolls, and can take the focus. @param {Listener} listener */
  constructor(host, listener) {
    this.#host = host;
    this.#listener = listener;
    this.#tip.hidden = true;
    host.append(this.#canvas, this.#spacer, this.#tip);
    host.addEventListener("scroll", () => this.redraw());
    host.addEventListener("keydown", (event) => this.#onKey(event));
    this.#canvas.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    this.#canvas.addEventListener("pointerdown", (event) => this.#onPress(event));
    this.#canvas.addEventListener("pointermove", (event) => this.#onMove(event));
    this.#canvas.addEventListener("pointerup", (event) => this.#onLift(event));
    this.#canvas.addEventListener("pointercancel", () => (this.#drag = null));
    this.#canvas.addEventListener("pointerleave", () => (this.#tip.hidden = true));
    new ResizeObserver(() => this.redraw()).observe(host);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  /** Keeps the zoom. @param {Lane[]} lanes */
  setLanes(lanes) {
    this.#lanes = lanes.map(packed);
    this.redraw();
  }

  /** What `fit` shows. @param {number} from @param {number} to */
  setExtent(from, to) {
    const margin = Math.max((to - from) * 0.02, SHORTEST_SPAN_MS);
    this.#whole = { from: from - margin, to: to + margin };
  }

  /** `setExtent` for a page that lives on: it goes on showing all, unless it was zoomed. @param {number} from @param {number} to */
  follow(from, to) {
    const showsAll = this.#span.from - this.#whole.from < 1 && this.#whole.to - this.#span.to < 1;
    this.setExtent(from, to);
    if (showsAll) this.fit();
  }

  /** Shows all, or all since a time. @param {number} [since] */
  fit(since = -Infinity) {
    const from = Math.max(this.#whole.from, since - Math.max((this.#whole.to - since) * 0.02, SHORTEST_SPAN_MS));
    this.#view(from, this.#whole.to - from);
  }

  /** Above 1 goes closer. @param {number} factor @param {number} [share] Where, from 0 to 1, time stands still. */
  zoom(factor, share = 0.5) {
    const { from, to } = this.#span;
    const length = Math.min(Math.max((to - from) / factor, SHORTEST_SPAN_MS), this.#whole.to - this.#whole.from);
    this.#view(from + (to - from - length) * share, length);
  }

  /** Draws a ring around each. @param {Spot[]} spots */
  ring(spots) {
    this.#spots = spots;
    this.redraw();
  }

  /** Zooms to several spots, or moves to one. @param {Spot[]} spots */
  reveal(spots) {
    if (spots.length === 0) return;
    const from = spots.reduce((least, { at }) => Math.min(least, at), Infinity);
    const to = spots.reduce((most, { at }) => Math.max(most, at), -Infinity);
    const length = to > from ? Math.max((to - from) * 3, 2000) : this.#span.to - this.#span.from;
    this.#view((from + to - length) / 2, length);
    const frame = this.#frame();
    const top = topOf(frame, spots[0].lane);
    if (top < AXIS || top + frame.laneHeight > frame.height) this.#host.scrollTop += top - frame.height / 3;
  }

  redraw() {
    if (this.#drawing) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      this.#draw();
    });
  }

  /** @param {number} start @param {number} wanted */
  #view(start, wanted) {
    const length = Math.min(wanted, this.#whole.to - this.#whole.from);
    const from = Math.min(Math.max(start, this.#whole.from), this.#whole.to - length);
    this.#span = { from, to: from + length };
    this.#host.dataset.from = String(from);
    this.#host.dataset.to = String(from + length);
    this.redraw();
  }

  /** @param {number} pixels */
  #pan(pixels) {
    const length = this.#span.to - this.#span.from;
    this.#view(this.#span.from + (pixels * length) / (this.#host.clientWidth - GUTTER), length);
  }

  /** @returns {Frame} */
  #frame() {
    const { clientWidth: width, clientHeight: height, scrollTop: scroll } = this.#host;
    const laneHeight = Math.min(Math.max(Math.floor((height - AXIS) / this.#lanes.length), 24), 44);
    return { ...this.#span, width, height, scroll, laneHeight };
  }

  #draw() {
    const { height, laneHeight } = this.#frame();
    this.#spacer.style.height = `${Math.max(AXIS + this.#lanes.length * laneHeight - height, 0)}px`;
    this.#canvas.style.height = `${height}px`;
    const frame = this.#frame();
    this.#canvas.width = frame.width * devicePixelRatio;
    this.#canvas.height = frame.height * devicePixelRatio;
    const pen = this.#canvas.getContext("2d");
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    new Painter(pen, frame).paint(this.#lanes, this.#spots);
  }

  /** @param {MouseEvent} event @returns {Bar | Mark | undefined} */
  #targetOf({ offsetX: x, offsetY: y }) {
    const frame = this.#frame();
    const index = Math.floor((y - AXIS + frame.scroll) / frame.laneHeight);
    const lane = this.#lanes[index];
    if (!lane || x < GUTTER || y < AXIS) return undefined;
    const box = trackBox(frame, lane);
    const track = lane.tracks[Math.floor((y - topOf(frame, index) - box.top) / box.height)];
    const bar = track?.findLast(({ start, end }) => xOf(frame, start) - 2 <= x && x <= xOf(frame, end) + 2);
    return bar ?? lane.marks.findLast(({ at }) => Math.abs(xOf(frame, at) - x) <= REACH_PX);
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const scrolls = this.#host.scrollHeight > this.#host.clientHeight;
    if (!sideways && scrolls && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const share = Math.max(event.offsetX - GUTTER, 0) / (this.#host.clientWidth - GUTTER);
    if (sideways) this.#pan(event.deltaX || event.deltaY);
    else this.zoom(Math.exp(-event.deltaY / 250), share);
  }

  /** @param {KeyboardEvent} event */
  #onKey({ key, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey) return;
    if (key === "+" || key === "=") this.zoom(2);
    else if (key === "-") this.zoom(0.5);
    else if (key === "0") this.fit();
    else if (key === "ArrowLeft") this.#pan(-100);
    else if (key === "ArrowRight") this.#pan(100);
  }

  /** @param {PointerEvent} event */
  #onPress(event) {
    if (event.button !== 0) return;
    this.#drag = { x: event.clientX, y: event.clientY, moved: false };
    this.#canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #onMove(event) {
    if (!this.#drag) return this.#hover(event);
    const [dx, dy] = [this.#drag.x - event.clientX, this.#drag.y - event.clientY];
    if (!this.#drag.moved && Math.hypot(dx, dy) < 4) return;
    this.#drag = { x: event.clientX, y: event.clientY, moved: true };
    this.#tip.hidden = true;
    this.#host.scrollTop += dy;
    this.#pan(dx);
  }

  /** @param {PointerEvent} event */
  #onLift(event) {
    const target = this.#drag?.moved === false ? this.#targetOf(event) : undefined;
    this.#drag = null;
    if (target) this.#listener.pick(target);
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const target = this.#targetOf(event);
    this.#tip.hidden = !target;
    this.#canvas.style.cursor = target ? "pointer" : "";
    if (!target) return;
    this.#tip.textContent = this.#listener.describe(target);
    this.#tip.style.left = `${Math.min(event.clientX + 12, innerWidth - this.#tip.offsetWidth - 8)}px`;
    this.#tip.style.top = `${event.clientY + 16}px`;
  }
}

/**
 * Makes the page's buttons for zoom and theme act on `timeline`.
 * @param {Timeline} timeline
 */
export function connectButtons(timeline) {
  byId("closer", HTMLElement).addEventListener("click", () => timeline.zoom(2));
  byId("farther", HTMLElement).addEventListener("click", () => timeline.zoom(0.5));
  byId("fit", HTMLElement).addEventListener("click", () => timeline.fit());
  byId("theme", HTMLElement).addEventListener("click", () => {
    document.documentElement.classList.toggle("inverted");
    timeline.redraw();
  });
}
