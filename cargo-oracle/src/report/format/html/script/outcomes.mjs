// Every outcome has a word and a sign beside its colour.

import { html, set } from "./dom.mjs";

/** What became of a mutant, the most pressing first. @type {Record<string, string>} */
export const MEANINGS = {
  missed: "an output changed, and no check failed",
  survived: "tests ran it, and none failed",
  unreached: "no input ran this code",
  "same-output": "no output ever changed: it is equivalent, or the inputs are too tame",
  crashed: "it panicked or ran away on every input that told it apart, so no check earns credit",
  caught: "a check failed",
  unviable: "it does not compile or apply, and is not scored",
  "not-run": "it is only tried once the implementations pass",
};

/** By outcome, severity or verdict. @type {Record<string, string>} */
const TONES = {
  GO: "good",
  "GO-WITH-CHANGES": "warn",
  UNKNOWN: "unsure",
  "NO-GO": "bad",
  pass: "good",
  fail: "bad",
  unknown: "unsure",
  finding: "bad",
  hole: "warn",
  missed: "bad",
  survived: "warn",
  unreached: "warn",
  "same-output": "alike",
  crashed: "unsure",
  caught: "good",
};

/** @type {Record<string, string>} */
const SIGNS = { good: "✓", bad: "✕", warn: "!", unsure: "?", alike: "=", shared: "∩", plain: "–" };

/** @param {string} outcome */
export function toneOf(outcome) {
  return Object.hasOwn(TONES, outcome) ? TONES[outcome] : "plain";
}

/** @param {string} outcome */
export function rankOf(outcome) {
  return Object.keys(MEANINGS).indexOf(outcome);
}

/** @param {string} tone */
export function sign(tone) {
  return set(html(`span.sign.${tone}`, SIGNS[tone]), { "aria-hidden": true });
}

/**
 * @param {string} text
 * @param {string} tone
 */
export function badge(text, tone = toneOf(text)) {
  return html(`span.badge.${tone}`, sign(tone), text);
}
