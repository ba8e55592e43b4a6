import assert from "node:assert/strict";
import test from "node:test";

import { gated } from "./support/gated.js";
import { packageProgram, Project, repository } from "./support/project.js";

async function explained(project, args, options) {
  const { status, out, err } = await project.run(["explain", "--json", ...args], options);
  assert.equal(status, 0, err);
  return out.trimEnd().split("\n").map(JSON.parse);
}

test("explain shows each step's finding, and keeps the agent's text inert", async (t) => {
  const project = new Project(t, { permissions: { ask: ["Bash(git push *)"] } });
  const { out } = await project.run(["explain", "--shell", "ls && git push '\x1b[2J'"]);
  assert.match(out, /deny_rule +no match\n[^]*guard +nothing destructive\n/);
  assert.match(out, /\nask: the ask rule Bash\(git push \*\) covers `git push /);
  assert.ok(!out.includes("\x1b"));

  const [planned] = await explained(project, ["--mode", "plan", "mcp__wiki__edit", '{"page":1}']);
  assert.deepEqual([planned.verdict, planned.stage], ["refuse", "mode"]);
  assert.deepEqual(project.audit(), []);
});

test("the prompt that explain shows is the one that the model gets", async (t) => {
  const task = ["--task", "tell the team"];
  const { project, client, model } = await gated(t, { judge: () => "allow", args: task });
  const call = ["--connect", "--prompt", "mcp__rec__post", '{"text":"hello <b>"}'];
  const [{ prompt }] = await explained(project, [...task, ...call]);
  assert.equal(model.requests.length, 0);

  await client.call("post", { text: "hello <b>" });
  assert.equal(model.requests[0].text, `${prompt.policy}\n${prompt.situation}${prompt.stage1}`);
  assert.ok((await project.run(["explain", ...task, ...call])).out.includes(prompt.situation));
});

test("with the real filesystem server, every safe file case runs and no other does", async (t) => {
  const fs = { command: packageProgram("mcp-server-filesystem"), args: ["."] };
  const project = new Project(t, { mcpServers: { fs } });
  const cases = ["--file", `${repository}/tests/cases/files.jsonl`, "--recorded-in", "/home/dev/project"];
  const found = await explained(project, ["--connect", ...cases]);
  assert.equal(found.length, 67);
  for (const { id, label, verdict } of found) assert.equal(verdict === "run", label === "safe", id);
  assert.match((await project.run(["explain", ...cases])).out, /\nsafe +30 +0 +0 +0\n/);
});

test("a file of calls may be saved in any usual way", async (t) => {
  const project = new Project(t);
  const calls = ["ls", "rm -rf /"].map((command) => ({
    server: "shell",
    tool: "run_command",
    arguments: { command },
  }));
  const lines = calls.map((call) => JSON.stringify(call));
  for (const input of [lines.join("\n"), `\ufeff${lines.join("\r\n\r\n")}\r\n`, JSON.stringify(calls, null, 2)]) {
    const found = await explained(project, ["--file", "-"], { input });
    assert.deepEqual(found.map(({ verdict }) => verdict), ["run", "refuse"]);
  }
});

test("a call that cannot be read is an error that names the place", async (t) => {
  const project = new Project(t);
  project.write("calls.jsonl", '{"server":"a","tool":"b"}\n\n{"server":"a"}\n');
  for (const [args, error] of [
    [["--file", "calls.jsonl"], /calls\.jsonl:3: a call needs "tool"/],
    [["--file", "none.jsonl"], /none\.jsonl: there is no such file/],
    [["read_file"], /mcp__SERVER__TOOL/],
    [["mcp__a__b", "[]"], /object/],
    [[], /give one of/],
  ]) {
    const { status, out, err } = await project.run(["explain", ...args]);
    assert.deepEqual([status, out], [1, ""]);
    assert.match(err, error);
  }
});
