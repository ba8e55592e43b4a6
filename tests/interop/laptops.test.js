// Laptops that follow a team's policy, and pass calls on to its gateway.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";

import { choose, connect, eras, textOf } from "./support/clients.js";
import { eventually, Project } from "./support/project.js";
import { recorder } from "./support/recorder.js";
import { bearer, keyOf, reloaded, servedTeam } from "./support/team.js";

function managedLaptop(t, managed, own) {
  const laptop = new Project(t);
  const rec = recorder(laptop);
  laptop.env.AUTOGATE_MANAGED_SETTINGS = laptop.write(`${laptop.root}/managed.json`, managed);
  laptop.configure({ mcpServers: { rec: rec.entry }, ...own });
  const stageOf = async (client, ...call) => {
    await client.call(...call);
    return laptop.decisions().at(-1).stage;
  };
  return { laptop, rec, stageOf };
}

/** Answers with its `status` and `body`, and lists the `tags` that it was asked with. */
async function policyHost(t) {
  const host = { status: 200, body: '{"permissions": {"deny": ["mcp__rec__post"]}}', tags: [] };
  const server = http.createServer((request, response) => {
    host.tags.push(request.headers["if-none-match"]);
    response.writeHead(host.status, { etag: '"one"' }).end(host.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  host.settings = { policyUrl: `http://127.0.0.1:${server.address().port}/policy` };
  return host;
}

test("a laptop gets its groups' policy from serve, and follows changes", async (t) => {
  const { origin, gateway, configure } = await servedTeam(t, {
    forbid: { modes: ["yolo"], allowRules: true },
    groups: { leads: { permissions: { deny: ["Bash(curl *)"] } } },
  });
  const source = { policyUrl: `${origin}/policy`, policyHeaders: bearer(keyOf("lead")), policyRefreshSeconds: 1 };
  const { laptop, stageOf } = managedLaptop(t, source, { permissions: { allow: ["mcp__rec__post"] } });
  const client = await connect(laptop, { args: ["--mode", "yolo"] });
  assert.equal(await stageOf(client, "run_command", { command: "curl example.com" }), "deny_rule");
  assert.equal(await stageOf(client, "post", { text: "hello" }), "nobody_to_ask");
  assert.equal(await stageOf(client, "peek"), "fast_path");

  await reloaded(gateway, () => configure({ permissions: { deny: ["mcp__rec__peek"] } }));
  await eventually(async () => (await stageOf(client, "peek")) === "deny_rule");
});

test("the published policy has an ETag and no secret", async (t) => {
  const { origin } = await servedTeam(t, ({ remote }) => ({
    mcpServers: { rec: { ...remote.entry, headers: { "X-Key": "upstream-secret" } } },
  }));
  const headers = bearer(keyOf("ada"));
  const first = await fetch(`${origin}/policy`, { headers });
  assert.doesNotMatch(await first.text(), /upstream-secret|key-of|127\.0\.0\.1/);
  const again = await fetch(`${origin}/policy`, { headers: { ...headers, "if-none-match": first.headers.get("etag") } });
  assert.equal(again.status, 304);
});

test("with no good copy nothing runs, until there is one", async (t) => {
  const host = await policyHost(t);
  host.status = 503;
  const { laptop, rec, stageOf } = managedLaptop(t, host.settings);
  const client = await connect(laptop, { args: ["--mode", "yolo"] });
  assert.match(textOf(await client.call("peek")), /no good copy/);
  assert.equal((await laptop.run(["check"])).status, 1);
  assert.equal(rec.calls().length, 0);

  host.status = 200;
  await eventually(async () => !(await client.call("peek")).isError);
  assert.equal(await stageOf(client, "post", { text: "hello" }), "deny_rule");
});

test("the last good copy outlasts every kind of bad answer", async (t) => {
  const host = await policyHost(t);
  const { laptop } = managedLaptop(t, host.settings);
  const check = () => laptop.run(["check"]);
  assert.match((await check()).out, /1 deny/);
  const bad = [
    [304, ""],
    [500, "{}"],
    [200, ""],
    [200, "<html>Sign in to the hotel's network</html>"],
    [200, '{"error": "try later"}'],
    [200, '{"permissions": {"deny": ["Bash(ls"]}}'],
    [200, '{"groups": {"a": {"servers": ["absent"]}}}'],
  ];
  for ([host.status, host.body] of bad) {
    const { out, err } = await check();
    assert.match(out, /1 deny/, host.body);
    assert.equal(err.includes("cannot fetch the managed policy"), host.status !== 304, err);
  }
  assert.deepEqual(host.tags.slice(0, 2), [undefined, '"one"']);

  fs.writeFileSync(`${laptop.home}/.autogate/policy.json`, "damaged");
  assert.match((await check()).err, /nothing runs/);
});

for (const era of eras) {
  test(`a delegate's verdicts and questions reach a laptop's ${era} client, once`, async (t) => {
    const { origin, remote, model, project } = await servedTeam(t);
    const entry = { url: `${origin}/mcp`, headers: bearer(keyOf("ada")), delegate: true };
    const laptop = new Project(t, { mcpServers: { team: entry } });
    const client = await connect(laptop, { era, answer: choose("allow_once") });

    await client.call("post", { text: "gentle" }, { "autogate/userMessage": "please say hello" });
    assert.match(model.requests[0].text, /please say hello/);
    assert.match(textOf(await client.call("post", { text: "wicked" })), /^Blocked by auto mode policy/);
    assert.equal(textOf(await client.call("deploy", { text: "v2" })), "ran deploy");
    assert.equal(client.questions.length, 1);
    assert.deepEqual(remote.texts(), ["gentle", "v2"]);
    assert.deepEqual([...new Set(project.decisions().map(({ principal }) => principal))], ["ada"]);
  });
}

test("where delegate is forbidden, the laptop judges for itself", async (t) => {
  const { laptop, rec, stageOf } = managedLaptop(t, { forbid: { delegate: true } });
  laptop.configure({ mcpServers: { rec: { ...rec.entry, delegate: true } } });
  const client = await connect(laptop);
  assert.equal(await stageOf(client, "post", { text: "hello" }), "nobody_to_ask");
  assert.match(client.err, /delegate: ignored; .*managed\.json forbids it/);
});
