// Installing into a scratch home, and the sample configs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";

import { Project, repository } from "./project.js";

export const sample = (name) => fs.readFileSync(`${repository}/tests/cases/client-configs/${name}`, "utf8");

// Stands in for Ollama, so that the installer never finds the machine's own.
const noModels = http.createServer((_, response) => response.end("{}")).unref();
await once(noModels.listen(0, "127.0.0.1"), "listening");

export class Installation extends Project {
  constructor(t, files = {}) {
    super(t);
    this.env.OLLAMA_HOST = `127.0.0.1:${noModels.address().port}`;
    for (const [name, content] of Object.entries(files)) this.write(this.path(name), content);
  }

  path(name) {
    return path.resolve(this.dir, name.replace(/^~/, this.home));
  }

  read(name) {
    return fs.readFileSync(this.path(name), "utf8");
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  edit(name, from, to) {
    assert.notEqual(this.read(name).replace(from, to), this.read(name));
    this.write(this.path(name), this.read(name).replace(from, to));
  }

  /** Every folder and file but autogate's and git's own, with its content. */
  snapshot() {
    const names = fs.readdirSync(this.home, { recursive: true }).filter((name) => !/\.(autogate|git)\b/.test(name));
    const content = (name) => fs.statSync(`${this.home}/${name}`).isFile() && this.read(`~/${name}`);
    return Object.fromEntries(names.map((name) => [name, content(name)]));
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.dir, env: this.env, stdio: "pipe" });
  }

  track(...names) {
    this.git("init");
    this.git("add", ...names);
  }

  async #succeed(args) {
    const { status, out, err } = await this.run([...args, "--yes"]);
    assert.equal(status, 0, out + err);
    return out;
  }

  install(...args) {
    return this.#succeed(["install", ...args]);
  }

  uninstall(...args) {
    return this.#succeed(["uninstall", ...args]);
  }
}
