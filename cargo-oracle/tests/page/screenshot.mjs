// Remakes the README's picture.

import path from "node:path";

import { browser, open } from "./browser.mjs";
import { Project, REPOSITORY } from "./project.mjs";

const PICTURE = "docs/page.png";

const project = new Project(REPOSITORY);
const command = "mutants -p match3 --no-default-features --format html";
const html = project.oracle(4, ...command.split(" "));
const page = await open(html, { viewport: { width: 1160, height: 1000 } });
const { y, height } = await page.locator("#mutants").boundingBox();
const clip = { x: 0, y: 0, width: 1160, height: Math.round(y + height + 16) };
await page.screenshot({ path: path.join(REPOSITORY, PICTURE), clip });
await browser.close();
project.run(0, "pngquant", "--force", "--nofs", "--output", PICTURE, PICTURE);
