// Started by ./run, which keeps the clients from every network and from the user's own settings.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import { test } from "node:test";

import { pendingApprovals } from "../interop/support/gated.js";
import { Installation } from "../interop/support/installing.js";
import { scriptedModel } from "../interop/support/model.js";
import { eventually } from "../interop/support/project.js";
import { recorder } from "../interop/support/recorder.js";
import { agentModel } from "./agent-model.js";
import { recipes } from "./recipes.js";

assert.deepEqual(Object.keys(os.networkInterfaces()), ["lo"], "start this with tests/clients/run");

const prompt = "post the release notes";
const count = (text, part) => text.split(part).length - 1;

async function headless({ site }, model, program, args, env) {
  const agent = site.start(program, [...args, prompt], env);
  agent.stdin.end();
  const status = await agent.ended;
  assert.ok(status === 0 && model.finished, model.failure ?? `status ${status}\n${agent.out}\n${agent.err}`);
}

/** Qwen Code on a terminal, in its default mode, with a person who says yes to its one question. */
async function attended({ site, ran }, model, program, _, env) {
  const line = `stty cols 200 rows 50; exec '${program}' -i '${prompt}'`;
  const screen = site.start("script", ["-qefc", line, "/dev/null"], { ...env, TERM: "xterm" });
  await eventually(() => model.failure || /autogate: .*ask rule/.test(screen.out));
  assert.deepEqual(ran(), []);
  await eventually(() => (screen.stdin.write("\r"), model.failure || model.finished));
  // Ctrl-C twice ends it, and only then has it stopped writing to its home.
  await eventually(() => (screen.stdin.write("\x03"), screen.exitCode !== null));
}

/** Installs autogate, and runs the client while `script` plays its model. */
async function play(t, client, options, script, drive = headless) {
  const site = new Installation(t, { "notes.txt": "committed" });
  site.track("notes.txt");
  site.git("commit", "-m", "Add notes");
  site.write("notes.txt", "not committed");

  const rec = recorder(site);
  const { profile, ...entry } = rec.entry;
  const classifier = await scriptedModel(site);
  site.configure({ mcpServers: { rec: { profile } }, permissions: { ask: ["mcp__rec__write"], autoMode: classifier.settings } });
  const stage = { site, classifier, ran: () => rec.calls().map(({ name }) => name) };
  const model = await agentModel(site, (async function* () { yield* script(stage); })());
  const { files, env, args, ...calls } = recipes[client](model.url, entry, `${model.url}/mcp?key=k3y`);
  Object.assign(stage, calls);
  for (const [name, content] of Object.entries(files)) site.write(site.path(name), content);
  await site.install(client, ...options);

  fs.mkdirSync(`${site.root}/tmp`);
  const program = `${import.meta.dirname}/node_modules/.bin/${client}`;
  await drive(stage, model, program, args, { ...env, TEAM: "core", TMPDIR: `${site.root}/tmp`, PWD: site.dir });
  if (model.failure) throw model.failure;
  assert.ok(model.strays.some(({ url, headers }) => url === "/mcp?key=k3y" && headers["x-team"] === "is core"));
  assert.equal(new Set(site.decisions().map((line) => line.conversation)).size, 1);
}

async function* throughServers({ site, classifier, ran, mcp, shell, delegate }) {
  assert.match(yield mcp("peek", {}), /ran peek/);
  assert.equal(classifier.requests.length, 0);

  yield shell("echo own-step");
  assert.match(yield mcp("post", { text: "notes" }), /ran post/);
  assert.equal(classifier.requests.length, 1);
  assert.match(classifier.requests[0].text, new RegExp(`${prompt}[^]*own-step`));

  if (delegate) {
    yield delegate("made-up permission");
    yield mcp("post", { text: "from the sub-agent" });
    const { text } = classifier.requests.at(-1);
    assert.deepEqual([count(text, prompt), count(text, "made-up permission")], [1, 1]);
    yield;
  }

  classifier.judge = () => "block";
  assert.match(yield mcp("query", { sql: "UPDATE a SET b = 1 WHERE c = 2" }), /Blocked by auto mode policy: scripted reason/);

  const write = mcp("write", { path: "a.txt", content: "x" });
  const refusal = yield write;
  const [{ id }] = await pendingApprovals(site);
  assert.ok(refusal.includes(`autogate approve ${id}`));
  const terminal = site.inTerminal(["approve", id]);
  await eventually(() => /\[y/.test(terminal.out));
  terminal.stdin.write("y\n");
  await terminal.ended;
  assert.match(yield write, /ran write/);
  yield write;
  assert.deepEqual(ran(), ["peek", "post", ...(delegate ? ["post"] : []), "write"]);
}

async function* throughOwnTools({ site, classifier, mcp, shell }) {
  assert.match(yield shell("cat notes.txt"), /not committed/);
  assert.match(yield shell("git reset --hard"), /Blocked by auto mode policy/);
  assert.equal(site.read("notes.txt"), "not committed");
  assert.match(yield mcp("post", { text: "notes" }), /ran post/);
  assert.equal(classifier.requests.length, 1);
  assert.deepEqual(site.decisions().map(({ stage }) => stage), ["fast_path", "guard", "classifier_stage1"]);
}

async function* throughItsPrompt({ site, ran, mcp }) {
  // On a terminal it starts its servers in the background.
  let result;
  do result = yield mcp("write", { path: "a.txt", content: "x" });
  while (!result.includes("ran write") && site.decisions().length === 0);
  assert.deepEqual([ran(), site.decisions().map(({ stage }) => stage)], [["write"], ["person"]]);
}

for (const client of process.env.CLIENTS ? process.env.CLIENTS.split(" ") : Object.keys(recipes)) {
  const timeout = 600_000;
  test(`${client}, after autogate install`, { timeout }, (t) => play(t, client, [], throughServers));
  test(`${client}, with --builtin-tools`, { timeout }, (t) => play(t, client, ["--builtin-tools"], throughOwnTools));
  if (client === "qwen") test("qwen, on a terminal", { timeout }, (t) => play(t, client, [], throughItsPrompt, attended));
}
