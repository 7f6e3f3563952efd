// Chromium, offline, with a page opened from a file as a user would.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { SCRATCH } from "./project.mjs";

// Only `require` looks in NODE_PATH.
const { chromium } = createRequire(import.meta.url)("playwright-core");

export const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic", "--disable-lcd-text"],
});

/** Every error, refusal by the policy, dialog and request of any page so far. */
export const incidents = [];

let opened = 0;

export async function open(html, options = {}) {
  const file = path.join(SCRATCH, `${opened++}.html`);
  fs.writeFileSync(file, html);
  const url = pathToFileURL(file).href;
  const viewport = { width: 1200, height: 860 };
  const page = await browser.newPage({ offline: true, viewport, ...options });
  page.on("pageerror", (error) => incidents.push(error.stack));
  page.on("console", (message) => incidents.push(message.text()));
  page.on("dialog", (dialog) => (incidents.push(dialog.message()), dialog.dismiss()));
  page.on("request", (request) => request.url() === url || incidents.push(request.url()));
  await page.goto(url);
  return page;
}

export function countElements(page) {
  return page.evaluate(() => document.querySelectorAll("*").length);
}
