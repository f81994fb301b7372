// Numbers and times as people read them. Times are in the reader's zone.

const UNITS = /** @type {const} */ ([["d", 86_400_000], ["h", 3_600_000], ["m", 60_000], ["s", 1000]]);

/** The two largest units: `1h 12m`. @param {number} ms */
export function duration(ms) {
  const first = UNITS.findIndex(([, size]) => ms >= size);
  if (first < 0) return ms > 0 ? `${Math.round(ms)}ms` : "0s";
  const [name, size] = UNITS[first];
  const next = UNITS[first + 1];
  const rest = next ? Math.floor((ms % size) / next[1]) : 0;
  return `${Math.floor(ms / size)}${name}${rest > 0 ? ` ${rest}${next[0]}` : ""}`;
}

/** `1 event`, `2,000 events`. @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** `2025-01-31 14:05:09.250`, which callers cut to what they need. @param {number} unixMs */
export function localTime(unixMs) {
  const date = new Date(unixMs - new Date(unixMs).getTimezoneOffset() * 60_000);
  return Number.isNaN(date.getTime()) ? String(unixMs) : date.toISOString().slice(0, -1).replace("T", " ");
}
