// Each suite: what its inputs were like, and what its checks were seen to do.

import { counted, folded, grouped, html, paged, prose, section, set } from "./dom.mjs";
import { factList } from "./evidence.mjs";
import { firstRuns } from "./mutants.mjs";
import { badge } from "./outcomes.mjs";
import { plot } from "./plot.mjs";

/** @import { Filter } from "./filters.mjs" */
/** @import { Inputs, Suite, Trial, View } from "./view.js" */

/** The most pressing first. */
const VERDICTS = ["fail", "unknown", "pass"];

/** Those that are not zero. @param {[number, string][]} counts */
function tallied(counts) {
  return counts
    .flatMap(([count, what]) => (count > 0 ? [`${grouped(count)} ${what}`] : []))
    .join(", ");
}

/** @param {Suite} suite */
function inputFacts({ inputs, cases, waivers }) {
  const { saved, data, fuzzed, generated, replayed, sampled, distinct, skipped } = inputs;
  const sources = tallied([
    [replayed, "replayed"],
    [saved, "saved"],
    [data, "from data"],
    [fuzzed, "from fuzzing"],
    [generated, "generated"],
  ]);
  const results = tallied([
    [inputs.failed, "failed"],
    [inputs.ok, "gave Ok"],
    [inputs.err, "gave Err"],
    [inputs.panicked, "panicked in every implementation"],
    [inputs.waived, "waived"],
  ]);
  /** @type {(part: number, whole: number, text: string) => (Element | string)[]} */
  const share = (part, whole, text) => [
    set(html("meter"), { value: part, max: whole, "aria-label": text }),
    text,
  ];
  const skips = inputs.skips.map(({ reason, count }) =>
    html("div", `${grouped(count)}: `, prose(reason)),
  );
  const calls = inputs.methods.map(({ name, succeeded, failed, skipped }) => {
    const counts = tallied([
      [succeeded, "succeeded"],
      [failed, "failed"],
      [skipped, "skipped"],
    ]);
    return html("div", html("code", name), ` ${counts || "never called"}`);
  });
  const waived = waivers.map(({ name, reason, hits }) =>
    html("div", html("code", name), ` ${counted(hits, "case")}: ${reason}`),
  );
  return factList([
    ["cases", sources || "none"],
    cases > 0 && [
      "unskipped",
      share(cases - skipped, cases, `${grouped(cases - skipped)} of ${grouped(cases)}`),
    ],
    sampled > 0 && [
      "distinct",
      share(distinct, sampled, `${grouped(distinct)} in a sample of ${grouped(sampled)}`),
    ],
    !!results && ["results", results],
    skips.length > 0 && ["skipped", skips],
    calls.length > 0 && ["calls", calls],
    waived.length > 0 && ["waivers", waived],
  ]);
}

/** @param {Inputs["sizes"][0]} sizes */
function histogram({ argument, lengths }) {
  const most = Math.max(...lengths.map(({ count }) => count));
  const bars = lengths.map(({ from, to, count }) => {
    const bar = html(count ? "div.bar" : "div");
    bar.style.height = `${(3 * count) / most}rem`;
    const title = `${grouped(count)} of ${from === to ? from : `${grouped(from)} to ${grouped(to)}`} characters`;
    const brief = from < 1024 ? String(from) : `${from / 1024}k`;
    const isLabelled = lengths.length < 12 || Number.isInteger(Math.log2(from));
    return set(html("div", bar, html("span", isLabelled && brief)), {
      title,
      role: "img",
      "aria-label": title,
    });
  });
  return html("figure", html("figcaption", html("code", argument)), html("div.bars", bars));
}

/**
 * @param {Suite} suite
 * @param {Suite} first The run of it on which the mutants were tried.
 * @param {Trial[]} trials
 */
function checkList({ checks, verdict }, first, trials) {
  return checks.map(({ name, failed, seen_to_fail, locked }) => {
    const automatic = trials.filter((trial) => trial.caught_by.includes(name)).length;
    const counts = tallied([
      [automatic, "automatic"],
      [locked, "locked"],
      [first.checks.find((check) => check.name === name)?.caught.length ?? 0, "of its own"],
    ]);
    const proof = counts || (seen_to_fail && "seen to fail");
    const unproven = verdict === "fail" ? "found nothing" : "not seen to fail";
    const seen = proof ? badge(proof, "good") : badge(unproven, "plain");
    return html("div.check", html("code", name), failed ? badge("failed", "bad") : seen);
  });
}

/**
 * @param {View} view
 * @param {Suite} suite
 */
function suitePanel(view, suite) {
  const first = firstRuns(view).find((it) => it.suite === suite.suite) ?? suite;
  const trials = view.mutants
    .filter(({ file }) => file)
    .flatMap((mutant) => mutant.trials)
    .filter((it) => it.suite === suite.suite);
  const { sizes, samples } = suite.inputs;
  const histograms = [
    html("h4", "Sizes, in characters as printed"),
    html("div.sizes", sizes.map(histogram)),
  ];
  const shown = samples.map(({ number, inputs }) =>
    html("div", html("span.number", grouped(number)), html("code", inputs.join(", "))),
  );
  const examples = sizes.length > 0 && [html("h4", "Samples, by case"), html("div.samples", shown)];
  const checks = [
    html("h4", "Checks, and the mutants that they caught"),
    ...checkList(suite, first, trials),
  ];
  const growth = plot(suite, suite === first ? trials : []);
  // The samples go wherever there is more room.
  return html(
    "div.panel",
    html(
      "div",
      html("h4", "Inputs"),
      inputFacts(suite),
      sizes.length > 0 && histograms,
      growth && examples,
    ),
    html("div", growth, checks, !growth && examples),
  );
}

/**
 * @param {View} view
 * @param {Filter} filter
 */
export function suitesSection(view, filter) {
  const suites = view.suites.filter(({ suite }) => !filter.suite || suite === filter.suite);
  suites.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
  const list = paged(suites, 20, (suite, at) => {
    const heading = [
      badge(suite.verdict),
      html(
        "span.title",
        html("b", suite.suite),
        html("span.quiet", ` ${suite.implementations.join(", ")}`),
      ),
      html("span.quiet", `${counted(suite.cases, "case")}, seed ${suite.seed}`),
    ];
    return folded(heading, () => suitePanel(view, suite), at === 0);
  });
  return (
    suites.length > 0 &&
    section("Suites", "What the inputs were like.", html("div.card", list.element))
  );
}
