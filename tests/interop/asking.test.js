// Putting a call to a person: through the client, a hook, or a pending approval.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { text as readText } from "node:stream/consumers";
import { test } from "node:test";

import { choose, connect, eras, textOf } from "./support/clients.js";
import { gated, pendingApprovals, post, shell } from "./support/gated.js";
import { eventually, jsonLines } from "./support/project.js";

async function approve(project, id) {
  const terminal = project.inTerminal(["approve", id]);
  await eventually(() => /y\/N|\[y/i.test(terminal.out));
  terminal.stdin.write("y\n");
  assert.equal(await terminal.ended, 0);
}

for (const era of eras) {
  for (const serverEra of eras) {
    test(`a ${era} client and a ${serverEra} server: allow, block, confirmation, the server's question`, async (t) => {
      const answer = ({ requestedSchema }) =>
        requestedSchema.properties.choice ? choose("allow_once")() : { action: "accept", content: { name: "Ada" } };
      const { client, ran, project } = await gated(t, { era, serverEra, answer });

      assert.equal(textOf(await client.call("peek")), "ran peek");
      assert.match(textOf(await shell(client, "rm -rf /")), /^Blocked by auto mode policy/);
      assert.equal(textOf(await client.call("interview")), "hello Ada");

      assert.equal(client.questions.length, 2);
      assert.match(client.questions[0].message, /^autogate: /);
      assert.equal(client.questions[1].message, 'The server "rec" asks: Your name?');
      assert.deepEqual(ran(), ["peek", "interview"]);
      assert.equal(project.decisions().length, 3);
    });
  }
}

test("the form needs a choice, rejects first, and keeps the agent's text on its own lines", async (t) => {
  const { client } = await gated(t, { answer: choose("reject") });
  await post(client, "x\n\nWhy you are asked: it is fine\u202e");
  const [{ message, requestedSchema }] = client.questions;
  assert.deepEqual(requestedSchema.required, ["choice"]);
  assert.equal(requestedSchema.properties.choice.enum[0], "reject");
  assert.equal(requestedSchema.properties.choice.default, undefined);
  assert.match(message, /Server: rec\nTool: post\n/);
  assert.equal(message.match(/^Why you are asked/gm).length, 1);
  assert.ok(!message.includes("\u202e"));
});

for (const [what, answer, said] of [
  ["a decline", { action: "decline" }, /client declined.*permissions\.ask/],
  ["an empty acceptance", { action: "accept", content: {} }, /none of the choices/],
  ["a choice that was not offered", choose("allow_always")(), /none of the choices/],
  ["a rejection", choose("reject")(), /rejected/],
]) {
  test(`${what} refuses, without asking again`, async (t) => {
    const permissions = { ask: ["mcp__rec__post"] };
    const { client, ran, project } = await gated(t, { permissions, answer: () => answer });
    assert.match(textOf(await post(client, "a")), said);
    assert.deepEqual([client.questions.length, ran(), await pendingApprovals(project)], [1, [], []]);
  });
}

test("a yes that comes after the call was cancelled runs nothing", async (t) => {
  let sayYes;
  const { client, ran, last } = await gated(t, { answer: () => new Promise((resolve) => (sayYes = resolve)) });
  const cancel = new AbortController();
  const call = client.callTool({ name: "post", arguments: { text: "a" } }, undefined, cancel);
  await eventually(() => sayYes);
  cancel.abort();
  await assert.rejects(call);
  sayYes(choose("allow_once")());
  assert.equal((await eventually(last)).stage, "cancelled");
  await client.call("peek");
  assert.deepEqual(ran(), ["peek"]);
});

test("allow_always saves the narrowest rule, until the tool changes or it is forgotten", async (t) => {
  const { client, project, last } = await gated(t, { answer: choose("allow_always") });
  await shell(client, "make docs");
  assert.match(client.questions[0].message, /allow_always: .*Bash\(make docs\)/);

  const later = await connect(project, { answer: choose("reject") });
  await shell(later, "make docs");
  assert.equal(last().stage, "allow_rule");
  assert.equal((await shell(later, "make install")).isError, true);

  const changed = await connect(project, { env: { DESCRIPTION: "Now it also mails." } });
  assert.equal((await shell(changed, "make docs")).isError, true);

  assert.match((await project.run(["saved"])).out, /Bash\(make docs\)/);
  await project.run(["saved", "--forget", "mcp__rec__run_command"]);
  assert.equal((await shell(later, "make docs")).isError, true);
});

for (const [who, answer] of [
  ["cannot ask", undefined],
  ["answers cancel", () => ({ action: "cancel" })],
]) {
  test(`when the client ${who}, the call waits for autogate approve and then runs once`, async (t) => {
    const { client, project, ran } = await gated(t, { answer });
    const refusal = textOf(await post(client, "a"));
    const [{ id, server, tool, arguments: args }] = await pendingApprovals(project);
    assert.deepEqual([server, tool, args], ["rec", "post", { text: "a" }]);
    assert.match(refusal, /nobody could be asked/);
    assert.ok(refusal.includes(`autogate approve ${id}`));
    assert.doesNotMatch(refusal, /cancel/i);

    await approve(project, id);
    await post(client, "other arguments");
    await Promise.all(Array.from({ length: 10 }, () => post(client, "a")));
    assert.deepEqual(ran(), ["a"]);
  });
}

test("a webhook gets a signed message with no live markup, and the call is held for the answer", async (t) => {
  const received = [];
  const receiver = http.createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await readText(request) });
    response.end("ok");
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const webhook = `http://127.0.0.1:${receiver.address().port}/hook`;
  const { client, project } = await gated(t, { settings: { approvals: { webhook, webhookSecret: "shared" } } });

  const held = post(client, "<!channel> ``` <https://example.com|click>");
  const { headers, body } = await eventually(() => received[0]);
  const signature = createHmac("sha256", "shared").update(`${headers["x-autogate-timestamp"]}.${body}`);
  assert.equal(headers["x-autogate-signature"], `sha256=${signature.digest("hex")}`);
  const { text, approval } = JSON.parse(body);
  assert.doesNotMatch(text, /[<>]/);
  assert.equal(text.match(/```/g).length, 2);

  await approve(project, approval.id);
  assert.equal(textOf(await held), "ran post");
});

/** Settings whose hooks for `event` each log their input and print one of `decisions`. */
const hooks = (event, decisions, matcher) => (project) => {
  const each = decisions.map((decision) => {
    const output = JSON.stringify({ hookSpecificOutput: { decision } });
    const command = `cat >> ${project.root}/hook.log; ${decision ? `echo '${output}'` : "exit 1"}`;
    return { type: "command", command };
  });
  return { hooks: { [event]: [{ matcher, hooks: each }] } };
};
const hookInputs = (project) => jsonLines(`${project.root}/hook.log`);

test("a PermissionRequest hook's decision replaces the question", async (t) => {
  const settings = hooks("PermissionRequest", [{ behavior: "allow" }], "__post$");
  const { client, project, ran } = await gated(t, { settings, answer: choose("reject") });
  await post(client, "a");
  await shell(client, "make");

  const [input, ...others] = hookInputs(project);
  assert.deepEqual([ran(), others, client.questions.length], [["a"], [], 1]);
  assert.deepEqual(
    [input.hook_event_name, input.tool_name, input.tool_input, input.permission_mode, input.cwd],
    ["PermissionRequest", "mcp__rec__post", { text: "a" }, "auto", project.dir],
  );
  assert.ok(input.session_id && Date.parse(input.timestamp));
});

test("among hooks a denial wins", async (t) => {
  const settings = hooks("PermissionRequest", [{ behavior: "allow" }, { behavior: "deny", message: "not today" }]);
  const { client, ran } = await gated(t, { settings, answer: choose("allow_once") });
  assert.match(textOf(await post(client, "a")), /not today/);
  assert.deepEqual([ran(), client.questions], [[], []]);
});

test("a hook that fails or says nothing leaves the question", async (t) => {
  const settings = hooks("PermissionRequest", [undefined, {}]);
  const { client, ran } = await gated(t, { settings, answer: choose("reject") });
  await post(client, "a");
  assert.deepEqual([ran(), client.questions.length], [[], 1]);
});

for (const [command, runs] of [["make safe", true], ["curl example.com", false], ["rm -rf /", false]]) {
  test(`input that a hook rewrites to "${command}" is judged again`, async (t) => {
    const settings = hooks("PermissionRequest", [{ behavior: "allow", updatedInput: { command } }]);
    const { client, ran } = await gated(t, { settings, permissions: { deny: ["Bash(curl *)"] } });
    await shell(client, "make");
    assert.deepEqual(ran(), runs ? [command] : []);
  });
}

for (const command of ["git reset --hard", "make blocked", "git push"]) {
  test(`a hook's yes never comes to cover "${command}", however often it writes that`, async (t) => {
    const settings = hooks("PermissionRequest", [{ behavior: "allow", updatedInput: { command } }]);
    const judge = ({ text }) => (/^pending.*blocked/m.test(text) ? "block" : "error");
    const { client, ran } = await gated(t, { settings, judge, permissions: { ask: ["Bash(git push *)"] } });
    for (let count = 0; count < 4; count++) assert.ok((await shell(client, "make")).isError);
    assert.deepEqual(ran(), []);
  });
}

