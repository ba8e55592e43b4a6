// The stateless era on the client's side: rounds of input, their state, and subscriptions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { eventually } from "./support/project.js";
import { call, choosing, message, mimicProject, RawHttp, RawStdio, saidIn, statelessMeta } from "./support/raw.js";
import { apiKeys, bearer, keyOf } from "./support/team.js";

let lastId = 0;

/** `echo` needs a confirmation. Each person is a function that makes a call and gives its response. */
async function served(t, settings) {
  const auth = { apiKeys: apiKeys({ ada: [], bo: [] }) };
  const project = mimicProject(t, { auth, permissions: { ask: ["mcp__mimic__echo"] }, ...settings });
  const { origin } = await project.serve();
  const as = (person, path = "/mcp") => (params) => {
    const client = new RawHttp(origin + path, { headers: bearer(keyOf(person)) });
    client.sendStateless(++lastId, "tools/call", params);
    return client.reply(lastId);
  };
  return { project, as, ada: as("ada") };
}

const echo = (text) => ({ name: "echo", arguments: { text } });
const answering = ({ result: { inputRequests, requestState } }, answer = choosing("allow_once")) => ({
  requestState,
  inputResponses: Object.fromEntries(Object.keys(inputRequests).map((key) => [key, answer])),
});

test("a replayed, altered or borrowed requestState runs nothing", async (t) => {
  const { project, as, ada } = await served(t);
  const yes = answering(await ada(echo("once")));
  const state = yes.requestState;
  for (const [who, params] of [
    [ada, { ...echo("other"), ...yes }],
    [ada, { ...echo("once"), ...yes, name: "reflect" }],
    [ada, { ...echo("once"), ...yes, requestState: state.replace(/^v1\.\d/, "v1.9") }],
    [ada, { ...echo("once"), ...yes, requestState: state.slice(0, -1) }],
    [ada, { ...echo("once"), ...yes, requestState: "" }],
    [ada, { ...echo("once"), ...yes, requestState: { state } }],
    [as("bo"), { ...echo("once"), ...yes }],
    [as("ada", "/mcp/mimic"), { ...echo("once"), ...yes }],
  ]) {
    assert.equal((await who(params)).error?.code, -32602, JSON.stringify(params));
  }
  const unproven = await ada({ ...echo("once"), inputResponses: yes.inputResponses });
  assert.equal(unproven.result.resultType, "input_required");
  assert.deepEqual(project.ran(), []);

  const tries = await Promise.all(Array.from({ length: 10 }, () => ada({ ...echo("once"), ...yes })));
  assert.deepEqual(tries.filter(({ result }) => result).map(saidIn), ["once"]);
  assert.deepEqual(project.got("tools/call").map(({ params }) => params), [echo("once")]);
});

test("a state is spent by a no, too", async (t) => {
  const { project, ada } = await served(t);
  const asked = await ada(echo("a"));
  assert.equal((await ada({ ...echo("a"), ...answering(asked, choosing("reject")) })).result.isError, true);
  assert.match((await ada({ ...echo("a"), ...answering(asked) })).error.message, /has been used/);
  assert.deepEqual(project.ran(), []);
});

test("a yes that comes after the approval has expired runs nothing", async (t) => {
  const { project, ada } = await served(t, { approvals: { lifetimeSeconds: 1 } });
  const yes = answering(await ada(echo("late")));
  await sleep(1100);
  assert.match((await ada({ ...echo("late"), ...yes })).line, /expired/);
  assert.deepEqual(project.ran(), []);
});

test("a session-era server's question is bridged: asked until answered, by its caller alone, in one execution", async (t) => {
  const { project, as, ada } = await served(t);
  const request = { method: "elicitation/create", params: { message: "Name?", requestedSchema: { type: "object", properties: {} } } };
  const params = { name: "ask", arguments: { request } };
  const first = await ada(params);
  const second = await ada({ ...params, requestState: first.result.requestState, inputResponses: { surplus: {} } });
  assert.deepEqual(second.result.inputRequests, first.result.inputRequests);

  const named = answering(second, { action: "accept", content: { name: "Ada" } });
  assert.equal((await as("bo")({ ...params, ...named })).error.code, -32602);
  assert.match(saidIn(await ada({ ...params, ...named })), /"name":"Ada"/);
  assert.equal((await ada({ ...params, ...named })).error.code, -32602);
  assert.deepEqual([project.ran(), project.decisions().length], [["ask"], 1]);

  const undeclared = await ada({ name: "ask", arguments: { request: { method: "sampling/createMessage" } } });
  assert.match(saidIn(undeclared), /does not support sampling/);
});

