// A whole hook process that settles a call locally, against a Node process that does nothing.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";

import { Agent } from "../../interop/support/agent.js";
import { autogate } from "../../interop/support/project.js";
import { inProject, median, rules } from "../support/load.js";
import { againstGoal, printTable, rounded } from "../support/report.js";

await inProject(async (project) => {
  project.configure({ permissions: rules(100) });
  const source = project.write("src/main.c", "int main() {}\n");
  const agent = new Agent(project, "claude", { builtinTools: true });

  function milliseconds(command, args, payload, answer = /^$/) {
    const options = { cwd: project.dir, env: project.env, input: JSON.stringify(payload), encoding: "utf8" };
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(command, args, options);
    const took = performance.now() - start;
    assert.equal(status, 0, stderr);
    assert.match(stdout, answer);
    return took;
  }
  const hook = (tool, input, answer) => milliseconds(autogate, agent.args, agent.toolPayload(tool, input), answer);
  const calls = {
    "a read-only command": () => hook("Bash", { command: "grep -n main src/main.c | head -5" }, /"allow"/),
    "an edit": () => hook("Edit", { file_path: source, old_string: "{}", new_string: "{ return 0; }" }, /"allow"/),
  };

  const rows = [];
  function measure(title) {
    for (const [name, call] of Object.entries(calls)) {
      const rounds = Array.from({ length: 31 }, () => [call(), milliseconds(process.execPath, ["-e", "0"])]);
      const [ours, node] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
      rows.push([title, name, rounded(ours), rounded(node), againstGoal(ours / node, 0.25)]);
    }
  }

  await agent.prompt("tidy the code");
  measure("new");
  for (let made = 0; made < 1000; made++) hook("Read", { file_path: `${project.dir}/src/${made}.c` }, /"allow"/);
  measure("of 1,000 calls");
  await agent.attach("rec");
  calls["a gated server's tool"] = () => hook("mcp__rec__peek", {}, /"allow"/);
  measure("of 1,000 calls, with a gateway");
  printTable("One hook process: median time, ms", ["conversation", "call", "hook", "node -e 0", "ratio"], rows);
});
