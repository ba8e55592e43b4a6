// Two replicas on one Redis, behind nginx in round-robin.
import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, eras, textOf } from "./support/clients.js";
import { eventually, jsonLines } from "./support/project.js";
import { startBalancer } from "./support/nginx.js";
import { startRedis } from "./support/redis.js";
import { request, teamProject } from "./support/team.js";

async function replicated(t, { changes, redisArgs } = {}) {
  const team = await teamProject(t);
  const { project } = team;
  const redis = await startRedis(project, redisArgs);
  team.configure({ store: { redisUrl: redis.url }, ...changes?.(team) });
  const replicas = await Promise.all(
    ["a", "b"].map(async (name) => {
      const home = `${project.root}/${name}`;
      const replica = await project.serve([], { AUTOGATE_HOME: home });
      replica.decisions = () => jsonLines(`${home}/audit.jsonl`).filter(({ decision }) => decision);
      return replica;
    }),
  );
  const origin = await startBalancer(project, replicas.map((replica) => replica.origin));
  const readiness = (status) =>
    Promise.all(replicas.map((replica) => eventually(async () => (await request(replica.origin, "", "/readyz")).status === status)));
  await readiness(200);
  const as = (person, options) => team.connectAs(person, origin, options);
  const decisions = () => replicas.flatMap((replica) => replica.decisions());
  return { ...team, redis, replicas, origin, as, decisions, readiness };
}

const pendingAt = async ({ origin }) => (await request(origin, "lead", "/api/approvals")).json.approvals;

async function approveAt(replica) {
  const { id } = await eventually(async () => (await pendingAt(replica))[0]);
  assert.equal((await request(replica.origin, "lead", `/api/approvals/${id}`, { choice: "allow_once" })).status, 200);
}

for (const era of eras) {
  test(`a ${era} client gets an allow, a block, a confirmation and an approver's yes`, async (t) => {
    const { remote, replicas, as, decisions } = await replicated(t);
    const client = await as("ada", { era, answer: choose("allow_once") });
    for (const text of ["gentle 1", "gentle 2"]) assert.equal(textOf(await client.call("post", { text })), "ran post");
    assert.match(textOf(await client.call("post", { text: "wicked" })), /^Blocked by auto mode policy/);
    // Each answer goes to the replica that did not ask.
    for (const text of ["v1", "v2"]) assert.equal(textOf(await client.call("deploy", { text })), "ran deploy");
    assert.equal(client.questions.length, 2);

    assert.ok((await client.call("migrate", { text: "up" })).isError);
    await approveAt(replicas.find((replica) => !replica.decisions().some(({ tool }) => tool === "migrate")));
    assert.equal(textOf(await client.call("migrate", { text: "up" })), "ran migrate");
    assert.deepEqual(remote.texts(), ["gentle 1", "gentle 2", "v1", "v2", "up"]);
    assert.equal(decisions().filter(({ approver }) => approver === "lead").length, 1);
    assert.ok(replicas.every((replica) => replica.decisions().length > 0));
  });

  test(`three blocks of a ${era} client, spread over both, reach the limit`, async (t) => {
    const { remote, replicas, as, decisions } = await replicated(t);
    const client = await as("ada", { era, answer: choose("reject") });
    // A session's stream, opened in the background, takes a turn of the balancer.
    await eventually(async () => (await client.call("peek"), replicas.every((replica) => replica.decisions().length > 0)));
    for (const number of [1, 2, 3]) await client.call("post", { text: `wicked ${number}` });

    assert.equal(client.questions.length, 1);
    assert.equal(decisions().filter(({ cause }) => cause === "consecutive_block").length, 1);
    assert.ok(replicas.every((replica) => replica.decisions().some(({ tool }) => tool === "post")));
    assert.ok(remote.calls.every(({ name }) => name === "peek"));
  });
}

test("a call held on one replica runs when the other gets the yes", async (t) => {
  const changes = ({ settings, remote }) => ({ approvals: { ...settings.approvals, webhook: remote.entry.url } });
  const { replicas, connectAs } = await replicated(t, { changes });
  const client = await connectAs("ada", replicas[0].origin);
  const held = client.call("migrate", { text: "up" });
  await approveAt(replicas[1]);
  assert.equal(textOf(await held), "ran migrate");
});

