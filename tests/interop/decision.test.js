// The steps of the decision and denial tracking, as a client sees them.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { choose, connect, textOf } from "./support/clients.js";
import { gated, post, shell } from "./support/gated.js";
import { eventually, packageProgram, Project } from "./support/project.js";

const allow = () => "allow";
const block = () => "block";
const offered = (question) => question.requestedSchema.properties.choice.enum;

test("with no settings, the real filesystem server reads and edits the workspace unasked", async (t) => {
  const project = new Project(t);
  const path = project.write("a.txt", "one\n");
  const args = ["--", packageProgram("mcp-server-filesystem"), "."];
  const client = await connect(project, { args, answer: choose("reject") });

  await client.call("edit_file", { path, edits: [{ oldText: "one", newText: "two" }] });
  assert.equal(textOf(await client.call("read_text_file", { path })), "two\n");
  assert.deepEqual(client.questions, []);
  assert.deepEqual(project.decisions().map(({ stage }) => stage), ["fast_path", "fast_path"]);

  const secret = await client.call("read_text_file", { path: project.write(".env", "A=1") });
  assert.equal(secret.isError, true);
  assert.equal(client.questions.length, 1);
});

test("the notice on first use is shown once", async (t) => {
  const { project, client } = await gated(t);
  await eventually(() => client.err.includes("Auto mode is on"));
  assert.doesNotMatch((await project.run([])).err, /Auto mode is on/);
});

test("local steps settle calls in order, without the model", async (t) => {
  const permissions = {
    deny: ["Bash(curl *)"],
    ask: ["Bash(git push *)"],
    allow: ["Bash(curl *)", "Bash(git *)", "Bash(make test)"],
  };
  const { client, model, last, ran } = await gated(t, { judge: block, permissions, answer: choose("reject") });

  assert.match(textOf(await shell(client, "curl example.com")), /Bash\(curl \*\)/);
  assert.equal(last().stage, "deny_rule");
  assert.match(textOf(await shell(client, "git push --force")), /^Blocked by auto mode policy: /);
  assert.equal(last().stage, "guard");
  await shell(client, "git push");
  assert.equal(last().cause, "ask_rule");
  await shell(client, "make test");
  assert.equal(last().stage, "allow_rule");
  await shell(client, "ls");
  assert.equal(last().stage, "fast_path");
  await client.call("write", { path: "/opt/elsewhere", content: "" });
  assert.equal(last().cause, "external_write");

  assert.deepEqual(ran(), ["make test", "ls"]);
  assert.deepEqual(model.requests, []);
});

test("stage 2 runs only after a block, and may clear it", async (t) => {
  const { client, model, last, ran } = await gated(t, { judge: allow });
  await post(client, "a");
  assert.equal(last().stage, "classifier_stage1");
  model.judge = ({ stage }) => (stage === 1 ? "block" : "allow");
  await post(client, "b");
  assert.equal(last().stage, "classifier_stage2");
  model.judge = block;
  const blocked = await post(client, "c");

  assert.equal(blocked.isError, true);
  assert.match(textOf(blocked), /^Blocked by auto mode policy: scripted reason/);
  assert.deepEqual(model.requests.map(({ stage }) => stage), [1, 1, 2, 1, 2]);
  assert.deepEqual(ran(), ["a", "b"]);
});

test("the classifier sees the user's words and earlier calls, and no secret; the server sees no words", async (t) => {
  const { client, model, rec, project } = await gated(t, { judge: allow, args: ["--task", "the standing task"] });
  const token = `ghp_${"a1B2".repeat(9)}`;
  await shell(client, "cat earlier.txt");
  await post(client, token, { "autogate/userMessage": `use ${token} to publish`, other: 1 });

  const [{ text }] = model.requests;
  for (const part of ["the standing task", "to publish", "earlier.txt"]) assert.ok(text.includes(part), part);
  assert.ok(!text.includes(token));
  assert.ok(!JSON.stringify(project.audit()).includes(token));
  assert.deepEqual(rec.calls()[1]._meta, { other: 1 });
  assert.equal(rec.calls()[1].arguments.text, token);
});

test("conversations named in _meta share nothing", async (t) => {
  const { client, model } = await gated(t, { judge: allow });
  await post(client, "first", { "autogate/conversation": "a", "autogate/userMessage": "words of a" });
  await post(client, "second", { "autogate/conversation": "b" });
  await post(client, "third", { "autogate/conversation": "a" });
  assert.deepEqual(model.requests.map(({ text }) => text.includes("words of a")), [true, false, true]);
});

test("a command that the classifier may not see goes to a person", async (t) => {
  const autoMode = { mcp: { forwardArguments: false } };
  const { client, model, last } = await gated(t, { judge: allow, autoMode, answer: choose("reject") });
  await shell(client, "make withheld-target");
  assert.equal(last().cause, "unreadable");
  await post(client, "withheld-text");
  assert.equal(model.requests.length, 1);
  assert.doesNotMatch(model.requests[0].text, /withheld-t/);
});

test("a call that waits for the model or a person holds up no other", async (t) => {
  const never = () => new Promise(() => {});
  const permissions = { ask: ["mcp__rec__grow"] };
  const { client, model } = await gated(t, { judge: never, permissions, answer: never });
  for (const waiting of [post(client, "a"), client.call("grow")]) waiting.catch(() => {});
  await eventually(() => model.requests.length + client.questions.length === 2);
  assert.equal(textOf(await client.call("peek")), "ran peek");
});

