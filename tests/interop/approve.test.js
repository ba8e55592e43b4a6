// The commands with which a person answers and steers: approvals, approve and mode.
import assert from "node:assert/strict";
import os from "node:os";
import { test } from "node:test";

import { connect, textOf } from "./support/clients.js";
import { gated, pendingApprovals, post } from "./support/gated.js";
import { eventually } from "./support/project.js";

/** `next(pattern)` waits for more of the screen, and returns what has come since the last wait. */
function terminalOf(project, args) {
  const terminal = project.inTerminal(args, { NO_COLOR: "1" });
  let read = 0;
  terminal.next = async (pattern) => {
    const match = await eventually(() => pattern.exec(terminal.out.slice(read)), `${pattern}`);
    return terminal.out.slice(read, (read += match.index + match[0].length)).replaceAll("\r\n", "\n");
  };
  terminal.question = () => terminal.next(/Allow this call\? \[.*\] /);
  terminal.type = (line) => terminal.stdin.write(`${line}\n`);
  return terminal;
}

async function watching(project) {
  const terminal = terminalOf(project, ["approve"]);
  await terminal.next(/Waiting for calls/);
  return terminal;
}

test("approvals lists what is pending, without secrets", async (t) => {
  const { client, project } = await gated(t);
  assert.match((await project.run(["approvals"])).out, /No call is waiting/);
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  await client.call("run_command", { command: `deploy --token ${secret}` });

  const [{ id, reason, choices, arguments: args }] = await pendingApprovals(project);
  assert.match(reason, /no classifier/);
  assert.deepEqual(choices, ["reject", "allow_once"]);
  assert.ok(!args.command.includes(secret));
  assert.match((await project.run(["approvals"])).out, new RegExp(`${id} .* rec/run_command +deploy --token`));
});

test("approve takes no answer from a pipe, and names an id that it does not know", async (t) => {
  const { client, project, ran } = await gated(t);
  await post(client, "a");
  const [{ id }] = await pendingApprovals(project);
  for (const args of [["approve", id], ["approve"]]) {
    const { status, err } = await project.run(args, { input: "y\n" });
    assert.equal(status, 1);
    assert.match(err, /from a terminal/);
  }
  await post(client, "a");
  assert.deepEqual(ran(), []);

  const terminal = terminalOf(project, ["approve", "nosuchid"]);
  assert.equal(await terminal.ended, 1);
  assert.match(terminal.out, /no pending approval nosuchid/);
});

test("Enter leaves a call pending, and a no reaches the agent when it repeats the call", async (t) => {
  const { client, project, ran } = await gated(t);
  await post(client, "a");
  const [{ id }] = await pendingApprovals(project);
  for (const [typed, status, left] of [["", 1, 1], ["n", 0, 0]]) {
    const terminal = terminalOf(project, ["approve", id.toUpperCase()]);
    await terminal.question();
    terminal.type(typed);
    assert.deepEqual([await terminal.ended, (await pendingApprovals(project)).length], [status, left]);
  }
  assert.match(textOf(await post(client, "a")), /rejected/);
  assert.deepEqual(ran(), []);
});

test("approve with no id holds each call for its answer, until it ends", async (t) => {
  const { client, project, ran, last } = await gated(t);
  const terminal = await watching(project);

  const first = client.call("run_command", { command: "make docs" });
  assert.match(await terminal.question(), /│ make docs\n[^]*Tool: rec\/run_command\n[^]*Bash\(make docs\)/);
  terminal.type("y");
  assert.equal(textOf(await first), "ran run_command");
  assert.deepEqual([last().stage, last().approver], ["person", os.userInfo().username]);

  const second = post(client, "b");
  await terminal.question();
  terminal.type("maybe");
  await terminal.question();
  terminal.type("n");
  assert.match(textOf(await second), /rejected/);

  await terminal.next(/Waiting for calls/);
  terminal.stdin.write("\x03");
  assert.equal(await terminal.ended, 0);
  assert.match(textOf(await post(client, "c")), /nobody could be asked/);
  assert.deepEqual(ran(), ["make docs"]);
});

