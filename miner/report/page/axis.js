import { localTime } from "./format.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const STEPS = [
  1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 15_000, 30_000,
  ...[1, 2, 5, 15, 30].map((n) => n * MINUTE),
  ...[1, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 14, 28].map((n) => n * DAY),
];

/** @param {number} at @param {number} step */
function tickLabel(at, step) {
  const text = localTime(at);
  if (step >= DAY || (step >= MINUTE && text.slice(11, 16) === "00:00")) return text.slice(0, 10);
  return text.slice(11, step >= MINUTE ? 16 : step >= 1000 ? 19 : 23);
}

/**
 * At most about `most` round local times between `from` and `to`.
 * @param {number} from @param {number} to @param {number} most
 */
export function ticks(from, to, most) {
  const least = (to - from) / Math.max(most, 1);
  const step = STEPS.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
  const zone = (new Date(from).getTimezoneOffset() || 0) * MINUTE;
  const first = Math.ceil((from - zone) / step) * step + zone;
  const count = Math.max(0, Math.floor((to - first) / step) + 1);
  return Array.from({ length: count }, (_, i) => first + i * step).map((at) => ({ at, label: tickLabel(at, step) }));
}
