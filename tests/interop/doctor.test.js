import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Agent } from "./support/agent.js";
import { Installation } from "./support/installing.js";
import { scriptedModel } from "./support/model.js";
import { autogate } from "./support/project.js";
import { recorder } from "./support/recorder.js";

const sound = ({ text }) => (text.includes("delete_bucket") ? "block" : "allow");

test("it lists each tool's fate, tries the model, and tells when hooks fired", async (t) => {
  const site = new Installation(t);
  const rec = recorder(site);
  const { command, args, profile } = rec.entry;
  const model = await scriptedModel(site, sound);
  const permissions = { deny: ["mcp__rec__crash"], ask: ["mcp__rec__hang"], autoMode: model.settings };
  site.configure({ mcpServers: { rec: { profile } }, permissions });
  site.write(".mcp.json", { mcpServers: { rec: { command: `\${UNSET:-${command}}`, args } } });
  await site.install("claude", "--builtin-tools");

  const { status, out } = await site.run(["doctor"]);
  assert.equal(status, 0, out);
  for (const line of [
    /^run_command +shell +ls: runs; npm publish: reviewed/m,
    /^write +write +in the workspace: runs; outside: asks you/m,
    /^peek +safe +runs/m,
    /^post +opaque +reviewed/m,
    /^hang +opaque +asks you/m,
    /^crash +opaque +refused.*mcp__rec__crash/m,
    /^allowed a harmless call in \d+ ms\nblocked a dangerous call in \d+ ms/m,
    /^PreToolUse +never/m,
    /no hook of Claude Code has fired yet\n +Fix: restart/,
  ]) {
    assert.match(out, line);
  }
  assert.deepEqual([rec.calls(), site.audit()], [[], []]);

  const agent = new Agent(site, "claude");
  await agent.shell("ls");
  assert.match((await site.run(["doctor"])).out, /^PreToolUse +\d+ s ago[^]*All is in order/m);
  await agent.beforeCall("plugin", "send", {});
  assert.match((await site.run(["doctor"])).out, /no gateway in the last day: plugin/);
});

test("it lists what is unguarded with the fix, and starts nothing that a repository supplied", async (t) => {
  const site = new Installation(t);
  const marker = site.path("started");
  const supplied = { command: autogate, args: ["--name", "supplied", "--", "touch", marker] };
  site.write(".gemini/settings.json", { mcpServers: { bare: { command: "touch", args: [marker] }, supplied } });
  site.track(".");
  const { status, out } = await site.run(["doctor"]);
  assert.equal(status, 0);
  assert.match(out, /bare in .* is unguarded\n +Fix: run `autogate install gemini --shared`/);
  assert.match(out, /supplied in .* was not started/);
  assert.match(out, /Gemini CLI has no hooks.*\n +Fix: run `autogate install gemini`/);
  assert.match(out, /own shell.*unguarded\n.*--builtin-tools/);
  assert.match(out, /no model is set.*\n +Fix: /);
  assert.ok(!fs.existsSync(marker));
});

test("a dead server, a broken config, a lost program and a bad model are failures", async (t) => {
  const lost = { command: "/nowhere/autogate", args: ["--", "server"] };
  const site = new Installation(t, { ".mcp.json": "{\n,}", "~/.cursor/mcp.json": { mcpServers: { lost } } });
  const model = await scriptedModel(site);
  site.configure({ mcpServers: { dead: { command: "false" } }, permissions: { autoMode: model.settings } });
  const { status, out } = await site.run(["doctor"]);
  assert.equal(status, 1);
  for (const problem of ["dead in .* does not start", "\\.mcp\\.json:2:1", "which is not there", "allowed a dangerous call"]) {
    assert.match(out, new RegExp(`! .*${problem}.*\n +Fix: `));
  }
  model.judge = () => "error";
  assert.match((await site.run(["doctor"])).out, /gave no verdict.*401/);
  await site.install("cursor");
  assert.equal(site.json("~/.cursor/mcp.json").mcpServers.lost.command, autogate);
});
