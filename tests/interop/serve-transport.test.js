// Streamable HTTP and HTTP+SSE as `autogate serve` speaks them.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import https from "node:https";
import { test } from "node:test";

import { certificateFor } from "./support/certificates.js";
import { connect, textOf } from "./support/clients.js";
import { eventually, isRunning } from "./support/project.js";
import { call, choosing, httpRequest, message, mimicProject, opening, postHead, RawHttp, rawSocket, saidIn } from "./support/raw.js";

const ping = (id) => message({ id, method: "ping" });
const change = message({ method: "notifications/tools/list_changed" });
const announcing = (id) => call(id, "print", { text: `${change}\n{"jsonrpc":"2.0","id":$ID,"result":{}}` });

async function served(t, settings) {
  const project = mimicProject(t, { ...settings, serve: { threads: 3, ...settings?.serve } });
  const gateway = await project.serve();
  const url = `${gateway.origin}/mcp`;
  return { project, gateway, url, open: (options) => new RawHttp(url, options).open() };
}

test("each request gets the status that the transport prescribes", async (t) => {
  const { open, gateway } = await served(t);
  const client = await open();
  assert.match(client.headers["mcp-session-id"], /^[0-9a-f]{32}$/);
  const body = ping(1);
  for (const [status, options] of [
    [200, { body }],
    [200, { body, headers: { accept: null, "content-type": "Application/JSON; charset=utf-8" } }],
    [200, { body, headers: { "mcp-protocol-version": "2025-03-26", origin: gateway.origin } }],
    [202, { body: message({ method: "notifications/roots/list_changed" }) }],
    [202, { body: message({ id: "stray", result: {} }) }],
    [400, { body: "" }],
    [400, { body, headers: { "mcp-session-id": null } }],
    [400, { body, headers: { "mcp-protocol-version": "1999-01-01" } }],
    [403, { body, headers: { origin: "https://other.example" } }],
    [403, { body, headers: { host: "other.example" } }],
    [404, { body, headers: { "mcp-session-id": "unknown" } }],
    [404, { body, path: "/mcp/mimic" }],
    [404, { body, path: "/mcp/absent" }],
    [405, { body, method: "PUT" }],
    [405, { headers: { "mcp-protocol-version": "2026-07-28" } }],
    [406, { headers: { accept: "application/json" } }],
    [415, { body, headers: { "content-type": "text/plain" } }],
    [431, { body, headers: { padding: "x".repeat(70_000) } }],
    [200, { method: "DELETE" }],
    [404, { body }],
  ]) {
    assert.equal((await client.request(options)).statusCode, status, JSON.stringify(options).slice(0, 200));
  }
});

test("a reply is plain JSON unless something precedes it or the client takes only streams", async (t) => {
  const client = await (await served(t)).open();
  const typeOf = async (...request) => (await client.send(...request)).headers["content-type"];
  const flood = (id) => call(id, "flood", { count: 1, bytes: 1 }, { _meta: { progressToken: 1 } });
  assert.equal(await typeOf(ping(1)), "application/json");
  assert.equal(await typeOf(ping(2), { headers: { accept: "text/event-stream" } }), "text/event-stream");
  assert.equal(await typeOf(flood(3)), "text/event-stream");
  assert.equal(await typeOf(flood(4), { headers: { accept: "application/json" } }), "application/json");
  for (const id of [1, 2, 3, 4]) assert.ok((await client.reply(id)).result);
});

test("news waits for the session's stream, goes on the newest only, and ends with the session", async (t) => {
  const client = await (await served(t)).open();
  await client.ask(1, announcing(1));
  const first = await client.request({});
  await client.next("notifications/tools/list_changed");
  const second = await client.request({});
  await first.ended;
  await client.ask(2, announcing(2));
  await client.request({ method: "DELETE" });
  await second.ended;
  assert.deepEqual(client.unread.map(({ line }) => line), [change]);
});

test("sessions that share connections and ids get only their own replies and questions", async (t) => {
  const { open, project } = await served(t, { server: { shared: true }, permissions: { ask: ["mcp__mimic__reflect"] } });
  const agent = new http.Agent({ keepAlive: true, maxSockets: 4 });
  const clients = await Promise.all(Array.from({ length: 8 }, () => open({ agent })));
  const echoes = clients.map(async (client, who) => {
    for (let id = 0; id < 25; id++) {
      assert.equal(saidIn(await client.ask(id, call(id, "echo", { text: `${who}/${id}` }))), `${who}/${id}`);
    }
  });
  await Promise.all(echoes);

  const [asked, other] = clients;
  asked.send(call(1, "reflect"));
  const { id } = await asked.next("elicitation/create");
  await other.send(message({ id, result: choosing("allow_once") }));
  assert.equal((await asked.ask(1, message({ id, result: choosing("reject") }))).result.isError, true);
  assert.deepEqual([other.unread, project.ran().includes("reflect")], [[], false]);
});

test("under TLS, one connection carries large calls for sessions on several threads", async (t) => {
  const project = mimicProject(t, { server: { shared: true }, logs: false });
  const { certificateFile, keyFile, caFile } = certificateFor(project);
  project.reconfigure({ serve: { threads: 3, tls: { certificateFile, keyFile } } });
  const { origin } = await project.serve();
  const ca = fs.readFileSync(caFile);
  const clients = await Promise.all([0, 1, 2].map(() => new RawHttp(`${origin}/mcp`, { ca, agent: false }).open()));
  (await rawSocket(project, origin)).write("GET / HTTP/1.1\r\n\r\n");

  const agent = new https.Agent({ keepAlive: true, maxSockets: 1 });
  const echoes = [...clients, ...clients].map(async (client, id) => {
    const text = `${id}é`.repeat(100_000);
    client.send(call(id, "echo", { text }), { agent });
    assert.ok(saidIn(await client.reply(id)) === text);
  });
  await Promise.all(echoes);
});

