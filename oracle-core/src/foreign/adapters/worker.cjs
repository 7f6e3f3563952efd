// Serves one JavaScript function over oracle's line protocol. Its argument is `module:function`.
"use strict";

// In a block, since names at the top of `node -e` would be globals of the function's too.
{
  const fs = require("node:fs");
  const { resolve, sep } = require("node:path");
  const { pathToFileURL } = require("node:url");

  // The protocol is out of the way of all that prints. Node can't move a descriptor, so a shell has
  // done that. Windows has none, and there this process only starts another.
  const [REQUESTS, REPLIES] = [3, 4];
  if (process.platform === "win32" && process.argv.at(-2) !== "apart") {
    const words = [...process.execArgv, "apart", ...process.argv.slice(1)];
    const { spawnSync } = require("node:child_process");
    const { status, error } = spawnSync(process.execPath, words, { stdio: ["ignore", 2, 2, 0, 1] });
    if (error) throw error;
    process.exit(status ?? 1);
  }

  /** Something that is no fault of the function's keeps a request from being answered. */
  class Refusal extends Error {}

  /** @type {(collection: { size: number }, items: unknown[]) => unknown} */
  const whole = (collection, items) => {
    if (collection.size === items.length) return collection;
    throw new Refusal(`JavaScript takes two of the keys of [${items}] for one`);
  };

  /** @type {Map<string, (content: any) => unknown>} */
  const TAGS = new Map(
    Object.entries({
      $int: BigInt,
      $float: Number,
      $bytes: (/** @type {number[]} */ bytes) => Buffer.from(bytes),
      $tuple: (/** @type {unknown[]} */ items) => items,
      $set: (/** @type {unknown[]} */ items) => whole(new Set(items), items),
      $map: (/** @type {[unknown, unknown][]} */ pairs) => whole(new Map(pairs), pairs),
    }),
  );

  /** @type {(key: string, value: unknown) => unknown} */
  const untag = (_key, value) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    const entries = Object.entries(value);
    const make = TAGS.get(entries[0]?.[0]);
    if (make) return make(entries[0][1]);
    return Object.fromEntries(entries.map(([key, item]) => [key.replace(/^\$/, ""), item]));
  };

  /** @type {(number: number) => string} */
  const encodeNumber = (number) => {
    if (!Number.isFinite(number)) return `{"$float":"${number}"}`;
    if (Object.is(number, -0)) return "-0.0";
    // As digits, a large number is padded with zeros, and would be read as that integer.
    return Math.abs(number) > Number.MAX_SAFE_INTEGER ? number.toExponential() : `${number}`;
  };

  /** @type {(value: any, depth?: number) => string} */
  const encode = (value, depth = 0) => {
    if (value === null || value === undefined) return "null";
    if (typeof value === "number") return encodeNumber(value);
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "bigint" || typeof value === "boolean") return `${value}`;
    if (depth > 300) throw new Refusal("a value that holds itself, or is nested as deeply, can't cross");
    const inner = (/** @type {unknown} */ item) => encode(item, depth + 1);
    if (value instanceof Map) return `{"$map":[${Array.from(value, inner)}]}`;
    if (value[Symbol.iterator]) return `[${Array.from(value, inner)}]`;
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (kind !== "Object") throw new Refusal(`a JavaScript \`${kind}\` can't cross to Rust`);
    const fields = Object.entries(value).map(
      ([key, item]) => `${JSON.stringify(key.startsWith("$") ? `$${key}` : key)}:${inner(item)}`,
    );
    return `{${fields}}`;
  };

  /** @type {(text: unknown) => string} */
  const printable = (text) =>
    Buffer.from(String(text))
      .toString()
      .replaceAll(`${pathToFileURL(process.cwd())}/`, "")
      .replaceAll(process.cwd() + sep, "");

  /** @type {(error: any) => { type: string, message: string, at?: string, traceback?: string }} */
  const describe = (error) => {
    if (!(error instanceof Error)) return { type: typeof error, message: printable(error) };
    const frames = printable(error.stack)
      .split("\n")
      .filter((line) => /^ +at /.test(line) && !/\[eval\]|node:internal/.test(line))
      .map((line) => line.trim());
    const advice = /BigInt/.test(error.message) && error instanceof TypeError
      ? " (an integer is a number up to 2^53 - 1, and a BigInt beyond; `BigInt(x)` takes both)"
      : "";
    return {
      type: error.name === "Error" ? error.constructor.name : error.name,
      message: printable(error.message) + advice,
      at: frames.join("\n").match(/([^ (]+:\d+):\d+\)?$/m)?.[1],
      traceback: frames.join("\n") || undefined,
    };
  };

  /** @type {(target: string) => Promise<Function>} */
  const load = async (target) => {
    const colon = target.lastIndexOf(":");
    const [source, path] = [target.slice(0, colon), target.slice(colon + 1)];
    const isFile = /\.[cm]?[jt]s$/.test(source);
    if (isFile && !fs.existsSync(source)) throw new Refusal(`there is no file ${resolve(source)}`);
    const module = await import(isFile ? pathToFileURL(source).href : source).catch((error) => {
      const { type, message, traceback = "" } = describe(error);
      throw new Refusal(`loading it threw ${type}: ${message}\n${traceback}`.trim());
    });
    const names = path.split(".");
    // The exports of a CommonJS module are its default one.
    for (const root of [module, module.default]) {
      const owner = names.slice(0, -1).reduce((outer, name) => outer?.[name], root);
      const found = owner?.[names[names.length - 1]];
      if (typeof found === "function") return found.bind(owner);
    }
    throw new Refusal(`${source} exports no function \`${path}\``);
  };

  /**
   * The result is encoded at once, since the next call may change what it holds.
   * @type {(implementation: Function, args: unknown[], mutable: number[]) => Promise<string>}
   */
  const call = async (implementation, args, mutable) => {
    let result;
    try {
      const value = await implementation(...args);
      // An iterator runs the function's code as it is read.
      result = { ok: value?.next && value[Symbol.iterator] ? Array.from(value) : value };
    } catch (error) {
      result = { raised: describe(error) };
    }
    return encode({ ...result, left: mutable.length ? mutable.map((at) => args[at]) : undefined });
  };

  const buffer = Buffer.alloc(1 << 16);

  /** The next request is sent only after the reply, so a read never goes past a line. */
  const receive = () => {
    let line = "";
    while (!line.endsWith("\n")) {
      const count = fs.readSync(REQUESTS, buffer);
      if (count === 0) process.exit(0);
      line += buffer.toString("latin1", 0, count);
    }
    return JSON.parse(line, line.includes('"$') ? untag : undefined);
  };

  /** @type {(line: string) => void} */
  const reply = (line) => fs.writeFileSync(REPLIES, `${line}\n`);

  const serve = async () => {
    // The event loop does not turn between calls, so what is printed must not wait for it.
    for (const stream of [process.stdout, process.stderr]) {
      Reflect.get(stream, "_handle")?.setBlocking?.(true);
    }
    const { mutable } = receive();
    const implementation = await load(process.argv.splice(1).pop() ?? "");
    reply('{"oracle":1}');
    for (;;) {
      const request = receive();
      const results = [];
      for (const args of request.call ?? []) results.push(await call(implementation, args, mutable));
      reply(request.echo ? encode(request) : `{"results":[${results}]}`);
    }
  };

  // With this, a promise that never settles is a hang, and not a quiet exit.
  const keepAlive = setInterval(() => {}, 1 << 30);
  serve()
    .catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      reply(JSON.stringify({ error: error.message }));
    })
    .finally(() => clearInterval(keepAlive));
}