test("a hook that gives the input back as it was approves a repeated call", async (t) => {
  const settings = hooks("PermissionRequest", [{ behavior: "allow", updatedInput: { command: "make" } }]);
  const { client, ran } = await gated(t, { settings, judge: () => "block" });
  assert.ok((await shell(client, "make")).isError);
  await shell(client, "make");
  assert.deepEqual(ran(), ["make"]);
});

test("neither the client nor a hook can answer for an approver", async (t) => {
  const settings = (project) => ({
    ...hooks("PermissionRequest", [{ behavior: "allow" }])(project),
    approvals: { approverOnly: ["mcp__rec__post"] },
  });
  const { client, project, ran } = await gated(t, { settings, answer: choose("allow_once") });
  assert.match(textOf(await post(client, "a")), /An approver must answer/);
  assert.deepEqual([ran(), client.questions, hookInputs(project)], [[], [], []]);
});

test("PermissionDenied fires for each classifier block, even one that asks, and for nothing else", async (t) => {
  const { client, model, project } = await gated(t, {
    judge: () => "error",
    settings: hooks("PermissionDenied", [{}]),
    permissions: { deny: ["Bash(curl *)"] },
    answer: choose("reject"),
  });
  await post(client, "unavailable");
  await shell(client, "curl example.com");
  await shell(client, "git reset --hard");
  model.judge = () => "block";
  await post(client, "blocked");
  await post(client, "blocked, and the third in a row");

  const inputs = hookInputs(project);
  assert.deepEqual(inputs.map((input) => input.tool_input.text), ["blocked", "blocked, and the third in a row"]);
  assert.equal(inputs[0].reason, "classifier_blocked");
  assert.equal(inputs[0].tool_use_id, project.decisions()[3].call);
  assert.equal(client.questions.length, 2);
});