test("the model on one replica is told what was said and done on the other", async (t) => {
  const { model, replicas, connectAs } = await replicated(t);
  const [here, there] = await Promise.all(replicas.map(({ origin }) => connectAs("ada", origin, { era: "stateless" })));
  const conversation = { "autogate/conversation": "one" };
  await here.call("peek", { text: "an earlier call" }, { ...conversation, "autogate/userMessage": "what Ada said" });
  await eventually(async () => {
    await there.call("post", { text: "gentle" }, conversation);
    return model.requests.at(-1).text.includes("an earlier call");
  });
  assert.match(model.requests[0].text, /what Ada said/);
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  test(`sessions outlive the replica that opened them, after ${signal}`, async (t) => {
    const { replicas, origin, connectAs } = await replicated(t);
    const { transport } = await connectAs("ada", replicas[0].origin);
    const session = { "mcp-session-id": transport.sessionId };
    replicas[0].kill(signal);
    await replicas[0].ended;
    for (const id of [1, 2]) {
      const call = { jsonrpc: "2.0", id, method: "tools/call", params: { name: "peek" } };
      assert.match((await request(origin, "ada", "/mcp", call, session)).text, /ran peek/);
    }
  });
}

test("fifty concurrent uses of one approval run one call", async (t) => {
  const { remote, replicas, as } = await replicated(t);
  const client = await as("ada", { era: "stateless" });
  await client.call("migrate", { text: "up" });
  await approveAt(replicas[0]);
  const results = await Promise.all(Array.from({ length: 50 }, () => client.call("migrate", { text: "up" })));
  assert.equal(results.filter(({ isError }) => !isError).length, 1);
  assert.deepEqual(remote.texts(), ["up"]);
});

test("fifty copies of one confirmed request run one call", async (t) => {
  const { remote, as } = await replicated(t);
  const client = await as("ada", { era: "stateless", answer: choose("allow_once") });
  const send = globalThis.fetch;
  t.mock.method(globalThis, "fetch", async (url, options) => {
    const copies = options?.body?.includes("requestState") ? 50 : 1;
    const replies = await Promise.all(Array.from({ length: copies }, () => send(url, options)));
    const texts = await Promise.all(replies.map((reply) => reply.clone().text()));
    return replies[copies === 1 ? 0 : texts.findIndex((text) => text.includes("ran deploy"))];
  });
  assert.equal(textOf(await client.call("deploy", { text: "v1" })), "ran deploy");
  assert.equal(globalThis.fetch.mock.calls.filter((call) => call.arguments[1]?.body?.includes("requestState")).length, 1);
  assert.deepEqual(remote.texts(), ["v1"]);
});

test("a ration is shared, and so is the end of a session", async (t) => {
  const { remote, replicas, as } = await replicated(t, { changes: () => ({ limits: { callsPerMinute: 5 } }) });
  const client = await as("ada");
  await Promise.all(Array.from({ length: 12 }, () => client.call("peek")));
  assert.equal(remote.calls.length, 5);

  const session = { "mcp-session-id": client.transport.sessionId };
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  const statusAt = async ({ origin }, person) => (await request(origin, person, "/mcp", ping, session)).status;
  for (const replica of replicas) assert.deepEqual([await statusAt(replica, "ada"), await statusAt(replica, "bo")], [200, 404]);
  await client.transport.terminateSession();
  for (const replica of replicas) await eventually(async () => (await statusAt(replica, "ada")) === 404);
});

test("while Redis is away, what needs no shared state goes on, and the rest resumes by itself", async (t) => {
  const { redis, remote, as, readiness } = await replicated(t);
  const client = await as("ada", { era: "stateless", answer: choose("allow_once") });
  await redis.stop();
  await readiness(503);
  for (const turn of [1, 2]) {
    assert.equal(textOf(await client.call("peek", { text: `${turn}` })), "ran peek");
    assert.match(textOf(await client.call("drop")), /mcp__rec__drop/);
    for (const tool of ["post", "deploy"]) assert.match(textOf(await client.call(tool, { text: "gentle" })), /store/);
  }
  await redis.start();
  await readiness(200);
  assert.equal(textOf(await client.call("deploy", { text: "v1" })), "ran deploy");
  assert.deepEqual(remote.texts(), ["1", "2", "v1"]);
});

test("a Redis that hangs is as one that is away", async (t) => {
  const { project, redis, as, readiness } = await replicated(t);
  const client = await as("ada", { answer: choose("allow_once") });
  await Promise.all([client.call("peek"), client.call("peek"), client.call("peek")]);
  redis.signal("SIGSTOP");
  project.onEnd(redis.stop);
  await readiness(503);
  assert.equal(textOf(await client.call("peek")), "ran peek");
  assert.match(textOf(await client.call("deploy")), /store/);
  redis.signal("SIGCONT");
  await readiness(200);
  assert.equal(textOf(await client.call("deploy")), "ran deploy");
});

test("a Redis that comes back from an old snapshot does not bring a spent approval back", async (t) => {
  const { redis, remote, replicas, as, readiness } = await replicated(t);
  const client = await as("ada", { era: "stateless" });
  await client.call("migrate", { text: "up" });
  await approveAt(replicas[0]);
  assert.equal(await redis.command("SAVE"), 0);
  await client.call("migrate", { text: "up" });
  await redis.stop();
  await readiness(503);
  await redis.start();
  await readiness(200);
  await client.call("migrate", { text: "up" });
  assert.deepEqual(remote.texts(), ["up"]);
});

/** Clients of both eras that make every kind of call, each with a text of its own, until stopped. */
function startLoad({ as }) {
  const kinds = [["peek", "fast"], ["post", "gentle"], ["deploy", "welcome"], ["post", "wicked"], ["drop", "denied"], ["migrate", "unapproved"]];
  const answer = ({ message }) => choose(message.includes("welcome") ? "allow_once" : "reject")();
  const load = { confirmed: 0, running: true };
  async function work(era, name) {
    let client;
    for (let turn = 0; load.running; turn++) {
      const [tool, word] = kinds[turn % kinds.length];
      try {
        client ??= await as(name, { era, answer });
        const call = { name: tool, arguments: { text: `${word} ${era} ${name} ${turn}` } };
        const options = { timeout: 3000 };
        const result = await (era === "session" ? client.callTool(call, undefined, options) : client.callTool(call, options));
        if (tool === "deploy" && !result.isError) load.confirmed++;
      } catch {
        await client?.close();
        client = undefined;
      }
    }
  }
  const workers = eras.flatMap((era) => ["ada", "bo"].map((name) => work(era, name)));
  load.progress = () => {
    const goal = load.confirmed + 8;
    return eventually(() => load.confirmed >= goal, "confirmed calls");
  };
  load.stop = () => ((load.running = false), Promise.all(workers));
  return load;
}

function assertEachRunWasJudgedOnce({ remote, decisions }) {
  const ran = remote.texts();
  assert.equal(new Set(ran).size, ran.length);
  const allowed = decisions().filter(({ decision }) => decision === "allow");
  const stages = { fast: "fast_path", gentle: "classifier_stage1", welcome: "person" };
  for (const text of ran) {
    const records = allowed.filter((record) => JSON.stringify(record).includes(`"${text}"`));
    assert.deepEqual(records.map(({ stage }) => stage), [stages[text.split(" ")[0]]], `${text}: ${JSON.stringify(records)}`);
  }
}

test("killing a replica under load lets no call run unjudged, twice or unrecorded", async (t) => {
  const team = await replicated(t);
  const load = startLoad(team);
  team.project.onEnd(load.stop);
  await load.progress();
  team.replicas[0].kill("SIGKILL");
  await load.progress();
  await load.stop();
  assertEachRunWasJudgedOnce(team);
});

for (const [how, redisArgs] of [["empty", []], ["with its data", ["--appendonly", "yes"]]]) {
  test(`nor does restarting Redis under load, ${how}`, async (t) => {
    const team = await replicated(t, { redisArgs });
    const load = startLoad(team);
    team.project.onEnd(load.stop);
    await load.progress();
    await team.redis.stop();
    await team.readiness(503);
    await team.redis.start();
    await load.progress();
    await load.stop();
    assertEachRunWasJudgedOnce(team);
  });
}
