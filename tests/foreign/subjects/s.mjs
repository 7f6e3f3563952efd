// The JavaScript functions under test.

import { execSync } from "node:child_process";
import { writeSync } from "node:fs";

export const gather = (...values) => values;
export const bits = (x) => new BigUint64Array(Float64Array.of(x).buffer)[0];
export const types = (values) => values.map((value) => value.constructor.name).join(" ");
export const digits = (n) => `${n}`;
export const asNumber = (n) => Number(n);
export const firstUnit = (text) => text[0];
export const opaque = (n) => new Date(n);
export const reverse = (items) => items.reverse();
export const doubleLater = (n) => new Promise((resolve) => setImmediate(resolve, 2 * n));
export const distance = (a, b) => Math.abs(a - b);
export const neverSettles = () => new Promise(() => {});

export function noisy(n) {
  console.log("Node's print");
  writeSync(1, "Node's descriptor");
  const readsAll = process.platform === "win32" ? "(set /p line=) &" : "cat;";
  execSync(`${readsAll} echo "Node's subprocess"`, { stdio: "inherit" });
  return n;
}

export function small(n) {
  if (n >= 7) throw new RangeError("too big");
  return n;
}

export function killedFromSeven(n) {
  if (n >= 7) process.kill(process.pid, "SIGKILL");
  return n;
}