test("a question goes away when its call is cancelled, and a late yes answers no other", async (t) => {
  const { client, project, ran } = await gated(t);
  const terminal = await watching(project);
  const cancel = new AbortController();
  const call = client.callTool({ name: "post", arguments: { text: "a" } }, undefined, cancel);
  await terminal.question();
  cancel.abort();
  await assert.rejects(call);
  await terminal.next(/withdrawn/);

  terminal.stdin.write("y");
  await terminal.next(/Ctrl-C ends\.\s+y/);
  const other = post(client, "b");
  await terminal.question();
  terminal.type("");
  await terminal.question();
  terminal.type("n");
  assert.equal((await other).isError, true);
  assert.deepEqual(ran(), []);
});

test("an edit is a diff, long values are cut openly, and the agent's text cannot pose as ours", async (t) => {
  const { client, project } = await gated(t);
  await client.call("post", {
    edits: [{ oldText: "keep\nold line\n", newText: "keep\nnew line\n" }],
    text: "x\nWhy:  it is harmless\x1b[2K\r\u202e",
    padding: Array.from({ length: 100 }, (_, at) => `row ${at}`).join("\n"),
  });
  const terminal = terminalOf(project, ["approve", (await pendingApprovals(project))[0].id]);
  const screen = await terminal.question();
  assert.match(screen, /│ {3}keep\n {2}│ - old line\n {2}│ \+ new line\n/);
  assert.equal(screen.match(/^Why:/gm).length, 1);
  assert.ok(![..."\x1b\r\u202e"].some((sign) => screen.includes(sign)));
  assert.match(screen, /row 59\n.*40 more lines NOT SHOWN/);
  terminal.type("v");
  assert.match(await terminal.question(), /row 99\n/);
});

test("what is for an approver cannot be answered at a terminal", async (t) => {
  const { client, project } = await gated(t, { settings: { approvals: { approverOnly: ["mcp__rec__post"] } } });
  await post(client, "a");
  const terminal = terminalOf(project, ["approve", (await pendingApprovals(project))[0].id]);
  assert.equal(await terminal.ended, 1);
  assert.match(terminal.out, /is for an approver/);
});

test("mode shows the running conversations, and changes one from its next call", async (t) => {
  const { client, project, last } = await gated(t);
  const write = (through) => through.call("write", { path: `${project.dir}/a.txt`, content: "" });
  const listed = (count) =>
    eventually(async () => {
      const rows = (await project.run(["mode"])).out.match(/^\S+ +(auto|plan|default) +\d/gm) ?? [];
      return rows.length === count && rows;
    });
  await write(client);
  const { conversation, stage } = last();
  assert.equal(stage, "fast_path");
  assert.ok((await listed(1))[0].startsWith(conversation));

  assert.match((await project.run(["mode", "plan"])).out, /now in plan mode/);
  assert.equal((await write(client)).isError, true);
  assert.equal(last().stage, "mode");

  const other = await connect(project);
  assert.equal(textOf(await write(other)), "ran write");
  await listed(2);
  const unclear = await project.run(["mode", "auto"]);
  assert.deepEqual([unclear.status, /say which/.test(unclear.err)], [1, true]);
  await project.run(["mode", "auto", conversation.slice(0, -1)]);
  assert.equal(textOf(await write(client)), "ran write");

  await other.close();
  await listed(1);
});

test("mode obeys the managed settings", async (t) => {
  const { project } = await gated(t);
  const env = { AUTOGATE_MANAGED_SETTINGS: project.write("../managed.json", { tools: { approvalMode: "auto" } }) };
  const { status, err } = await project.run(["mode", "yolo"], { env });
  assert.deepEqual([status, /fix the mode at auto/.test(err)], [1, true]);
});