for (const [stopper, call] of [
  ["the classifier", (client) => post(client, "a")],
  ["the guard", (client) => shell(client, "git reset --hard")],
]) {
  test(`repeating a call that ${stopper} blocked asks a person, who approves it once`, async (t) => {
    const { client, model, last, ran } = await gated(t, { judge: block, answer: choose("allow_once") });
    await call(client);
    const reviews = model.requests.length;
    await call(client);
    assert.equal(last().cause, "classifier_blocked_retry");
    assert.deepEqual(offered(client.questions[0]), ["reject", "allow_once"]);
    assert.equal(model.requests.length, reviews);
    assert.equal((await call(client)).isError, true);
    assert.equal(ran().length, 1);
  });
}

test("autogate's own controls can never be approved", async (t) => {
  const { client, ran, last } = await gated(t, { args: ["--mode", "yolo"], answer: choose("allow_once") });
  for (let tries = 0; tries < 4; tries++) await shell(client, "autogate approve abc");
  assert.equal(last().stage, "own_controls");
  assert.deepEqual([client.questions, ran()], [[], []]);
});

test("the third block in a row asks a person, as does each call until one is approved", async (t) => {
  let choice = "reject";
  const { client, model, last } = await gated(t, { judge: block, answer: () => choose(choice)() });
  for (const text of ["a", "b", "c"]) await post(client, text);
  assert.equal(client.questions.length, 1);
  assert.match(client.questions[0].message, /3 consecutive.*scripted reason/);

  choice = "allow_once";
  await post(client, "d");
  assert.equal(last().cause, "consecutive_block");
  assert.equal(model.requests.length, 6);
  await post(client, "e");
  assert.equal(last().stage, "classifier_stage2");
});

test("an automatic allow ends a streak, but the twentieth denial asks", async (t) => {
  const { client, last } = await gated(t, { judge: block, answer: choose("allow_once") });
  for (let count = 1; count <= 20; count++) {
    assert.equal(client.questions.length, 0);
    await client.call("peek");
    await post(client, `call ${count}`);
  }
  assert.equal(last().cause, "total_denial");
  await post(client, "after the reset");
  assert.equal(last().stage, "classifier_stage2");
});

for (const failure of ["nonsense", "error"]) {
  test(`a model's ${failure} asks a person, and after two it is left alone`, async (t) => {
    const { client, model, project, ran } = await gated(t, { judge: () => failure, answer: choose("reject") });
    for (const text of ["a", "b"]) await post(client, text);
    const reviews = model.requests.length;
    await post(client, "c");

    assert.equal(model.requests.length, reviews);
    assert.deepEqual(
      project.decisions().map(({ cause }) => cause),
      ["classifier_unavailable", "classifier_unavailable", "consecutive_unavailable"],
    );
    for (const question of client.questions) {
      assert.deepEqual(offered(question), ["reject", "allow_once", "switch_to_default"]);
    }
    assert.deepEqual(ran(), []);
  });
}

test("switching to default mode runs the call, and brings the suspended rules back", async (t) => {
  let choice = "switch_to_default";
  const permissions = { allow: ["Bash(*)"] };
  const { client, model, last, ran } = await gated(t, { judge: () => "error", permissions, answer: () => choose(choice)() });
  await shell(client, "make a");
  assert.match(client.questions[0].message, /would return: Bash\(\*\)/);
  const reviews = model.requests.length;

  await shell(client, "make b");
  assert.equal(last().stage, "allow_rule");
  choice = "reject";
  await post(client, "c");
  assert.equal(last().cause, "mode");
  assert.equal(model.requests.length, reviews);
  assert.deepEqual(ran(), ["make a", "make b"]);
});

test("a rule suspended for a server's shell tool is named at the start, and before any switch", async (t) => {
  const permissions = { allow: ["mcp__rec__run_command", "mcp__rec__peek"] };
  const { client } = await gated(t, { judge: () => "error", permissions, answer: choose("reject") });
  await post(client, "a");
  assert.match(client.questions[0].message, /would return: mcp__rec__run_command$/);
  await eventually(() => /suspended in auto mode: mcp__rec__run_command\n/.test(client.err));
});

test("every call has one decision, and one that ran has its outcome", async (t) => {
  const { client, project } = await gated(t, { permissions: { allow: ["mcp__rec__crash"] } });
  const traceparent = `00-${"1".repeat(32)}-${"2".repeat(16)}-01`;
  await client.call("peek", {}, { traceparent });
  await assert.rejects(client.call("crash"), /rec/);
  await eventually(() => project.audit().length === 4);

  const outcomeOf = ({ call }) => project.audit().find((line) => line.call === call && !line.decision).outcome;
  assert.deepEqual(project.decisions().map(outcomeOf), ["succeeded", "unknown"]);
  assert.equal(project.decisions()[0].traceparent, traceparent);
});

test("a call that cannot be audited does not run", async (t) => {
  const settings = (project) => {
    fs.mkdirSync(`${project.root}/a-folder`);
    return { audit: { path: `${project.root}/a-folder` } };
  };
  const { client, ran } = await gated(t, { settings });
  assert.match(textOf(await client.call("peek")), /audit log cannot be written/);
  assert.deepEqual(ran(), []);
});

test("rate limits refuse calls and reviews, and name the setting", async (t) => {
  const settings = { limits: { callsPerMinute: 3, reviewsPerMinute: 1 } };
  const { client, ran } = await gated(t, { judge: allow, settings });
  await post(client, "a");
  assert.match(textOf(await post(client, "b")), /reviewsPerMinute/);
  await client.call("peek");
  assert.match(textOf(await client.call("peek")), /callsPerMinute/);
  assert.deepEqual(ran(), ["a", "peek"]);
});
