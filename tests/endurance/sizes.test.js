// Large messages, and messages far beyond the limit.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { call, mimicProject, postHead, rawSocket, saidIn, transports } from "../interop/support/raw.js";
import { footprint, isUnder, MiB, setLimit } from "./support/footprint.js";

/** A gateway in auto mode with 1 GiB of address space. Its server, being Node, needs more. */
async function confined(t, transport) {
  const permissions = { allow: ["mcp__mimic__echo", "mcp__mimic__large"] };
  const project = mimicProject(t, { logs: false, tools: {}, permissions, serve: { threads: 2, drainSeconds: 0 } });
  const client = await (await transports[transport](project)).open();
  const { pid, origin } = client.child;
  setLimit(pid, "as", 1024 * MiB);
  return { project, client, pid, origin };
}

const row = { id: 12345, name: "Ada", price: 19.99, tags: ["a", "b"] };
const shapes = [
  ["one string", () => 'const a = "é";\n'.repeat((20 * MiB) / 19)],
  ["many rows", () => Array(Math.floor((20 * MiB) / (JSON.stringify(row).length + 1))).fill(row)],
];

async function pour(stream, piece, count) {
  while (count-- > 0) if (!stream.write(piece)) await once(stream, "drain");
}

for (const transport of Object.keys(transports)) {
  for (const [shape, make] of shapes) {
    test(`${transport}: a 20 MiB call with a 20 MiB result, of ${shape}`, async (t) => {
      const { client, pid } = await confined(t, transport);
      const text = JSON.stringify(make());
      const request = call(1, "echo", { text: "TEXT" }).replace('"TEXT"', () => text);
      for (let round = 0; round < 2; round++) {
        const { line } = await client.ask(1, request);
        assert.ok(line.includes(text), line.slice(0, 300));
      }
      isUnder(t, "peak", footprint(pid).peak, 160 * MiB);
    });
  }

  test(`${transport}: a 300 MiB line from the server`, async (t) => {
    const { client, pid } = await confined(t, transport);
    assert.match((await client.ask(1, call(1, "large", { bytes: 300 * MiB }))).error.message, /64 MiB/);
    assert.equal(saidIn(await client.ask(2, call(2, "echo", { text: "on" }))), "on");
    isUnder(t, "peak", footprint(pid).peak, 200 * MiB);
  });
}

for (const [shape, opening, piece, closing] of [
  ["one string", '"', "x", '"'],
  ["many values", "[", "[],", "0]"],
]) {
  test(`stdio: a 300 MiB line of ${shape} from the client`, async (t) => {
    const { client, pid } = await confined(t, "stdio");
    client.child.stdin.write(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"echo","arguments":{"text":${opening}`);
    await pour(client.child.stdin, Buffer.from(piece.repeat(MiB)), 300 / piece.length);
    assert.match((await client.ask(1, `${closing}}},"id":1}`)).error.message, /64 MiB/);
    assert.equal(saidIn(await client.ask(2, call(2, "echo", { text: "on" }))), "on");
    isUnder(t, "peak", footprint(pid).peak, 200 * MiB);
  });
}

test("stdio: 60 MiB of opening brackets, of keys or of batched messages", async (t) => {
  const { client, pid } = await confined(t, "stdio");
  for (const [text, cause] of [
    ["[".repeat(60 * MiB), /depth limit/],
    [`[${"0,".repeat(30 * MiB)}0]`, /limit of 1024/],
    [`{${'"":0,'.repeat(12 * MiB)}"":0}`, /limit of 1000000 members/],
    [`{"jsonrpc":"2.0","id":null,"method":"x","params":{${'"":0,'.repeat(12 * MiB)}"":0}}`, /limit of 1000000 members/],
  ]) {
    assert.match((await client.ask(null, text)).error.message, cause);
  }
  isUnder(t, "peak", footprint(pid).peak, 200 * MiB);
});

test("http: a 300 MiB body, announced or not", async (t) => {
  const { project, client, pid, origin } = await confined(t, "http");
  const filler = "x".repeat(MiB);
  for (const [framing, piece] of [
    [{ "content-length": 300 * MiB }, filler],
    [{ "transfer-encoding": "chunked" }, `100000\r\n${filler}\r\n`],
  ]) {
    const socket = await rawSocket(project, origin, { allowHalfOpen: true });
    socket.write(postHead({ ...client.headers, ...framing }));
    await pour(socket, Buffer.from(piece), 300);
    await socket.receives(/^HTTP\/1.1 413 [^]*64 MiB/);
  }
  assert.equal(saidIn(await client.ask(2, call(2, "echo", { text: "on" }))), "on");
  isUnder(t, "peak", footprint(pid).peak, 200 * MiB);
});

test("http: senders that announce much and send little cost little", async (t) => {
  const { project, client, pid, origin } = await confined(t, "http");
  const before = footprint(pid).resident;
  const start = `${postHead({ ...client.headers, "content-length": 60 * MiB })}{"jsonrpc"`;
  for (let count = 0; count < 500; count++) {
    (await rawSocket(project, origin)).write(count % 2 === 0 ? start : start.slice(0, 40));
  }
  assert.equal(saidIn(await client.ask(2, call(2, "echo", { text: "on" }))), "on");
  isUnder(t, "each sender", (footprint(pid).resident - before) / 500, 50 * 1024);
});
