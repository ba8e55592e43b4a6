// What a session's client sends and gets, byte for byte, on stdio and over HTTP.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually } from "./support/project.js";
import { call, choosing, message, mimicProject, opening, RawStdio, saidIn, transports } from "./support/raw.js";

const printing = (id, ...lines) => call(id, "print", { text: lines.join("\n") });
const resultLine = (result) => `{"jsonrpc":"2.0","id":$ID,"result":${result}}`;
const awkward = String.raw`{"n":[1.0,-0,1e400,19.99,123456789012345678901234567890],"s":"\ud800\u00e9\/é😀"}`;
const cancellation = (requestId) => message({ method: "notifications/cancelled", params: { requestId } });

for (const [transport, start] of Object.entries(transports)) {
  const session = async (t, settings) => {
    const project = mimicProject(t, settings);
    return { project, client: await (await start(project)).open() };
  };

  test(`${transport}: everything passes as it was written`, async (t) => {
    const { project, client } = await session(t);
    const withAwkward = (text) => text.replaceAll('"AWKWARD"', awkward);

    const sent = withAwkward(call(1, "reflect", "AWKWARD", { vendor: "AWKWARD", _meta: { vendor: "AWKWARD" } }));
    assert.equal(saidIn(await client.ask(1, sent)).split(awkward).length, 4);
    const unknown = withAwkward(message({ id: 2, method: "vendor/reflect", params: "AWKWARD" }));
    assert.ok((await client.ask(2, unknown)).result.line.includes(awkward));
    assert.deepEqual((await client.ask(3, message({ id: 3, method: "vendor/other" }))).error, {
      code: -32601,
      message: "no vendor/other here",
      data: { method: "vendor/other" },
    });

    const news = withAwkward(message({ method: "notifications/vendor", params: "AWKWARD" }));
    assert.equal((await client.ask(4, printing(4, news, resultLine(awkward)))).line, resultLine(awkward).replace("$ID", 4));
    assert.equal((await client.next("notifications/vendor")).line, news);
    client.send(news);
    await eventually(() => project.got("notifications/vendor").length === 1);

    client.send(call(5, "ask", { request: { method: "vendor/question", params: { a: 1 } } }));
    const question = await client.next("vendor/question");
    assert.deepEqual(question.params, { a: 1 });
    assert.ok(saidIn(await client.ask(5, withAwkward(message({ id: question.id, result: "AWKWARD" })))).includes(awkward));

    const { tools } = (await client.ask(6, message({ id: 6, method: "tools/list" }))).result;
    const listed = tools.find(({ name }) => name === "print");
    assert.deepEqual(Object.keys(listed), ["name", "inputSchema", "title", "annotations", "outputSchema", "icons", "_meta", "vendorField"]);
    const plainError = { content: [{ type: "text", text: "no n today" }], isError: true };
    assert.deepEqual((await client.ask(7, printing(7, resultLine(JSON.stringify(plainError))))).result, plainError);

    const pretty = JSON.stringify(JSON.parse(call(8, "echo", { text: "a\nb" })), null, transport === "http" ? 2 : 0);
    assert.equal(saidIn(await client.ask(8, `\ufeff${pretty}\r`)), "a\nb");
  });

  test(`${transport}: each reply and each progress report reaches its own caller`, async (t) => {
    const { project, client } = await session(t);
    const ids = [0, 1, "1", "", -7, 1.5];
    for (const id of ids) client.send(call(id, "hold", { text: JSON.stringify(id) }));
    await eventually(() => project.ran().length === ids.length);
    assert.match((await client.ask(1, call(1, "echo", { text: "twin" }))).error.message, /id is in use/);

    const huge = "123456789012345678901234567890";
    client.send(call(9, "flood", { count: 2, bytes: 1 }, { _meta: { progressToken: "mine" } }).replace(":9,", `:${huge},`));
    assert.ok((await client.reply(Number(huge))).line.includes(huge));
    assert.deepEqual(client.unread.splice(0).map(({ params }) => [params.progressToken, params.progress]), [["mine", 1], ["mine", 2]]);

    client.send(call("go", "release"));
    for (const id of ids) assert.equal(saidIn(await client.reply(id)), JSON.stringify(id));
    assert.equal(saidIn(await client.ask(1, call(1, "echo", { text: "free again" }))), "free again");
    assert.ok(!project.ran().includes("twin"));
  });

  test(`${transport}: a cancellation reaches the server under its own id, and nothing follows it`, async (t) => {
    const { project, client } = await session(t);
    client.send(call("slow", "hold", { text: "late" }));
    const held = await eventually(() => project.got("tools/call")[0]);
    client.send(cancellation("unknown"));
    client.send(cancellation("slow"));
    const notice = await eventually(() => project.got("notifications/cancelled")[0]);
    assert.equal(notice.params.requestId, held.id);
    await client.ask(1, call(1, "release"));
    await client.ask(2, call(2, "echo", { text: "after" }));
    assert.deepEqual([client.unread, project.got("notifications/cancelled").length], [[], 1]);
  });

  test(`${transport}: bad input gets a clear error, runs nothing, and the session goes on`, async (t) => {
    const { project, client } = await session(t, { permissions: { deny: ["mcp__mimic__large"] } });
    const echo = call(1, "echo", { text: "bad" });
    for (const [text, id, code, cause] of [
      ["not json", null, -32700, /byte 0/],
      [echo.slice(0, -5), null, -32700, /invalid JSON/],
      [Buffer.from(echo.replace("bad", "b\xe9d"), "latin1"), 1, -32700, /UTF-8/],
      ["7", null, -32600, /must be an object/],
      ["[]", null, -32600, /empty/],
      [echo.replace('"2.0"', '"1.0"'), 1, -32600, /jsonrpc/],
      [echo.replace('"id":1', '"id":null'), null, -32600, /"id"/],
      [echo.replace('"method"', '"method":"ping","method"'), 1, -32600, /duplicate key "method"/],
      [echo.replace('"name"', '"name":"large","name"'), 1, -32602, /duplicate key "name"/],
      [echo.replace('"name"', '"Name":"large","name"'), 1, -32602, /could be taken for "name"/],
      [call(1, "echo", { a: [{ b: 1 }] }).replace('"b"', '"b":0,"\\u0062"'), 1, -32602, /"b"/],
      [call(1, "echo", ["bad"]), 1, -32602, /object/],
      [call(1, 7), 1, -32602, /name/],
      [call(1, "ECHO"), 1, -32602, /ECHO/],
    ]) {
      const { error } = await client.ask(id, text);
      assert.equal(error?.code, code, `${text}`);
      assert.match(error.message, cause);
    }
    await client.send(call(undefined, "large", { bytes: 1 }));
    await client.send(message({ id: "never asked", result: {} }));
    assert.equal(saidIn(await client.ask(2, call(2, "echo", { text: "good" }))), "good");
    assert.deepEqual(project.ran(), ["good"]);
  });

  test(`${transport}: each call in a batch is judged, and one that waits holds up no other`, async (t) => {
    const { project, client } = await session(t, { permissions: { deny: ["mcp__mimic__large"], ask: ["mcp__mimic__reflect"] } });
    client.send(`[${[call(1, "reflect"), call(2, "large"), call(3, "echo", { text: "a" }), 7, cancellation(99)]}]`);
    const question = await client.next("elicitation/create");
    await eventually(() => project.ran().length === 1);
    assert.equal(saidIn(await client.ask(4, call(4, "echo", { text: "b" }))), "b");

    client.send(message({ id: question.id, result: choosing("allow_once") }));
    const replies = await client.take(Array.isArray);
    assert.deepEqual(replies.map(({ id, result, error }) => [id, result?.isError ?? error?.code]), [[1, undefined], [2, true], [3, undefined], [null, -32600]]);
    assert.deepEqual(project.ran(), ["a", "b", "reflect"]);
  });

  test(`${transport}: past a limit comes an error that names it, and other work goes on`, async (t) => {
    const { project, client } = await session(t, { limits: { messageBytes: 100_000, depth: 16, pendingCalls: 3 } });
    const errorOf = async (id, text) => (await client.ask(id, text)).error?.message;
    const ofLength = (length) => call(1, "large", { bytes: 1, pad: "x".repeat(length - call(1, "large", { bytes: 1, pad: "" }).length) });
    const ofDepth = (depth) => call(1, "large", { bytes: 1, a: JSON.parse("[".repeat(depth - 3) + "]".repeat(depth - 3)) });
    client.send(call("first", "hold", { text: "first" }));

    assert.equal(await errorOf(1, ofLength(100_000)), undefined);
    // Over HTTP the refusal comes before the body, so the id is not known.
    assert.match(await errorOf(transport === "http" ? null : 1, ofLength(100_001)), /size limit is 100000 bytes/);
    assert.match(await errorOf(1, call(1, "large", { bytes: 100_000 })), /size limit is 100000 bytes/);
    assert.equal(await errorOf(1, ofDepth(16)), undefined);
    assert.match(await errorOf(1, ofDepth(17)), /depth limit of 16/);
    assert.match(await errorOf(1, printing(1, resultLine(`{"a":${"[".repeat(20)}${"]".repeat(20)}}`))), /depth limit of 16/);

    for (const id of [2, 3]) client.send(call(id, "hold", { text: "more" }));
    await eventually(() => project.ran().filter((text) => ["first", "more"].includes(text)).length === 3);
    assert.match(await errorOf(4, call(4, "release")), /limit is 3 pending calls/);
    assert.deepEqual((await client.ask(5, message({ id: 5, method: "ping" }))).result, {});
    await client.send(cancellation(3));
    client.send(call(6, "release"));
    assert.equal(saidIn(await client.reply("first")), "first");
  });

  test(`${transport}: megabytes of characters that straddle every buffer arrive intact`, async (t) => {
    const { client } = await session(t, { logs: false });
    const text = "é€😀\u2028".repeat(250_000);
    assert.ok(saidIn(await client.ask(1, call(1, "echo", { text }))) === text);
  });
}

