// The size of the page and the time that it takes, for real runs of about 1,000 and 10,000 mutants.

import { browser, countElements, open } from "./browser.mjs";
import { Project } from "./project.mjs";

/** Every tenth function is compared loosely, so that some mutants are missed. */
function sources(count) {
  const numbers = [...Array(count).keys()];
  const functions = numbers.map(
    (n) => `fn f${n}(a: u32, b: u32) -> u32 { if a < b { b - a + ${n} } else { a - b + ${n} } }\n`,
  );
  return {
    "src/lib.rs": `${functions.join("")}
      pub const ALL: [fn(u32, u32) -> u32; ${count}] = [${numbers.map((n) => `f${n}`)}];`,
    "tests/suite.rs": `use oracle_core::prelude::*;
      #[suite] mod gap {
        #[differential(|n: usize, a, b| code::ALL[n](a, b))]
        fn gap(#[within(0..${count})] n: usize, #[within(0..1000)] a: u32, #[within(0..1000)] b: u32) -> u32 {
          a.abs_diff(b) + n as u32
        }
        #[waive("to leave holes")] fn tenth(n: usize, _: u32, _: u32) -> bool { n % 10 == 9 }
      }`,
  };
}

/** The median of five, in milliseconds, until the next frame has been drawn. */
async function timed(action) {
  const times = [];
  for (let round = 0; round < 5; round += 1) {
    const began = performance.now();
    const page = await action(round);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[2].toFixed(0);
}

console.log("| Mutants | MB | Bytes each | Elements | Open, ms | Filter, ms | Next mutant, ms |");
console.log("|---|---|---|---|---|---|---|");
for (const functions of [60, 600]) {
  const project = Project.create(`scaling-${functions}`, sources(functions));
  const html = project.oracle(4, "mutants", "--format=html");
  const page = await open(html);
  const matrix = page.locator("[role=slider]");
  const [mutants, bytes] = [Number(await matrix.getAttribute("aria-valuemax")), html.length];
  const elements = await countElements(page);
  const times = [
    await timed(async () => (await page.reload(), page)),
    await timed(async (round) => {
      await page
        .locator("select")
        .last()
        .selectOption({ label: round % 2 ? "Every outcome" : "caught" });
      return page;
    }),
    await matrix
      .focus()
      .then(() => timed(async () => (await page.keyboard.press("ArrowRight"), page))),
  ];
  const row = [mutants, (bytes / 1e6).toFixed(1), (bytes / mutants).toFixed(0), elements, ...times];
  console.log(`| ${row.join(" | ")} |`);
}
await browser.close();