test("a dropped stream cancels a stateless call, but not a session's", async (t) => {
  const { open, project, url } = await served(t);
  const inSession = await open();
  const cut = new AbortController();
  inSession.send(call(1, "hold"), { signal: cut.signal });
  new RawHttp(url).sendStateless(1, "tools/call", { name: "hold", arguments: { text: "stateless" } }, { signal: cut.signal });
  await eventually(() => project.ran().length === 2);
  cut.abort();

  await eventually(() => project.got("notifications/cancelled").length > 0);
  assert.equal(saidIn(await inSession.ask(2, call(2, "release"))), "1 released");
  const stateless = project.got("tools/call").find(({ params }) => params.arguments.text === "stateless");
  assert.deepEqual(project.got("notifications/cancelled").map(({ pid }) => pid), [stateless.pid]);
});

test("a session expires when idle, but not while its stream is open", async (t) => {
  const { open, url } = await served(t, { limits: { idleSessionSeconds: 2 } });
  const listening = await open();
  await listening.request({});
  const idle = await open();
  // A request that is refused does not keep it alive.
  await eventually(async () => (await httpRequest(url, { headers: { ...idle.headers, accept: "application/json" } })).resume().statusCode === 404);
  assert.equal((await listening.send(ping(1))).statusCode, 200);
});

test("requests may be pipelined, chunked, announced, or of HTTP/1.0", async (t) => {
  const { open, project, gateway } = await served(t);
  const { headers } = await open();
  const post = (body, more) => postHead({ ...headers, "content-length": body.length, ...more }) + body;
  const socket = await rawSocket(project, gateway.origin);

  socket.write(Array.from({ length: 200 }, (_, id) => post(ping(id))).join(""));
  await socket.receives(/"id":199/);
  assert.deepEqual(socket.text.match(/(?<="id":)\d+/g).map(Number), [...Array(200).keys()]);

  const chunks = [...Buffer.from(call("c", "echo", { text: "é😀" }))].flatMap((byte) => ["1\r\n", Buffer.of(byte), "\r\n"]);
  for (const piece of [postHead({ ...headers, "transfer-encoding": "chunked" }), ...chunks, "0\r\n\r\n"]) socket.write(piece);
  await socket.receives(/é😀/);

  socket.write(postHead({ ...headers, "content-length": ping("e").length, expect: "100-continue" }));
  await socket.receives(/100 Continue/);
  socket.write(ping("e") + post(ping("old")).replace("HTTP/1.1", "HTTP/1.0"));
  await once(socket, "end");
  assert.match(socket.text, /"id":"e"[^]*"id":"old"/);
});

test("HTTP that is broken or could be framed two ways is refused, and the connection closed", async (t) => {
  const { project, gateway } = await served(t, { limits: { messageBytes: 2048 } });
  const chunked = { "transfer-encoding": "chunked" };
  for (const [status, text] of [
    [400, "nonsense\r\n\r\n"],
    [400, postHead({ "content-length": "-1" })],
    [400, postHead({ "content-length": 1, "Content-Length": 2 })],
    [400, `${postHead({ "content-length": 5, ...chunked })}0\r\n\r\n`],
    [400, `${postHead({ ...chunked, "content-length": 5 })}0\r\n\r\n`],
    [400, postHead({ "transfer-encoding": "gzip" })],
    [400, `${postHead(chunked)}zz\r\n`],
    [413, postHead({ "content-length": 2049 })],
    [413, postHead(chunked) + `400\r\n${"x".repeat(1024)}\r\n`.repeat(3)],
  ]) {
    const socket = await rawSocket(project, gateway.origin);
    socket.write(text);
    await socket.receives(/\r\n\r\n/);
    assert.match(socket.text, new RegExp(`^HTTP/1.1 ${status} [^]*Connection: close`), text);
  }
});

test("a page of a listed origin may call, and read the session's id", async (t) => {
  const origin = "https://app.example";
  const { url } = await served(t, { serve: { allowedOrigins: [origin] } });
  const preflight = await httpRequest(url, { method: "OPTIONS", headers: { origin, "access-control-request-headers": "mcp-session-id" } });
  assert.deepEqual([preflight.statusCode, preflight.headers["access-control-allow-headers"]], [204, "mcp-session-id"]);
  const { headers } = (await httpRequest(url, { body: opening(), headers: { origin } })).resume();
  assert.equal(headers["access-control-allow-origin"], origin);
  assert.match(headers["access-control-expose-headers"], /Mcp-Session-Id/);
});

test("HTTP+SSE carries calls and confirmations, and its server goes with the stream", async (t) => {
  const { project, gateway } = await served(t, { permissions: { ask: ["mcp__mimic__echo"] } });
  const client = await connect(project, { url: `${gateway.origin}/sse`, answer: () => choosing("allow_once") });
  assert.equal(textOf(await client.call("echo", { text: "old" })), "old");
  assert.equal(client.questions.length, 1);
  await client.close();
  await eventually(() => !isRunning(project.got("tools/call")[0].pid));
});
