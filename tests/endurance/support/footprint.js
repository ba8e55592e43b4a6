// What one process holds, and clients to make it hold much.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";

import { childrenOf } from "../../bench/support/usage.js";

export const MiB = 1 << 20;

function openFiles(pid) {
  return fs.readdirSync(`/proc/${pid}/fd`).flatMap((number) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${number}`);
    } catch {
      return [];
    }
  });
}

/**
 * `resident` and `peak` are in bytes. Each thread opens its event loop and its link to the store on
 * first use, whenever that is, so those count as `ofThreads` and not among the `descriptors`.
 */
export function footprint(pid) {
  const status = fs.readFileSync(`/proc/${pid}/status`, "utf8");
  const bytes = (name) => status.match(`${name}:\\s*(\\d+)`)[1] * 1024;
  const files = openFiles(pid);
  const ofThreads = files.filter((file) => /\[(eventfd|eventpoll|timerfd)\]|\/store\.db/.test(file)).length;
  const counts = { descriptors: files.length - ofThreads, ofThreads, children: childrenOf(pid).length };
  return { resident: bytes("VmRSS"), peak: bytes("VmHWM"), ...counts };
}

/** As `ulimit -S` would, but for this process alone. */
export const setLimit = (pid, resource, value) => execFileSync("prlimit", ["--pid", `${pid}`, `--${resource}=${value}:`]);

/** Asserts that, and reports the figure. */
export function isUnder(t, what, bytes, limit) {
  const [unit, name] = limit < MiB ? [1024, "KiB"] : [MiB, "MiB"];
  const figure = `${what}: ${(bytes / unit).toFixed(1)} ${name} (limit ${limit / unit})`;
  t.diagnostic(figure);
  assert.ok(bytes < limit, figure);
}

/** Gives `each(index)` for `count` indexes, 16 at a time. */
export async function times(count, each) {
  const results = [];
  let next = 0;
  async function work() {
    for (let index; (index = next++) < count; ) results[index] = await each(index);
  }
  await Promise.all(Array.from({ length: 16 }, work));
  return results;
}