test("a question that is left unanswered keeps no later call from asking its own", async (t) => {
  const { ada } = await served(t);
  const asking = (message) => ({ name: "ask", arguments: { request: { method: "elicitation/create", params: { message } } } });
  const rounds = {};
  for (const name of ["first", "second", "third"]) {
    rounds[name] = await ada(asking(name));
    assert.deepEqual(Object.values(rounds[name].result.inputRequests).map(({ params }) => params.message.split(" ").at(-1)), [name]);
  }
  for (const name of ["third", "first"]) {
    const response = await ada({ ...asking(name), ...answering(rounds[name], { action: "accept", content: { name } }) });
    assert.equal(JSON.parse(saidIn(response)).result.content.name, name);
  }
});

test("a session-era server's errors and logs take the stateless forms", async (t) => {
  const client = new RawStdio(mimicProject(t));
  const print = (lines, meta) => {
    const text = lines.map(message).join("\n").replace('"$ID"', "$ID");
    return client.ask(++lastId, call(lastId, "print", { text }, { _meta: { ...statelessMeta({ elicitation: { url: {} } }), ...meta } }));
  };
  assert.equal((await print([{ id: "$ID", error: { code: -32002, message: "absent" } }])).error.code, -32602);

  const elicitations = [{ mode: "url", message: "Sign in", url: "https://example.com/", elicitationId: "e" }];
  const { result } = await print([{ id: "$ID", error: { code: -32042, message: "visit", data: { elicitations } } }]);
  const [{ params }] = Object.values(result.inputRequests);
  assert.deepEqual([params.url, params.elicitationId], ["https://example.com/", undefined]);

  const logs = ["info", "error"].map((level) => ({ method: "notifications/message", params: { level, data: level } }));
  await print([...logs, { id: "$ID", result: {} }]);
  await print([...logs, { id: "$ID", result: {} }], { "io.modelcontextprotocol/logLevel": "warning" });
  assert.deepEqual(client.unread.map((it) => it.params.data), ["error"]);
});

test("a listener hears only what it asked for, under its own id, until it cancels", async (t) => {
  const client = new RawStdio(mimicProject(t));
  const _meta = statelessMeta();
  const listen = (id, notifications) => {
    client.send(message({ id, method: "subscriptions/listen", params: { notifications, _meta } }));
    return client.next("notifications/subscriptions/acknowledged");
  };
  const text = `${message({ method: "notifications/tools/list_changed" })}\n{"jsonrpc":"2.0","id":$ID,"result":{}}`;
  const change = () => client.ask(++lastId, call(lastId, "print", { text }, { _meta }));

  const granted = await listen("tools", { toolsListChanged: true, promptsListChanged: true });
  assert.deepEqual(granted.params.notifications, { toolsListChanged: true });
  await listen("nothing", {});
  await change();
  assert.deepEqual(client.unread.splice(0).map(({ params }) => Object.values(params._meta)), [["tools"]]);
  client.send(message({ method: "notifications/cancelled", params: { requestId: "tools" } }));
  await change();
  client.child.stdin.end();
  await client.child.ended;
  assert.deepEqual(client.unread.map(({ id, result }) => [id, result.resultType]), [["nothing", "complete"]]);
});

test("one stdio process serves a probe of the stateless era and then a session", async (t) => {
  const project = mimicProject(t);
  const client = new RawStdio(project);
  const discover = (_meta) => client.ask(1, message({ id: 1, method: "server/discover", params: { _meta } }));
  assert.equal((await discover({})).error.code, -32602);
  const future = await discover({ ...statelessMeta(), "io.modelcontextprotocol/protocolVersion": "2099-01-01" });
  assert.deepEqual([future.error.code, future.error.data.supported], [-32022, ["2026-07-28"]]);
  assert.deepEqual((await discover(statelessMeta())).result.supportedVersions, ["2026-07-28"]);

  await client.open();
  assert.deepEqual((await client.ask(2, call(2, "echo", { text: "a" }))).result, { content: [{ type: "text", text: "a" }] });
  await eventually(() => project.ran().length === 1);
});

test("ever new sets of capabilities displace the oldest", async (t) => {
  const { ada } = await served(t, { server: { shared: true } });
  for (let set = 0; set < 70; set++) {
    const _meta = statelessMeta({ experimental: { [set]: {} } });
    assert.equal(saidIn(await ada({ name: "large", arguments: { bytes: 1 }, _meta })), "x");
  }
});
