// Usage: node board_page.js CHROMIUM URL BOARD_PID GRITE
// Uses the board of the story in report_story.h as a person would, from within that repository.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

import { Browser } from "./report_browser.js";

const [chromium, url, boardPid, program] = process.argv.slice(2);
const browser = new Browser(chromium);

/** @param {string} actor @param {string[]} words */
const grite = (actor, ...words) => JSON.parse(execFileSync(program, ["--json", "--actor", actor, ...words], { encoding: "utf8" })).data;

/** @param {string} selector @returns {Promise<string>} */
const text = (selector) => browser.value(`document.querySelector("${selector}").textContent`);

/** @param {string} selector @param {string} words */
const shows = (selector, words) => browser.until(`document.querySelector("${selector}").textContent.includes("${words}")`);

const span = () => browser.value("[timeline.dataset.from, timeline.dataset.to]");

/** @param {string} key @param {number} code */
async function press(key, code) {
  const stroke = { key, windowsVirtualKeyCode: code };
  await browser.send("Input.dispatchKeyEvent", { type: "keyDown", ...stroke, text: key === "Enter" ? "\r" : undefined });
  await browser.send("Input.dispatchKeyEvent", { type: "keyUp", ...stroke });
}

async function hostileTextStaysText() {
  await shows("#state", "Live");
  await shows("#closed", "</script><script>document.title='ran'</script>");
  assert.equal(await browser.value("document.title"), "grite board: repo");
  assert.equal(await browser.value("document.scripts.length"), 1);
  assert.match(await text("#collisions"), /cyclaim: held by bob/);
}

async function aClaimFromTheShellAppearsAndTheViewStays() {
  const { id } = grite("ann", "task", "create", "--title", "Port the lexer", "--body", "<b>By hand</b>").task;
  await shows("#ready", "Port the lexer");
  await browser.click("#closer");
  const zoomed = await span();
  await press("/", 191);
  await browser.send("Input.insertText", { text: "LEXER" });
  await browser.until("document.querySelectorAll('.card').length === 1");
  await browser.value("document.querySelector('.card').focus()");

  grite("dee", "claim", id);
  await shows("#held", "Port the lexer");
  assert.match(await text("#claims"), /^deePort the lexer.*left$/);
  assert.equal(await text("#ready .count"), "0");
  assert.equal(await text("#held .count"), "1", "the filter still applies");
  assert.deepEqual(await span(), zoomed);
  return id;
}

/** @param {string} id */
async function theKeyboardOpensDetailsThatStayLive(id) {
  await press("Enter", 13);
  await shows("#details", "<b>By hand</b>");
  grite("dee", "task", "comment", id, "--body", "Half way");
  await shows("#details", "Half way");
  await press("Escape", 27);
  await browser.until("!details.open");
}

async function theEndOfTheBoardIsShown() {
  process.kill(Number(boardPid), "SIGINT");
  await shows("#state", "Connection lost");
}

try {
  await browser.open(url);
  await hostileTextStaysText();
  await theKeyboardOpensDetailsThatStayLive(await aClaimFromTheShellAppearsAndTheViewStays());
  assert.deepEqual(browser.complaints, []);
  await theEndOfTheBoardIsShown();
} finally {
  await browser.close();
}
