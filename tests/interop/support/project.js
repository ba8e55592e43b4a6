// A scratch home and project, and the ways to run autogate in them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const repository = path.resolve(fileURLToPath(import.meta.url), "../../../..");
export const autogate = path.resolve(process.env.AUTOGATE ?? `${repository}/build/autogate`);
export const packageProgram = (name) => `${repository}/node_modules/.bin/${name}`;

/** Polls until `probe` gives something truthy, and returns that. */
export async function eventually(probe, what = String(probe)) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** Gives `child` once it has printed `sign`. */
export async function started(child, sign) {
  await eventually(() => {
    if (child.exitCode !== null) throw new Error(`${child.spawnfile} ended: ${child.out}${child.err}`);
    return sign.test(child.out + child.err);
  });
  return child;
}

/** False for a zombie, too: in a container nobody may be there to reap an orphan. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export const jsonLines = (file) =>
  fs.existsSync(file) ? fs.readFileSync(file, "utf8").split("\n").slice(0, -1).map(JSON.parse) : [];

export class Project {
  #cleanups = [];

  /** Everything is undone when the test `t` ends. `settings` become the user's. */
  constructor(t, settings) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "autogate-")));
    this.home = `${this.root}/home`;
    this.dir = `${this.home}/project`;
    fs.mkdirSync(this.dir, { recursive: true });
    // Sanitizer reports go to files, so that one from any process fails the test.
    const reports = `log_path=${this.root}/sanitizer`;
    this.env = { PATH: process.env.PATH, HOME: this.home };
    for (const tool of ["ASAN", "LSAN", "UBSAN", "TSAN"]) this.env[`${tool}_OPTIONS`] = reports;
    if (settings) this.configure(settings);
    t.after(() => this.#end());
  }

  async #end() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    const reports = fs
      .readdirSync(this.root)
      .filter((name) => name.startsWith("sanitizer."))
      .map((name) => fs.readFileSync(`${this.root}/${name}`, "utf8"));
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
    if (reports.length > 0) throw new Error(reports.join("\n"));
  }

  onEnd(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** Writes a file, relative to the project, and returns its path. */
  write(name, content, mode) {
    const file = path.resolve(this.dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const isText = typeof content === "string";
    fs.writeFileSync(file, isText ? content : JSON.stringify(content, null, 2), { mode });
    return file;
  }

  configure(settings) {
    return this.write(`${this.home}/.autogate/settings.json`, settings);
  }

  /** Starts a program; its `out` and `err` grow as it prints, and `ended` gives its status. */
  start(command, args, env = {}) {
    const child = spawn(command, args, { cwd: this.dir, env: { ...this.env, ...env } });
    child.out = child.err = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (child.out += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (child.err += text));
    child.stdin.on("error", () => {});
    const exited = once(child, "exit");
    child.ended = once(child, "close").then(([status]) => status);
    this.onEnd(async () => {
      child.kill();
      const impatience = setTimeout(() => child.kill("SIGKILL"), 20_000);
      await exited;
      clearTimeout(impatience);
    });
    return child;
  }

  /** Runs an autogate command to its end. */
  async run(args, { input = "", env } = {}) {
    const child = this.start(autogate, args, env);
    child.stdin.end(input);
    return { status: await child.ended, out: child.out, err: child.err };
  }

  /** Starts an autogate command on a pseudo-terminal; what is written to its stdin is typed. */
  inTerminal(args, env) {
    const line = [autogate, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    return this.start("script", ["-qefc", `exec ${line}`, "/dev/null"], env);
  }

  /** Starts `autogate serve` on a free port; `origin` is where it listens. */
  async serve(args = [], env) {
    const child = this.start(autogate, ["serve", "--listen", "127.0.0.1:0", ...args], env);
    child.origin = await eventually(() => {
      if (child.exitCode !== null) throw new Error(`serve ended: ${child.err}`);
      return child.err.match(/listening on (https?:\/\/[\w.:]+)/)?.[1];
    });
    return child;
  }

  audit() {
    return jsonLines(`${this.home}/.autogate/audit.jsonl`);
  }

  decisions() {
    return this.audit().filter((line) => line.decision);
  }
}
