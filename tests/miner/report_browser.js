import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const FLAGS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--remote-debugging-pipe",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** One tab of a headless Chromium, driven by the DevTools protocol over a pipe, so the tests need no npm package. */
export class Browser {
  /** Script errors, breaches of the page's policy, and requests for anything but the page and its own server's data. @type {string[]} */
  complaints = [];
  #profile = mkdtempSync(join(tmpdir(), "chromium-"));
  #messages = new EventEmitter();
  #sent = 0;
  /** @type {string | undefined} */ #session;
  /** What the page may ask for. */
  #allowed = ["data:"];
  #child;

  /** @param {string} program */
  constructor(program) {
    const stdio = /** @type {("ignore" | "pipe")[]} */ (["ignore", "ignore", "ignore", "pipe", "pipe"]);
    this.#child = spawn(program, [...FLAGS, `--user-data-dir=${this.#profile}`], { stdio });
    let unread = "";
    /** @type {import("node:stream").Readable} */ (this.#child.stdio[4]).setEncoding("utf8").on("data", (piece) => {
      const texts = (unread + piece).split("\0");
      unread = texts.pop() ?? "";
      for (const message of texts.map((text) => JSON.parse(text))) this.#messages.emit(String(message.id ?? message.method), message);
    });
    this.#messages.on("Runtime.exceptionThrown", ({ params }) => this.complaints.push(JSON.stringify(params)));
    this.#messages.on("Log.entryAdded", ({ params }) => params.entry.level === "error" && this.complaints.push(params.entry.text));
    this.#messages.on("Network.requestWillBeSent", ({ params: { type, request } }) =>
      type !== "Document" && !this.#allowed.some((start) => request.url.startsWith(start)) && this.complaints.push(request.url));
  }

  /** @param {string} method @param {object} [params] */
  async send(method, params = {}) {
    const id = ++this.#sent;
    const request = JSON.stringify({ id, method, params, sessionId: this.#session });
    /** @type {import("node:stream").Writable} */ (this.#child.stdio[3]).write(`${request}\0`);
    const [{ result, error }] = await once(this.#messages, String(id));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** @param {string} page A file, or an http URL. */
  async open(page) {
    const isServed = page.startsWith("http://");
    if (isServed) this.#allowed.push(new URL("/", page).href);
    const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
    this.#session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Log", "Network"]) await this.send(`${domain}.enable`);
    await this.send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false });
    const loaded = once(this.#messages, "Page.loadEventFired");
    await this.send("Page.navigate", { url: isServed ? page : pathToFileURL(page).href });
    await loaded;
  }

  /** Evaluates in the page, once it has drawn what was due. @param {string} code */
  async value(code) {
    const expression = `new Promise((done) => requestAnimationFrame(() => setTimeout(done))).then(() => ${code})`;
    const { result, exceptionDetails } = await this.send("Runtime.evaluate", { expression, awaitPromise: true, returnByValue: true });
    if (exceptionDetails) throw new Error(`${code}: ${result.description}`);
    return result.value;
  }

  /** Returns once the code is true in the page. After a minute, throws. @param {string} code */
  async until(code) {
    const deadline = Date.now() + 60_000;
    while (!(await this.value(`Boolean(${code})`))) if (Date.now() > deadline) throw new Error(`never true: ${code}`);
  }

  /** Presses at one point and lets go at another. @param {{x: number, y: number}} from */
  async drag(from, to = from) {
    const left = { button: "left", clickCount: 1 };
    await this.send("Input.dispatchMouseEvent", { type: "mousePressed", ...left, ...from });
    await this.send("Input.dispatchMouseEvent", { type: "mouseMoved", ...left, ...to });
    await this.send("Input.dispatchMouseEvent", { type: "mouseReleased", ...left, ...to });
  }

  /** @param {string} selector */
  async click(selector) {
    const { x, y, width, height } = await this.value(`document.querySelector("${selector}").getBoundingClientRect().toJSON()`);
    await this.drag({ x: x + width / 2, y: y + height / 2 });
  }

  async close() {
    this.#session = undefined;
    const exited = once(this.#child, "exit");
    this.send("Browser.close");
    await exited;
    rmSync(this.#profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
