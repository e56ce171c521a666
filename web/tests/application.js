// Drives the whole application, whose controls are drawn on a canvas and so are found by their places.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { card } from "./support.js";

export const SITE = "sub%20path/index.html";
export const files = [
  { name: "café 1.bin", mimeType: "", buffer: card.buffer },
  { name: card.name, mimeType: "", buffer: Buffer.from(card.text) },
];
export const isRed = ([red, green]) => red > 80 && red > 2 * green;

export async function pixel(page, x, y) {
  return [...PNG.sync.read(await page.screenshot({ clip: { x, y, width: 1, height: 1 } })).data];
}

/** The interface takes a frame or two to follow each step. */
export async function settle(page) {
  await page.waitForTimeout(300);
  await page.evaluate(() => window.viewer.finished());
}

export async function enter(page, text) {
  await page.waitForFunction(() => window.viewer.shadowRoot.activeElement?.tagName === "INPUT");
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(text);
  await settle(page);
  await page.keyboard.press("Enter");
}

export async function download(page, keys, name) {
  await page.waitForFunction(() => window.viewer.shadowRoot.activeElement?.tagName !== "INPUT");
  await page.keyboard.press(keys);
  const [saved] = await Promise.all([page.waitForEvent("download"), enter(page, name)]);
  assert.equal(saved.suggestedFilename(), name);
  return readFileSync(await saved.path());
}

/** Does what opens the file dialog, and picks these files in it. */
export async function pick(page, open, picked) {
  const [picker] = await Promise.all([page.waitForEvent("filechooser"), open()]);
  await picker.setFiles(picked);
}
