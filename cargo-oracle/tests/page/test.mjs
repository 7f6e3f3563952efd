// The pages of real runs, in Chromium.

import assert from "node:assert/strict";
import { after, afterEach, test } from "node:test";

import { browser, countElements, incidents, open } from "./browser.mjs";
import { Project } from "./project.mjs";

const HOSTILE = "</script><b id=in>]]><img src=x onerror=alert(1)>{{}}::error::";

const LIBRARY = `\ufeffpub mod unused;
// ${HOSTILE} \x1b[2J
pub fn capped(n: u32) -> u32 {
    if n > 100 { /* é🎲 */ 100 } else { n }
}
pub fn digits(n: u8) -> usize {
    n.to_string().len() + offset()
}
pub fn offset() -> usize {
    0
}
`.replaceAll("\n", "\r\n");

const SUITES = `use oracle_core::prelude::*;
#[suite(cases = 500)]
mod capping {
    #[implementation] fn capped(n: u32) -> u32 { code::capped(n) }
    #[invariant] fn is_at_most_100(_: u32, out: &u32) -> bool { *out <= 100 }
    #[invariant] fn is_idle(_: u32, _: &u32) -> bool { true }
}
#[differential(code::digits, cases = 500)]
fn digits(n: u8) -> usize { n.max(1).ilog10() as usize + 1 + code::offset() }`;

const project = Project.create("paged", {
  "src/lib.rs": LIBRARY,
  "src/unused.rs": "pub fn unused(n: u32) -> u32 {\n    n + 7\n}\n",
  "tests/suites.rs": SUITES,
});
const mutantsPage = project.oracle(4, "mutants", "--format=html");
const mutantsJson = project.oracle(4, "mutants", "--format=json");
const { mutants } = JSON.parse(mutantsJson);

afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(incidents.splice(0), []);
});
after(() => browser.close());

const texts = (within, selector) => within.locator(selector).allTextContents();
const choose = (page, facet, label) =>
  page.getByLabel(`Filter by ${facet}`).selectOption({ label });
const columns = async (page) =>
  Number(await page.getByRole("slider").getAttribute("aria-valuemax"));

async function says(element, ...patterns) {
  const text = await element.innerText();
  patterns.forEach((pattern) => assert.match(text, pattern));
}

function rendered(code, report) {
  project.write({ "report.json": JSON.stringify(report) });
  return project.oracle(code, "report", "report.json", "--format=html");
}

test("it opens on the verdict, the next step and a missed mutant", async () => {
  const page = await open(mutantsPage);
  assert.equal(await page.title(), "GO-WITH-CHANGES · oracle");
  await says(page.locator(".banner"), /got past the checks/, /src\/lib.rs:\d+: add a check/);
  await says(page.locator(".detail"), /missed/, /cargo oracle replay paged/);
  await says(
    page.locator("#suites"),
    /Would more cases help/,
    /in a sample of 500/,
    /not seen to fail/,
  );
  assert.ok(await page.locator(".bar").first().isVisible());
  assert.equal(rendered(4, JSON.parse(mutantsJson)), mutantsPage);
});

test("each filter leaves the mutants that the JSON says", async () => {
  const page = await open(mutantsPage);
  const suite = "paged.test-suites.digits";
  for (const [facet, choice, admits] of [
    ["outcome", "missed", (mutant) => mutant.outcome === "missed"],
    ["file", "src/unused.rs", (mutant) => mutant.file === "src/unused.rs"],
    ["suite", suite, (mutant) => mutant.suites.some((trial) => trial.suite === suite)],
  ]) {
    await choose(page, facet, choice);
    assert.equal(await columns(page), mutants.filter(admits).length, choice);
    await page.getByRole("button", { name: "Clear" }).click();
    assert.equal(await columns(page), mutants.length);
  }
  await choose(page, "file", "src/unused.rs");
  assert.deepEqual(await texts(page, "#source summary .title"), ["src/unused.rs"]);
  await choose(page, "outcome", "caught");
  await says(page.locator("main"), /Nothing matches/);
});

