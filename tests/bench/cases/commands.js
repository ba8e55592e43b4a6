// Each command and the console's API, on a small audit log and on one of a million decisions.
import assert from "node:assert/strict";
import fs from "node:fs";

import { autogate, eventually } from "../../interop/support/project.js";
import { inProject, median, rules, stdioUpstream } from "../support/load.js";
import { printTable, rounded } from "../support/report.js";

function writeLog(project, count) {
  const file = fs.openSync(`${project.home}/.autogate/audit.jsonl`, "w");
  const stages = ["fast_path", "fast_path", "allow_rule", "classifier_stage1", "guard"];
  for (let n = 0; n < count; n++) {
    const start = { v: 1, time: new Date(Date.now() - (count - n) * 50).toISOString(), call: `bench-${n}` };
    const stage = stages[n % stages.length];
    const tool = { server: "sh", tool: "run", kind: "shell" };
    const decision = { decision: stage === "guard" ? "refuse" : "allow", stage, reason: "as the rules have it" };
    const projection = { ...tool, arguments: { command: `make target${n % 300}` } };
    const who = { conversation: `stdio-${n >> 8}`, principal: "local" };
    const lines = [
      { ...start, ...who, ...tool, ...decision, micros: 20, projection },
      { ...start, outcome: "succeeded", micros: 900 },
    ];
    fs.writeSync(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  }
  fs.closeSync(file);
}

async function milliseconds(action) {
  const times = [];
  while (times.length < 5) {
    const began = performance.now();
    await action();
    times.push(performance.now() - began);
  }
  return median(times);
}

const commands = [
  ...["check", "explain --shell ls", "approvals", "saved", "doctor", "install cursor --dry-run"],
  ...["log", "log no-such-word", "log --summary", "suggest"],
];
const pages = ["/api/decisions", "/api/decisions?q=no-such-word", "/api/statistics?range=day"];

const measure = (ruleCount, decisions) =>
  inProject(async (project) => {
    project.configure({ mcpServers: { bench: stdioUpstream() }, permissions: rules(ruleCount) });
    writeLog(project, decisions);
    const times = { "node -e 0": await milliseconds(() => project.start(process.execPath, ["-e", "0"]).ended) };
    for (const command of commands) {
      times[command] = await milliseconds(async () => {
        const { status, err } = await project.run(command.split(" "));
        // With no client and no model, doctor has findings.
        if (command !== "doctor") assert.equal(status, 0, err);
      });
    }
    const site = project.start(autogate, ["console", "--listen", "127.0.0.1:0"]);
    const [, origin, token] = await eventually(() => (site.out + site.err).match(/(http\S+)\/#token=(\S+)/));
    for (const page of pages) {
      times[`console: ${page}`] = await milliseconds(async () => {
        const response = await fetch(origin + page, { headers: { authorization: `Bearer ${token}` } });
        assert.equal(response.status, 200, await response.text());
      });
    }
    return times;
  });

const [small, large] = [await measure(10, 1000), await measure(1000, 1_000_000)];
printTable(
  "Commands: median time, ms",
  ["", "10 rules, 1,000 decisions", "1,000 rules, 1,000,000 decisions"],
  Object.keys(small).map((name) => [name, rounded(small[name]), rounded(large[name])]),
);
