// A scratch package, and what a command prints in it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));
export const SCRATCH = fs.mkdtempSync(path.join(os.tmpdir(), "oracle-page-"));
process.on("exit", () => fs.rmSync(SCRATCH, { recursive: true }));

export class Project {
  constructor(root) {
    this.root = root;
  }

  static create(name, files) {
    const project = new Project(path.join(SCRATCH, name));
    const core = JSON.stringify(path.join(REPOSITORY, "oracle-core"));
    project.write({
      "Cargo.toml": `[package]\nname = "${name}"\nedition = "2024"\n[lib]\nname = "code"\ntest = false
        [dev-dependencies]\noracle-core.path = ${core}\n[profile.dev]\ndebug = false\nincremental = false\n`,
      "Cargo.lock": fs.readFileSync(path.join(REPOSITORY, "Cargo.lock")),
      ...files,
    });
    project.run(0, "cargo", "update", "--workspace");
    return project;
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
      fs.writeFileSync(path.join(this.root, name), text);
    }
  }

  remove(name) {
    fs.rmSync(path.join(this.root, name));
  }

  read(name) {
    return fs.readFileSync(path.join(this.root, name), "utf8");
  }

  /** Its standard output. It builds where the other tests do, so that oracle-core is built once. */
  run(code, program, ...words) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("ORACLE_"));
    const env = {
      ...Object.fromEntries(inherited),
      CARGO_TARGET_DIR: path.join(process.env.TARGET, "tmp/scratch"),
      CARGO_NET_OFFLINE: "true",
      CARGO_PROFILE_ORACLE_OPT_LEVEL: "0",
    };
    const options = { cwd: this.root, env, encoding: "utf8", maxBuffer: Infinity };
    const { status, stdout, stderr } = spawnSync(program, words, options);
    assert.equal(status, code, `${words.join(" ")}:\n${stderr}${stdout?.slice(0, 3000)}`);
    return stdout;
  }

  oracle(code, ...words) {
    return this.run(code, path.join(process.env.TARGET, "debug/cargo-oracle"), ...words);
  }

  commit() {
    const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
    for (const words of [["init"], ["add", "--all"], ["commit", "-m", "Change"]]) {
      this.run(0, "git", ...settings.flatMap((setting) => ["-c", setting]), ...words);
    }
  }
}
