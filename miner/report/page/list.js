import { element } from "./dom.js";

/** A list of numbered items of one height, of which only those in sight are in the document. */
export class VirtualList {
  /** @type {number[]} */ #items = [];
  #chosen = -1;
  #rows = element("div", "rows");
  #host;
  #options;

  /**
   * @param {HTMLElement} host
   * @param {{height: number, render: (item: number) => Node[], choose: (item: number) => void}} options
   */
  constructor(host, options) {
    this.#host = host;
    this.#options = options;
    host.append(this.#rows);
    host.addEventListener("scroll", () => this.#draw());
    host.addEventListener("keydown", (event) => this.#step(event));
    new ResizeObserver(() => this.#draw()).observe(host);
  }

  /** @param {number[]} items */
  show(items) {
    this.#items = items;
    this.#rows.style.height = `${items.length * this.#options.height}px`;
    this.#host.scrollTop = 0;
    this.#draw();
  }

  /** Highlights the item and brings it into sight. -1 is none. @param {number} item */
  mark(item) {
    this.#chosen = item;
    const top = this.#items.indexOf(item) * this.#options.height;
    const least = top + this.#options.height - this.#host.clientHeight;
    if (top >= 0) this.#host.scrollTop = Math.min(top, Math.max(this.#host.scrollTop, least));
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    const next = this.#items[this.#items.indexOf(this.#chosen) + by];
    if (next !== undefined) this.#options.choose(next);
  }

  #draw() {
    const { height, render, choose } = this.#options;
    const first = Math.floor(this.#host.scrollTop / height);
    const inSight = this.#items.slice(first, first + Math.ceil(this.#host.clientHeight / height) + 1);
    const rows = inSight.map((item, i) => {
      const row = element("div", "row", render(item));
      row.title = [...row.children].map((cell) => cell.textContent).join("\n");
      row.role = "option";
      row.ariaSelected = String(item === this.#chosen);
      row.style.top = `${(first + i) * height}px`;
      row.style.height = `${height}px`;
      row.addEventListener("click", () => choose(item));
      return row;
    });
    this.#rows.replaceChildren(...rows);
  }
}
