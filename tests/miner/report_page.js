// Usage: node report_page.js CHROMIUM REPORT
// Uses the report of the story in report_story.h as a person would.

import assert from "node:assert/strict";

import { Browser } from "./report_browser.js";

const browser = new Browser(process.argv[2]);

/** @param {string} selector @returns {Promise<string[]>} */
const texts = (selector) => browser.value(`[...document.querySelectorAll("${selector}")].map((node) => node.textContent)`);

const span = () => browser.value("[Number(timeline.dataset.from), timeline.dataset.to - timeline.dataset.from]");

/** @param {string} id @param {string} label */
const choose = (id, label) => browser.value(`{
  const select = document.getElementById("${id}");
  select.value = [...select.options].find((option) => option.text.startsWith("${label}")).value;
  select.dispatchEvent(new Event("input"));
}`);

/** The first point of the canvas that has this colour, or null. @param {string} tone */
const pointOf = (tone) => browser.value(`{
  const canvas = document.querySelector("canvas");
  const wanted = getComputedStyle(canvas).getPropertyValue("--${tone}").match(/\\w\\w/g).map((hex) => parseInt(hex, 16));
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const at = data.findIndex((_, i) => i % 4 === 0 && wanted.every((part, k) => data[i + k] === part)) / 4;
  const { x, y } = canvas.getBoundingClientRect();
  return at < 0 ? null : { x: x + (at % width), y: y + Math.floor(at / width) };
}`);

async function hostileTextStaysText() {
  assert.match((await texts("#findings")).join(), /<\/script><script>document\.title='ran'<\/script>/);
  assert.equal(await browser.value("document.title"), "grite mine: repo");
  assert.equal(await browser.value("document.scripts.length"), 2);
}

async function clickingShowsTheEvents() {
  await browser.drag(await pointOf("done"));
  assert.match((await texts("#detail-title"))[0], /^=cmd/);
  await browser.drag(await pointOf("finding"));
  assert.match((await texts("#detail-title"))[0], /^race_to_close/);
  assert.match((await texts("#events")).join(), /annclose.*bobclose refused/);
  assert.ok(await pointOf("accent"), "the evidence is ringed");
  await browser.click("#events .row");
  assert.equal((await texts("#events [aria-selected=true]")).length, 1);
}

async function zoomingAndDraggingMoveTime() {
  await browser.click("#fit");
  const [, whole] = await span();
  await browser.click("#closer");
  const [from, length] = await span();
  assert.ok(Math.abs(length - whole / 2) < 1);
  await browser.drag({ x: 700, y: 300 }, { x: 500, y: 300 });
  assert.ok((await span())[0] > from);
}

async function filtersNarrowFindingsAndLanes() {
  const shown = async () => [...(await texts("#findings .mode")), ...(await texts("#lane-count"))];
  assert.equal((await shown()).length, 3);
  await choose("mode", "lock_starvation");
  await choose("actor", "cy");
  assert.deepEqual(await shown(), ["lock_starvation", "2 actors"]);
  await choose("mode", "All");
  await choose("actor", "All");
  await browser.click("#text");
  await browser.send("Input.insertText", { text: "CALC" });
  assert.deepEqual(await shown(), ["race_to_close", "2 actors"]);
}

async function themesDiffer() {
  const background = () => browser.value("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await browser.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: "dark" }] });
  assert.notEqual(await background(), light);
  await browser.click("#theme");
  assert.equal(await background(), light);
}

try {
  await browser.open(process.argv[3]);
  await hostileTextStaysText();
  await clickingShowsTheEvents();
  await zoomingAndDraggingMoveTime();
  await filtersNarrowFindingsAndLanes();
  await themesDiffer();
  assert.deepEqual(browser.complaints, []);
} finally {
  await browser.close();
}
