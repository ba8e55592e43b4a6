// Servers over HTTP: trust, credentials, and what goes wrong on the way.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { certificateFor } from "./support/certificates.js";
import { connect, eras, textOf } from "./support/clients.js";
import { eventually, Project } from "./support/project.js";
import { everythingRemote, modernRemote } from "./support/remote.js";

const tools = { approvalMode: "yolo" };
const echo = async (client, text = "hi") => textOf(await client.call("echo", { text, message: text }));

function connectTo(project, entry, options) {
  project.configure({ mcpServers: { far: entry }, tools });
  return connect(project, options);
}

test("TLS needs a trusted authority and the right name, before anything is sent", async (t) => {
  const project = new Project(t);
  const tls = certificateFor(project);
  const { url, requests } = await modernRemote(project, { tls });
  const { caFile } = tls;
  for (const [entry, cause] of [
    [{ url }, /not trusted: unable to/],
    [{ url, caFile: certificateFor(project).caFile }, /not trusted/],
    [{ url: url.replace("127.0.0.1", "localhost"), caFile }, /hostname mismatch/],
    [{ url, caFile: project.write("empty.pem", "") }, /cannot read certificates from .*empty\.pem/],
  ]) {
    await assert.rejects(connectTo(project, entry), cause);
  }
  assert.deepEqual(requests, []);

  const large = "é".repeat(1_000_000);
  assert.equal(await echo(await connectTo(project, { url, caFile }), large), large);
  const fromWindows = project.write("windows.pem", `\uFEFF${fs.readFileSync(caFile, "utf8").replaceAll("\n", "\r\n")}`);
  assert.equal(await echo(await connectTo(project, { url, caFile: fromWindows })), "hi");
  assert.equal(await echo(await connectTo(project, { url }, { env: { SSL_CERT_FILE: caFile } })), "hi");
});

test("HTTPS_PROXY tunnels to the server, whose certificate is still checked", async (t) => {
  const project = new Project(t);
  const tls = certificateFor(project, "DNS:wiki.test");
  const remote = await modernRemote(project, { tls });
  const tunnels = new Set();
  const proxy = http.createServer().on("connect", ({ url, headers }, near) => {
    tunnels.add(`${url} ${headers["proxy-authorization"]}`);
    const far = net.connect(remote.port, "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near.on("error", () => far.destroy()).pipe(far).on("error", () => near.destroy()).pipe(near);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  project.onEnd(() => proxy.close());

  const env = { HTTPS_PROXY: `http://me:pw@127.0.0.1:${proxy.address().port}` };
  assert.equal(await echo(await connectTo(project, { url: "https://wiki.test/mcp", caFile: tls.caFile }, { env })), "hi");
  assert.deepEqual([...tunnels], [`wiki.test:443 Basic ${btoa("me:pw")}`]);
  await assert.rejects(connectTo(project, { url: "https://other.test/mcp", caFile: tls.caFile }, { env }), /hostname mismatch/);
});

test("a server gets the headers of its entry, and none of the client's credentials", async (t) => {
  const project = new Project(t);
  const [keyed, open] = [await modernRemote(project), await modernRemote(project)];
  const headers = { Authorization: "Bearer ${WIKI_TOKEN}", "X-Tenant": "7" };
  const key = "the-key-of-the-client-itself";
  project.configure({
    mcpServers: { keyed: { url: keyed.url, headers }, open: { url: open.url } },
    auth: { apiKeys: [{ name: "ada", key }] },
    tools,
  });
  const { origin } = await project.serve([], { WIKI_TOKEN: "for-the-wiki" });
  for (const era of eras) {
    const client = await connect(project, { era, url: `${origin}/mcp`, headers: { Authorization: `Bearer ${key}`, Cookie: key } });
    for (const name of ["keyed__echo", "open__echo"]) assert.equal(textOf(await client.call(name, { text: "hi" })), "hi");
  }
  assert.ok(keyed.requests.every((sent) => sent.authorization === "Bearer for-the-wiki" && sent["x-tenant"] === "7"));
  assert.ok(open.requests.every((sent) => !sent.authorization));
  assert.ok(!JSON.stringify([keyed.requests, open.requests]).includes(key));
});

for (const transport of ["streamableHttp", "sse"]) {
  test(`a server on ${transport} that restarts is greeted again`, async (t) => {
    const project = new Project(t);
    const first = await everythingRemote(project, transport);
    const client = await connectTo(project, { url: first.url });
    assert.equal(await echo(client), "Echo: hi");
    first.kill("SIGKILL");
    await first.ended;
    await assert.rejects(echo(client), /server "far"/);
    await everythingRemote(project, transport, first.port);
    assert.equal(await echo(client), "Echo: hi");
  });
}

for (const era of eras) {
  test(`a ${era} call whose connection is cut is not sent again, and the next one works`, async (t) => {
    const project = new Project(t);
    const remote = await modernRemote(project);
    const client = await connectTo(project, { url: remote.url }, { era });
    await echo(client);
    const arrived = [];
    remote.intercept = (request) =>
      request.method === "POST" && json(request).then(({ method }) => arrived.push(method) && request.socket.destroy());
    await assert.rejects(echo(client), /outcome of the call is unknown/);
    remote.intercept = undefined;
    assert.equal(await echo(client), "hi");
    assert.deepEqual(arrived, ["tools/call"]);
  });
}

for (const [name, end] of [["CRLF", "\r\n"], ["CR", "\r"]]) {
  test(`an event stream with ${name}, sent byte by byte and left open, gives its reply intact`, async (t) => {
    const project = new Project(t);
    const remote = await modernRemote(project);
    const client = await connectTo(project, { url: remote.url }, { era: "stateless" });
    await echo(client);
    remote.intercept = async (request, response) => {
      const { id } = await json(request);
      const reply = JSON.stringify({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text: "€😀" }] } }, null, 1);
      response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8" });
      const lines = [": hello", "", ...reply.split("\n").map((line) => `data: ${line}`), "", ""];
      for (const byte of Buffer.from(lines.join(end))) await new Promise((sent) => response.write(Buffer.of(byte), sent));
    };
    assert.equal(await echo(client), "€😀");
  });
}

test("a URL that is no MCP server is named with its status, but without its secrets", async (t) => {
  const project = new Project(t);
  const { url } = await modernRemote(project, { intercept: (_, response) => response.writeHead(404).end("<html>") });
  const gateway = connectTo(project, { url: `${url}?key=s3cret` });
  await assert.rejects(gateway, ({ message }) => /server "far" answered HTTP 404/.test(message) && !message.includes("s3cret"));
});

test("a server that was down at the start joins the others when it comes up", async (t) => {
  const project = new Project(t);
  const up = await modernRemote(project);
  const late = await modernRemote(project, { intercept: (_, response) => response.writeHead(503).end() });
  project.configure({ mcpServers: { up: { url: up.url }, late: { url: late.url } }, tools });
  const client = await connect(project);
  const offers = async (name) => (await client.listTools()).tools.some((tool) => tool.name === name);
  assert.deepEqual([await offers("up__echo"), await offers("late__echo")], [true, false]);
  await eventually(() => /server "late" answered HTTP 503/.test(client.err));
  late.intercept = undefined;
  await eventually(() => offers("late__echo"));
});