test("a click in the matrix shows that column's change and witness", async () => {
  const page = await open(mutantsPage);
  const caught = mutants.filter((mutant) => mutant.outcome === "caught");
  const block = page.locator("[data-outcome=caught] svg");
  const { width } = await block.boundingBox();
  const unseen = new Map(caught.map((mutant) => [mutant.id, mutant]));
  const checks = await texts(page, ".checks > div > span");
  for (const column of caught.keys()) {
    await block.click({ position: { x: ((column + 0.5) * width) / caught.length, y: 8 } });
    const mutant = unseen.get(await page.locator(".detail h3 .quiet").textContent());
    unseen.delete(mutant.id);
    assert.deepEqual(await texts(page, ".detail .change div"), [
      mutant.source_line,
      mutant.mutated_line,
    ]);
    assert.deepEqual(await texts(page, ".detail .input"), [`n = ${mutant.witness.inputs}`]);
    const filled = await block
      .locator(".set")
      .evaluate(
        (path, [x, rows]) =>
          rows.filter((_, y) => y > 0 && path.isPointInFill(new DOMPoint(x, y + 0.5))),
        [column + 0.5, checks],
      );
    assert.deepEqual(
      filled.map((row) => row.split(": ")[1]),
      mutant.caught_by,
    );
  }
  assert.ok(caught.length > 3);
});

test("the source is marked, and a mark opens its evidence", async () => {
  const page = await open(mutantsPage);
  const line = (text) => page.locator("#source .line", { hasText: text });
  assert.ok((await texts(line("é🎲"), "u")).includes("100"));
  assert.deepEqual(await texts(line("é🎲"), ".number"), ["4"]);
  await line("fn offset").getByRole("button", { name: "shared" }).click();
  await says(page.locator("#source"), /code::digits and model run this function/);
  await line("é🎲").getByRole("button", { name: "missed" }).click();
  await says(line("é🎲").locator("+ .opened"), /with the mutant/);
  assert.deepEqual(await texts(line("alert"), "code"), [`// ${HOSTILE} \\u{1b}[2J`]);
  await choose(page, "outcome", "unreached");
  await says(line("n + 7"), /unreached/);

  const narrow = await open(project.oracle(4, "mutants", "--file=src/unused.rs", "--format=html"));
  await choose(narrow, "outcome", "shared");
  assert.deepEqual(await texts(narrow, "#source summary .title"), ["src/lib.rs"]);
});

test("it works by keyboard alone", async () => {
  const page = await open(mutantsPage);
  const hasFocus = (element) => element.evaluate((it) => it === document.activeElement);
  async function tabTo(element) {
    for (let presses = 0; !(await hasFocus(element)); presses += 1) {
      assert.ok(presses < 60, "Tab does not lead there");
      await page.keyboard.press("Tab");
    }
  }
  await tabTo(page.getByLabel("Filter by outcome"));
  await page.keyboard.type("caught");
  assert.equal(await columns(page), mutants.filter((it) => it.outcome === "caught").length);
  await page.keyboard.press("Home");
  const matrix = page.getByRole("slider");
  await tabTo(matrix);
  const missed = mutants.filter((it) => it.outcome === "missed").length;
  for (const [key, column] of [
    ["End", mutants.length],
    ["ArrowRight", mutants.length],
    ["Home", 1],
    ["PageDown", missed + 1],
    ["ArrowLeft", missed],
    ["Home", 1],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await matrix.getAttribute("aria-valuenow"), String(column), key);
  }
  const second = page.locator(".choice").nth(1);
  await tabTo(second);
  await page.keyboard.press("Enter");
  assert.equal(await matrix.getAttribute("aria-valuenow"), "2");
  assert.ok(await hasFocus(second));
  await tabTo(page.locator("#findings summary").first());
  await page.keyboard.press("Enter");
  await page.locator("#findings .change").waitFor();
});