test("each session revision is spoken as asked, and an unknown one gets the latest", async (t) => {
  const project = mimicProject(t, { permissions: { ask: ["mcp__mimic__echo"] } });
  for (const asked of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2099-01-01"]) {
    const client = await new RawStdio(project).open(asked);
    assert.equal(client.opened.result.protocolVersion, asked.replace("2099-01-01", "2025-11-25"));
    assert.equal(client.opened.result.serverInfo.name, "mimic");
  }
});

test("a line that trickles in, among blank lines, is read whole", async (t) => {
  const client = await new RawStdio(mimicProject(t)).open();
  for (const byte of Buffer.from(`\r\n \n${call(1, "echo", { text: "é😀" })}\r\n`)) {
    await sleep(1, client.child.stdin.write(Buffer.of(byte)));
  }
  assert.equal(saidIn(await client.reply(1)), "é😀");
  assert.deepEqual(client.unread, []);
});

test("what was piped in before the input ended is answered, in the end with an error", async (t) => {
  const project = mimicProject(t, { permissions: { ask: ["mcp__mimic__reflect"] } });
  const client = new RawStdio(project);
  const initialized = message({ method: "notifications/initialized" });
  client.child.stdin.end([opening(), initialized, call(1, "hold"), call(2, "reflect"), call(3, "echo", { text: "last" })].join("\n"));
  assert.equal(await client.child.ended, 0);
  assert.equal(client.unread[0].id, "open");
  assert.ok((await client.reply(1)).error);
  assert.equal((await client.reply(2)).result.isError, true);
  assert.equal(saidIn(await client.reply(3)), "last");
});

test("the gateway's own _meta keys reach the server on no request", async (t) => {
  const client = await new RawStdio(mimicProject(t)).open();
  const _meta = { "autogate/userMessage": "words", "autogate/conversation": "id", vendor: 1 };
  const { result } = await client.ask(1, message({ id: 1, method: "vendor/reflect", params: { _meta } }));
  assert.deepEqual(JSON.parse(result.line).params._meta, { vendor: 1 });
});
