/** Keeps a host's children in step with a list. A row that has not changed keeps its node, its focus and its selected text. */
export class Rows {
  /** @type {Map<string, HTMLElement>} */ #nodes = new Map();
  #host;

  /** @param {HTMLElement} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * @template Row
   * @param {Row[]} rows No two are alike. @param {(row: Row) => HTMLElement} render
   */
  show(rows, render) {
    const before = this.#nodes;
    this.#nodes = new Map(rows.map((row) => {
      const key = JSON.stringify(row);
      return [key, before.get(key) ?? render(row)];
    }));
    for (const [key, node] of before) if (!this.#nodes.has(key)) node.remove();
    let next = this.#host.firstChild;
    for (const node of this.#nodes.values()) {
      if (node === next) next = node.nextSibling;
      else this.#host.insertBefore(node, next);
    }
  }
}