test("it has light and dark, fits a phone, and says the same with scripts off", async () => {
  const colour = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await open(mutantsPage, { viewport: { width: 360, height: 700 } });
  const dark = await open(mutantsPage, { colorScheme: "dark" });
  assert.notEqual(await colour(light), await colour(dark));
  await dark.getByRole("button", { name: "Light / dark" }).click();
  assert.equal(await colour(light), await colour(dark));
  assert.equal(await light.evaluate(() => document.documentElement.scrollWidth), 360);
  const plain = await open(mutantsPage, { javaScriptEnabled: false });
  await says(plain.locator("noscript pre"), /GO-WITH-CHANGES: the code passes/);
});

test("the policy refuses a script that is not the page's own", async () => {
  const page = await open(
    mutantsPage.replace("<body>", "<body><script>window.ran = true</script>"),
  );
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.match(incidents.pop(), /Content Security Policy/);
});

test("10,000 mutants make no more elements than 1,000, and the file grows in step", async () => {
  const measure = async (count) => {
    const report = JSON.parse(mutantsJson);
    report.mutants = [...Array(count).keys()].map((n) => ({
      ...mutants[n % mutants.length],
      id: `${n}`,
    }));
    const html = rendered(4, report);
    const page = await open(html);
    const elements = await countElements(page);
    await page.getByRole("slider").press("End");
    await says(page.locator("#mutants .pager"), new RegExp(`of ${count.toLocaleString("en-US")}`));
    await choose(page, "outcome", "caught");
    await says(page.locator(".detail"), /caught/, /with the mutant/);
    return { elements, bytes: html.length };
  };
  const [few, many] = [await measure(1000), await measure(10_000)];
  assert.ok(many.elements <= few.elements && many.elements < 1500, `${many.elements} elements`);
  assert.ok(many.bytes < 10.2 * few.bytes, `${few.bytes} and ${many.bytes} bytes`);
});

test(
  "a diff shows old beside new, and every function",
  { skip: process.platform !== "linux" },
  async () => {
    project.commit();
    project.write({ "src/lib.rs": LIBRARY.replace("100 } else", "99 } else") });
    const report = JSON.parse(project.oracle(1, "diff", "HEAD", "--all", "--format=json"));
    const page = await open(rendered(1, report));
    const [replay] = await texts(page, "#findings .copyable pre");
    assert.match(project.oracle(1, ...replay.split(" ").slice(2)), /1 of 1 function compared/);
    const total = (field) => report.functions.reduce((sum, it) => sum + it[field], 0);
    assert.ok((await texts(page, ".figures dd")).includes(total("tried").toLocaleString("en-US")));
    project.write({ "src/lib.rs": LIBRARY });
    assert.deepEqual(await texts(page, "#findings mark"), ["100", "99"]);
    await choose(page, "outcome", "same");
    await says(page.locator("#functions"), /paged::digits/, /^(?!.*capped)/s);
  },
);

