// Clients that do not read, and servers that do not stop.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually } from "../interop/support/project.js";
import { call, mimicProject, postHead, RawHttp, rawSocket, RawStdio, saidIn } from "../interop/support/raw.js";
import { footprint, isUnder, MiB } from "./support/footprint.js";

const flood = (id, count, bytes) => call(id, "flood", { count, bytes }, { _meta: { progressToken: id } });

/** Waits until the process has read `atLeast` bytes and then reads no more. */
function stopsReading(pid, atLeast) {
  const bytesRead = () => Number(fs.readFileSync(`/proc/${pid}/io`, "utf8").match(/rchar: (\d+)/)[1]);
  return eventually(async () => {
    const before = bytesRead();
    await sleep(500);
    return before > atLeast && bytesRead() - before < 4096;
  });
}

test("stdio: a client that stops reading holds its server back, and loses nothing", async (t) => {
  const client = await new RawStdio(mimicProject(t, { logs: false })).open();
  const { pid, stdout } = client.child;
  stdout.pause();
  for (let id = 0; id < 150; id++) client.send(call(id, "large", { bytes: MiB }));
  client.send(flood("flood", 20_000, 2000));
  await stopsReading(pid, 2 * MiB);
  stdout.resume();

  for (let id = 0; id < 150; id++) assert.equal(saidIn(await client.reply(id)).length, MiB);
  await eventually(() => client.unread.at(-1)?.id === "flood");
  assert.equal(client.unread.length, 20_001);
  isUnder(t, "peak", footprint(pid).peak, 50 * MiB);
});

test("stdio: a client that only writes is held back itself", async (t) => {
  const client = await new RawStdio(mimicProject(t, { logs: false })).open();
  const { pid, stdin, stdout } = client.child;
  stdout.pause();
  const pings = Buffer.from(`{"jsonrpc":"2.0","id":"${"x".repeat(1000)}","method":"ping"}\n`.repeat(1000));
  for (let count = 0; count < 200; count++) stdin.write(pings);
  await stopsReading(pid, 2 * MiB);
  isUnder(t, "peak", footprint(pid).peak, 100 * MiB);
  client.child.kill();
  assert.equal(await eventually(() => client.child.exitCode !== null && `${client.child.exitCode}`), "0");
});

for (const shared of [false, true]) {
  test(`http: a flood from a ${shared ? "shared" : "private"} server to a client that does not read stops nobody`, async (t) => {
    const project = mimicProject(t, { logs: false, server: { shared }, serve: { threads: 2 } });
    const gateway = await project.serve();
    const open = () => new RawHttp(`${gateway.origin}/mcp`, { agent: false }).open();
    const others = await Promise.all([open(), open()]);
    const { headers } = await open();
    const stalled = (await rawSocket(project, gateway.origin)).pause();
    const body = flood(1, 300_000, 1000);
    stalled.write(postHead({ ...headers, "content-length": body.length }) + body);

    await eventually(() => gateway.err.includes("dropping notifications"));
    for (const other of others) assert.equal(saidIn(await other.ask(1, call(1, "echo", { text: "on" }))), "on");
    await eventually(() => project.audit().filter((line) => !line.decision).length === 3);
    isUnder(t, "peak", footprint(gateway.pid).peak, 64 * MiB);
    await stalled.resume().receives(/flooded/);
  });
}

test("http: a client that pipelines calls and reads nothing has one answer held", async (t) => {
  const project = mimicProject(t, { logs: false });
  const gateway = await project.serve();
  const client = await new RawHttp(`${gateway.origin}/mcp`).open();
  const stalled = (await rawSocket(project, gateway.origin)).pause();
  const body = call("large", "large", { bytes: 4 * MiB });
  stalled.write((postHead({ ...client.headers, "content-length": body.length }) + body).repeat(100));

  await stopsReading(gateway.pid, 4 * MiB);
  assert.equal(saidIn(await client.ask(1, call(1, "echo", { text: "on" }))), "on");
  isUnder(t, "peak", footprint(gateway.pid).peak, 64 * MiB);
});
