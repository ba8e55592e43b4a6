// Many sessions, many held calls and many calls in a row.
import assert from "node:assert/strict";
import http from "node:http";
import { test } from "node:test";

import { eventually, packageProgram, Project } from "../interop/support/project.js";
import { call, choosing, message, mimicProject, RawHttp, RawStdio, saidIn } from "../interop/support/raw.js";
import { remoteRecorder } from "../interop/support/team.js";
import { footprint, isUnder, MiB, times } from "./support/footprint.js";

const allowance = 50 * 1024;

async function served(project) {
  const gateway = await project.serve();
  const agent = new http.Agent({ keepAlive: true });
  project.onEnd(() => agent.destroy());
  const url = `${gateway.origin}/mcp`;
  return { pid: gateway.pid, open: (...handshake) => new RawHttp(url, { agent }).open(...handshake) };
}

/** The memory that each of `count` things takes, after a few to warm up. */
async function costOfEach(pid, count, make) {
  const warm = await times(32, (index) => make(count + index));
  const before = footprint(pid).resident;
  const made = await times(count, make);
  return { each: (footprint(pid).resident - before) / count, made: [...warm, ...made] };
}

test("10,000 idle sessions that have listed and used a real server's tools", async (t) => {
  const project = new Project(t);
  const fs = { command: packageProgram("mcp-server-filesystem"), args: [project.dir], shared: true };
  project.configure({ mcpServers: { fs }, tools: { approvalMode: "yolo" } });
  const { pid, open } = await served(project);
  const use = async (client) => assert.match(saidIn(await client.ask(1, call(1, "list_allowed_directories"))), /project/);
  const { each, made } = await costOfEach(pid, 10_000, async () => {
    const client = await open();
    await use(client);
    return client;
  });
  isUnder(t, "each session", each, allowance);
  await use(made[0]);
});

test("idle sessions that have listed a hundred tools", async (t) => {
  const { pid, open } = await served(mimicProject(t, { logs: false, server: { shared: true, env: { MORE_TOOLS: "100" } } }));
  const { each } = await costOfEach(pid, 300, async () => {
    const { result } = await (await open()).ask(1, message({ id: 1, method: "tools/list" }));
    assert.ok(result.tools.length > 100);
  });
  isUnder(t, "each session", each, allowance);
});

test("idle sessions with an open stream and a remote server each", async (t) => {
  const project = new Project(t);
  project.configure({ mcpServers: { remote: (await remoteRecorder(project)).entry } });
  const { pid, open } = await served(project);
  const { each } = await costOfEach(pid, 1000, async () => {
    const client = await open();
    assert.equal(saidIn(await client.ask(1, call(1, "peek"))), "ran peek");
    assert.equal((await client.request({})).statusCode, 200);
  });
  isUnder(t, "each session", each, allowance);
});

test("1,000 calls that wait for their client's confirmation", async (t) => {
  const project = mimicProject(t, { permissions: { ask: ["mcp__mimic__echo"] }, limits: { pendingCalls: 2000 } });
  const { pid, open } = await served(project);
  const client = await open();
  const { each, made } = await costOfEach(pid, 1000, (id) => {
    client.send(call(id, "echo", { text: `${id}` }));
    return client.next("elicitation/create");
  });
  isUnder(t, "each held call", each, allowance);

  await times(made.length, (index) => client.send(message({ id: made[index].id, result: choosing("allow_once") })));
  await times(made.length, async (id) => assert.equal(saidIn(await client.reply(id)), `${id}`));
  assert.equal(project.ran().length, made.length);
});

test("1,000 calls that wait for an approver", async (t) => {
  const told = [];
  const receiver = http.createServer((request, response) => request.resume().on("end", () => told.shift()(response.end())));
  await new Promise((listening) => receiver.listen(0, "127.0.0.1", listening));
  t.after(() => receiver.close().closeAllConnections());
  const project = mimicProject(t, {
    permissions: { ask: ["mcp__mimic__echo"] },
    approvals: { webhook: `http://127.0.0.1:${receiver.address().port}/`, waitSeconds: 600 },
    limits: { pendingCalls: 2000 },
    serve: { drainSeconds: 0 },
  });
  const { pid, open } = await served(project);
  const client = await open("2025-11-25", {});
  const { each } = await costOfEach(pid, 1000, (id) => {
    client.send(call(id, "echo", { text: `${id}` }));
    return new Promise((resolve) => told.push(resolve));
  });
  isUnder(t, "each held call", each, allowance);
  assert.equal(saidIn(await client.ask("other", call("other", "large", { bytes: 1 }))), "x");
  assert.deepEqual([client.unread, project.ran()], [[], ["large"]]);
});

test("calls of every outcome leave memory, descriptors and processes flat", async (t) => {
  const permissions = { deny: ["mcp__mimic__large"], ask: ["mcp__mimic__reflect"] };
  const client = await new RawStdio(mimicProject(t, { logs: false, permissions })).open();
  const sorts = [["echo", { text: "a" }], ["large"], ["flood", { count: 1, bytes: 1 }], ["absent"], ["echo", []]];
  async function one(id) {
    if (id % 100 > 0) return client.ask(id, call(id, ...sorts[id % sorts.length]));
    client.send(call(id, "reflect", { id }));
    client.send(message({ id: (await client.next("elicitation/create")).id, result: choosing("reject") }));
    return client.reply(id);
  }
  await times(5000, one);
  const before = footprint(client.child.pid);
  await times(30_000, one);
  const after = footprint(client.child.pid);
  isUnder(t, "growth", after.resident - before.resident, 4 * MiB);
  assert.deepEqual([after.descriptors, after.children], [before.descriptors, before.children]);
  assert.ok(after.ofThreads - before.ofThreads < 16);
});

test("sessions that end, cleanly or not, leave nothing behind", async (t) => {
  const project = mimicProject(t, { logs: false, limits: { idleSessionSeconds: 3 }, serve: { threads: 2 } });
  const gateway = await project.serve();
  async function visit(index) {
    const client = await new RawHttp(`${gateway.origin}/mcp`, { agent: false }).open();
    const cut = new AbortController();
    await client.request({ signal: cut.signal });
    client.send(call(1, "hold"), { signal: cut.signal });
    await client.ask(2, call(2, "echo", { text: "a" }));
    if (index % 2 === 0) await client.request({ method: "DELETE" });
    cut.abort();
  }
  const atRest = () => eventually(() => footprint(gateway.pid).children === 0);
  await times(4, visit).then(atRest);
  const { descriptors, ofThreads } = footprint(gateway.pid);
  await times(32, visit).then(atRest);
  await eventually(() => footprint(gateway.pid).descriptors <= descriptors);
  assert.ok(footprint(gateway.pid).ofThreads - ofThreads < 16);
});
