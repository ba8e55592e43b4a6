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
  const calls = {
    "a read-only command": ["Bash", { command: "grep -n main src/main.c | head -5" }],
    "an edit": ["Edit", { file_path: source, old_string: "{}", new_string: "{ return 0; }" }],
  };

  /** Runs `body` in bash `times` over: Node takes longer to start a process than the hook takes. */
  function repeat(times, call, body) {
    const env = { ...project.env, AUTOGATE: autogate, NODE: process.execPath };
    env.PAYLOAD = project.write(`${project.root}/payload.json`, agent.toolPayload(...call));
    const script = `hook() { "$AUTOGATE" ${agent.args.join(" ")} <"$PAYLOAD"; }
      timed() { local start=\${EPOCHREALTIME/./}; "$@"; echo $((\${EPOCHREALTIME/./} - start)) >&2; }
      for _ in {1..${times}}; do ${body}; done`;
    const { stdout, stderr } = spawnSync("bash", ["--norc", "-c", script], { cwd: project.dir, env, encoding: "utf8" });
    assert.equal(stdout.match(/"allow"/g)?.length, times, stderr);
    return stderr.split("\n").map((microseconds) => microseconds / 1000);
  }

  const rows = [];
  function measure(title) {
    for (const [name, call] of Object.entries(calls)) {
      const times = repeat(51, call, 'timed hook; timed "$NODE" -e 0').slice(0, -1);
      const [ours, node] = [0, 1].map((side) => median(times.filter((_, at) => at % 2 === side)));
      rows.push([title, name, rounded(ours), rounded(node), againstGoal(ours / node, 0.25)]);
    }
  }

  await agent.prompt("tidy the code");
  measure("new");
  repeat(1000, ["Read", { file_path: source }], "hook");
  measure("of 1,000 calls");
  await agent.attach("rec");
  calls["a gated server's tool"] = ["mcp__rec__peek", {}];
  measure("of 1,000 calls, with a gateway");
  printTable("One hook process: median time, ms", ["conversation", "call", "hook", "node -e 0", "ratio"], rows);
});
