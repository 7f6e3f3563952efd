// The source, marked with what was missed, never reached, or shared between implementations.

import {
  button,
  counted,
  fill,
  folded,
  grouped,
  groupsOf,
  html,
  paged,
  prose,
  section,
  set,
} from "./dom.mjs";
import { mutantCard } from "./evidence.mjs";
import { admits } from "./filters.mjs";
import { findingFacts, findingTraits } from "./findings.mjs";
import { mutantTraits } from "./mutants.mjs";
import { badge, rankOf, toneOf } from "./outcomes.mjs";

/** @import { Child } from "./dom.mjs" */
/** @import { Filter, Traits } from "./filters.mjs" */
/** @import { Shared, View } from "./view.js" */

/**
 * @typedef {object} Mark
 * @property {string} file
 * @property {number} line
 * @property {number} last The last line that it holds for.
 * @property {string} outcome
 * @property {string} tone
 * @property {[number, number]} [columns]
 * @property {() => Child} show
 */

const CONTEXT = 2;
const MAX_LINE_LENGTH = 500;
/** The other mutants are marked only when the filter asks for them. */
const GAPS = ["missed", "survived", "unreached", "same-output"];

/**
 * @param {Shared} shared
 * @returns {Traits}
 */
export function sharedTraits({ suite, file }) {
  return { suite: [suite], file: [file], outcome: ["shared"] };
}

/**
 * The most pressing first.
 * @param {View} view
 * @param {Filter} filter
 * @returns {Mark[]}
 */
function marksOf(view, filter) {
  const findings = view.findings.filter(
    (it) => it.mutant === null && admits(filter, findingTraits(it)),
  );
  const mutants = view.mutants.filter(
    (it) => (filter.outcome || GAPS.includes(it.outcome)) && admits(filter, mutantTraits(it)),
  );
  const marks = [
    ...findings.map((finding) => {
      const { file = "", line = 0 } = finding.place ?? {};
      const show = () =>
        html(
          "article.mutant",
          html("h3", html("span", prose(finding.scenario))),
          findingFacts(view, finding),
        );
      return {
        file,
        line,
        last: line,
        outcome: finding.outcome,
        tone: toneOf(finding.severity),
        show,
      };
    }),
    ...mutants
      .sort((a, b) => rankOf(a.outcome) - rankOf(b.outcome))
      .map((mutant) => {
        const { file = "", line, outcome, column, width } = mutant;
        const last = outcome === "unreached" ? mutant.end_line : line;
        /** @type {[number, number]} */
        const columns = [column - 1, column - 1 + width];
        return {
          file,
          line,
          last,
          outcome,
          tone: toneOf(outcome),
          columns,
          show: () => mutantCard(mutant),
        };
      }),
    ...view.shared
      .filter((it) => admits(filter, sharedTraits(it)))
      .map((shared) => {
        const { file, line, end_line: last, suite, implementations } = shared;
        const names = implementations.map((name) => `\`${name}\``).join(" and ");
        const why = `In ${suite}, ${names} run this function, so comparing them can't find a bug in it.`;
        return {
          file,
          line,
          last,
          outcome: "shared",
          tone: "shared",
          show: () => html("article.mutant", prose(why)),
        };
      }),
  ];
  return marks.filter(({ file }) => Object.hasOwn(view.sources, file));
}

/**
 * With the code that the marks are about underlined.
 * @param {string} text
 * @param {Mark[]} marks
 */
function underlined(text, marks) {
  const characters = [...text];
  const runs = [""];
  characters.slice(0, MAX_LINE_LENGTH).forEach((character, at) => {
    const isMarked = marks.some(({ columns }) => columns && columns[0] <= at && at < columns[1]);
    if (isMarked === (runs.length % 2 === 1)) runs.push("");
    runs[runs.length - 1] += character;
  });
  const surplus = characters.length - MAX_LINE_LENGTH;
  const note = surplus > 0 && html("i.quiet", ` … (${counted(surplus, "character")} left out)`);
  return [...runs.map((run, at) => (at % 2 ? html("u", run) : run)), note];
}

/**
 * @param {number} number
 * @param {string} text
 * @param {Mark[]} marks Those that hold for it.
 */
function sourceLine(number, text, marks) {
  const own = groupsOf(
    marks.filter(({ line }) => line === number),
    (mark) => mark.outcome,
  );
  const opened = html("div.opened");
  const chips = [...own].map(([outcome, alike]) => {
    const label = badge(
      alike.length > 1 ? `${grouped(alike.length)} ${outcome}` : outcome,
      alike[0].tone,
    );
    const chip = button("button.chip", label, () => {
      const opens = chip.getAttribute("aria-expanded") !== "true";
      chips.forEach((other) => set(other, { "aria-expanded": String(opens && other === chip) }));
      fill(opened, opens && paged(alike, 1, (mark) => mark.show()).element);
    });
    return set(chip, { "aria-expanded": "false" });
  });
  const [worst] = marks.filter(({ tone }) => tone !== "shared");
  const code = html("code", underlined(text, own.get(worst?.outcome) ?? []));
  const line = html(
    "div.line",
    html("span.number", String(number)),
    code,
    html("span.chips", chips),
  );
  if (worst) line.classList.add("marked", worst.tone);
  line.classList.toggle(
    "is-shared",
    marks.some(({ tone }) => tone === "shared"),
  );
  return [line, chips.length > 0 && opened];
}

/**
 * @param {string} text
 * @param {Mark[]} marks
 */
function listing(text, marks) {
  const lines = text
    .replace(/^\ufeff/, "")
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  /** @type {Mark[][]} */
  const held = lines.map(() => []);
  marks.forEach((mark) => held.slice(mark.line - 1, mark.last).forEach((list) => list.push(mark)));
  const all = [...lines.keys()];
  const near = all.filter((at) =>
    held.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some((it) => it.length),
  );
  /** @param {number[]} shown */
  const show = (shown) =>
    paged(shown, 100, (at, place) => [
      place > 0 && shown[place - 1] < at - 1 && html("div.gap", "⋯"),
      ...sourceLine(at + 1, lines[at], held[at]),
    ]).element;
  const body = html("div", show(near));
  const whole = button("button.whole", "Show the whole file", () => {
    const isWhole = whole.getAttribute("aria-pressed") !== "true";
    set(whole, { "aria-pressed": String(isWhole) });
    fill(body, show(isWhole ? all : near));
  });
  return html(
    "div.listing",
    body,
    near.length < all.length && set(whole, { "aria-pressed": "false" }),
  );
}

/**
 * @param {View} view
 * @param {Filter} filter
 */
export function sourceSection(view, filter) {
  const files = [...groupsOf(marksOf(view, filter), (mark) => mark.file)];
  const list = paged(files, 10, ([file, marks], at) => {
    const counts = [...groupsOf(marks, (mark) => mark.outcome)].map(([outcome, alike]) =>
      badge(`${grouped(alike.length)} ${outcome}`, alike[0].tone),
    );
    return folded(
      [html("span.title.place", file), ...counts],
      () => listing(view.sources[file], marks),
      at === 0,
    );
  });
  const about = "Where the checks don't see. Click a label for its evidence.";
  return files.length > 0 && section("Source", about, html("div.card.files", list.element));
}
