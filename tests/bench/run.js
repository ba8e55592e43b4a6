// Runs the benchmarks one after another: run.js [CASE...]
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

import { repository } from "../interop/support/project.js";
import { benchProgram } from "./support/load.js";

const folder = `${repository}/tests/bench/cases`;
const cases = Object.fromEntries([
  ...fs.readdirSync(folder).map((file) => [path.parse(file).name, [process.execPath, `${folder}/${file}`]]),
  ...["decision", "review", "store"].map((name) => [name, [benchProgram(name)]]),
]);
const asked = process.argv.slice(2);
if (!asked.every((name) => name in cases)) {
  console.error(`The cases are: ${Object.keys(cases).join(", ")}`);
  process.exit(2);
}

console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}; Node ${process.versions.node}`);
for (const name of asked.length > 0 ? asked : new Set(["peers", ...Object.keys(cases)])) {
  console.log(`\n## ${name}`);
  const [command, ...args] = cases[name];
  if (spawnSync(command, args, { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