test("hostile values stay text, and a huge one is shortened but saved whole", async () => {
  project.write({
    "tests/hostile.rs": `use oracle_core::prelude::*;
      #[derive(Clone, PartialEq)] struct Raw(String);
      impl std::fmt::Debug for Raw {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result { f.write_str(&self.0) }
      }
      fn raw(_: &mut Unstructured) -> arbitrary::Result<Raw> { Ok(Raw("${HOSTILE} \`a\` \\0\\x1b[2J\\u{202e}".into())) }
      #[differential(|text: &Raw| Raw(format!("{} left", text.0)), |text: &Raw| panic!("{text:?}"), cases = 5)]
      fn echo(#[with(raw)] text: &Raw) -> Raw { Raw(format!("{} right", text.0)) }
      fn long(_: &mut Unstructured) -> arbitrary::Result<Raw> { Ok(Raw("x".repeat(100_000))) }
      #[differential(|text: &Raw| format!("{text:?} 1 {text:?}"), cases = 1)]
      fn huge(#[with(long)] text: &Raw) -> String { format!("{text:?} 2 {text:?}") }
      #[suite(cases = 20)] mod planted {
        #[differential(|n| n, |m| m)] fn same(n: u8) -> u8;
        #[mutant] fn harmless(n: u8) -> u8 { n }
      }`,
  });
  const html = project.oracle(1, "run", "--test=hostile", "--format=html");
  assert.doesNotMatch(html, /[^\P{Cc}\n]|^\s*::/mu);
  assert.ok(html.length < 200_000, `${html.length} bytes`);
  const page = await open(html);
  const shown = `${HOSTILE} \`a\` \\u{0}\\u{1b}[2J\\u{202e}`;
  await choose(page, "suite", "paged.test-hostile.echo");
  assert.deepEqual(await texts(page, "#findings .input"), [`text = ${shown}`]);
  assert.ok((await texts(page, "#findings summary .title"))[0].endsWith(` on text = ${shown}`));
  assert.deepEqual(await texts(page, "#findings mark"), ["left", "right"]);
  assert.ok(
    (await texts(page, "#findings .sides pre")).some((text) => text.endsWith(`: ${shown}`)),
  );
  assert.equal(await page.locator("#in, img").count(), 0);
  const plain = await open(html, { javaScriptEnabled: false });
  assert.ok((await plain.locator("noscript pre").innerText()).includes(HOSTILE));

  await choose(page, "suite", "paged.test-hostile.huge");
  assert.deepEqual(await texts(page, "#findings mark"), ["1", "2"]);
  await says(page.locator("#findings .input"), /98,000 characters left out/);
  const [saved] = (await page.locator("#findings").innerText()).match(/oracle-cases\S+json/);
  assert.equal(JSON.parse(project.read(saved)).inputs[0].debug.length, 100_000);

  await page.getByRole("button", { name: "Clear" }).click();
  await says(page.locator(".detail"), /no output differed/, /^(?!.*an output changed)/s);
});

test("a check shows its findings, its directive and the strength of each claim", async () => {
  const criterion = (check) => `[[criteria]]\ntext = "${HOSTILE}"\ncheck = "${check}"\n`;
  const gated = Project.create("gated", {
    "src/lib.rs": "pub fn capped(n: u32) -> u32 { if n > 100 { 100 } else { n } }",
    "tests/suites.rs": SUITES.slice(0, SUITES.indexOf("#[differential")),
    "oracle-directive.toml": `intent = "Cap."\n${criterion("is_at_most_100")}${criterion("is_idle")}`,
  });
  gated.oracle(0, "approve", "--yes");
  gated.write({
    "tests/suites.rs": gated
      .read("tests/suites.rs")
      .replace("#[invariant]", "#[assume] fn is_odd(n: u32) -> bool { n % 2 == 1 } $&"),
  });
  const page = await open(gated.oracle(1, "check", "--level=quick", "--format=html"));
  await says(page.locator(".banner"), /NO-GO/, /unapproved change/);
  await says(page.locator("#findings"), /the assumption is_odd is new/);
  assert.deepEqual(await texts(page, "#directive .badge"), ["✓met", "?unproved"]);
  assert.deepEqual(await texts(page, "#directive .title"), [HOSTILE, HOSTILE]);
  await choose(page, "outcome", "weak");
  assert.deepEqual(await texts(page, "#checks .title"), ["is_idle", "cargo test"]);
  await choose(page, "outcome", "strong");
  await page.locator("#checks summary").click();
  await page.getByText("it failed on the mutant").waitFor();

  // With the verifier as approved, the locked witnesses are all the evidence at this level.
  gated.write({ "tests/suites.rs": SUITES.slice(0, SUITES.indexOf("#[differential")) });
  gated.remove("oracle-directive.toml");
  gated.oracle(0, "approve", "--yes");
  const quick = await open(gated.oracle(0, "check", "--level=quick", "--format=html"));
  await says(quick.locator(".banner"), /locked mutants caught again/);
  await quick.locator("#suites summary").nth(1).click();
  await quick.locator("#suites .panel").nth(1).waitFor();
  const badges = (await texts(quick, "#suites .check .badge")).join();
  assert.match(badges, /^(✓\d+ locked,–not seen to fail,?){2}$/);
});
