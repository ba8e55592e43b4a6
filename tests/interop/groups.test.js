// Policy by group, rate limits, and settings that change while a gateway runs.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

import { eras, textOf } from "./support/clients.js";
import { gated } from "./support/gated.js";
import { eventually } from "./support/project.js";
import { apiKeys, reloaded, request, servedTeam } from "./support/team.js";

const stages = (project) => project.decisions().map(({ stage }) => stage);
const toolsOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);

test("a group's rules, hints and mode bind its members, and the strictest wins", async (t) => {
  const hints = { softDeny: ["interns may not post on Fridays"] };
  const { project, model, as } = await servedTeam(t, {
    auth: { apiKeys: apiKeys({ ada: ["staff"], bo: ["staff", "bots"], cy: ["interns"], di: ["free", "audit"] }) },
    groups: {
      staff: { permissions: { allow: ["mcp__rec__post"] } },
      bots: { permissions: { deny: ["mcp__rec__post"] } },
      interns: { permissions: { autoMode: { hints } } },
      free: { tools: { approvalMode: "yolo" } },
      audit: { tools: { approvalMode: "plan" } },
    },
  });
  const listed = [];
  for (const person of ["ada", "bo", "cy", "di"]) {
    const client = await as(person);
    await client.call("post", { text: "gentle" });
    listed.push((await toolsOf(client)).includes("post"));
  }
  assert.deepEqual(stages(project), ["allow_rule", "deny_rule", "classifier_stage1", "mode"]);
  assert.deepEqual(project.decisions().map(({ decision }) => decision), ["allow", "refuse", "allow", "refuse"]);
  assert.deepEqual(listed, [true, false, true, true]);
  assert.match(model.requests[0].text, /interns may not post on Fridays/);
});

test("a server that a group cannot see is absent from every path", async (t) => {
  const { origin, remote, as } = await servedTeam(t, ({ remote }) => ({
    mcpServers: { rec: remote.entry, vault: remote.entry },
    auth: { apiKeys: apiKeys({ ada: [], bo: ["narrow", "wide"] }) },
    groups: { narrow: { servers: ["rec"] }, wide: { servers: ["rec", "vault"] } },
  }));
  const [ada, bo] = [await as("ada"), await as("bo")];
  assert.ok((await toolsOf(ada)).includes("vault__peek"));
  assert.deepEqual((await toolsOf(bo)).filter((name) => name.endsWith("peek")), ["rec__peek"]);
  await assert.rejects(bo.call("vault__peek"), { code: -32602 });
  assert.deepEqual(await request(origin, "bo", "/mcp/vault", {}), await request(origin, "bo", "/mcp/absent", {}));
  assert.equal(remote.calls.length, 0);
});

test("each principal has a ration of calls and one of reviews, across sessions", async (t) => {
  const { project, model, as } = await servedTeam(t, {
    auth: { apiKeys: apiKeys({ ada: [], bo: ["bots"] }) },
    limits: { callsPerMinute: 100, reviewsPerMinute: 1 },
    groups: { bots: { limits: { callsPerMinute: 5 } } },
  });
  const bots = [await as("bo"), await as("bo", { era: "stateless" })];
  const results = await Promise.all(Array.from({ length: 12 }, (_, index) => bots[index % 2].call("peek")));
  const refused = results.filter(({ isError }) => isError);
  assert.equal(refused.length, 7);
  assert.match(textOf(refused[0]), /callsPerMinute/);

  const ada = await as("ada");
  for (const tool of ["post", "post", "peek"]) await ada.call(tool, { text: "gentle" });
  assert.deepEqual(stages(project).slice(-3), ["classifier_stage1", "rate_limit", "fast_path"]);
  assert.equal(model.requests.length, 1);
});

test("changed settings reach an open session, and bad ones leave the last good ones", async (t) => {
  const { project, origin, gateway, configure, as } = await servedTeam(t);
  let told = false;
  const prepare = (client) => client.setNotificationHandler(ToolListChangedNotificationSchema, () => (told = true));
  const client = await as("ada", { prepare });
  assert.ok((await toolsOf(client)).includes("peek"));

  await reloaded(gateway, () => configure({ permissions: { deny: ["mcp__rec__peek"] } }));
  await eventually(() => told);
  assert.ok(!(await toolsOf(client)).includes("peek"));

  const bad = [
    [() => project.configure('{"permissions": {"deny": ['), /settings\.json:1:27: the file ends/],
    [() => configure({ permissions: { denny: [] } }), /did you mean "deny"/],
    [() => configure({ permissions: { deny: ["Bash(ls"] } }), /permissions\.deny\[0\]/],
    [() => project.configure(""), /is empty/],
    [() => fs.rmSync(`${project.home}/.autogate/settings.json`), /is gone/],
  ];
  for (const [change, complaint] of bad) {
    assert.match(await reloaded(gateway, change), complaint);
    await client.call("peek");
    assert.equal(stages(project).at(-1), "deny_rule");
  }
  assert.match((await request(origin, "ada", "/metrics")).text, /^autogate_settings_stale 1$/m);

  await reloaded(gateway, () => configure({}));
  assert.equal(textOf(await client.call("peek")), "ran peek");
});

test("a key's new groups reach its open session, and a call under way is undisturbed", async (t) => {
  const groups = { bots: { permissions: { deny: ["mcp__rec__peek"] } } };
  const { gateway, remote, configure, as } = await servedTeam(t, { groups });
  const client = await as("ada");
  const release = new Promise((resolve) => (remote.hold = () => new Promise(resolve)));
  const underWay = client.call("peek");
  const finish = await release;
  await reloaded(gateway, () => configure({ groups, auth: { apiKeys: apiKeys({ ada: ["bots"] }) } }));
  finish();
  assert.equal(textOf(await underWay), "ran peek");
  assert.ok((await client.call("peek")).isError);
});

test("reloading again and again, on many threads, fails no call and lets no denied one by", async (t) => {
  const { gateway, remote, as } = await servedTeam(t, {
    serve: { threads: 4 },
    auth: { apiKeys: apiKeys({ ada: ["bots"], bo: ["bots"] }) },
    groups: { bots: { permissions: { deny: ["mcp__rec__post"] } } },
  });
  let reloads = 0;
  async function work(person, era) {
    const client = await as(person, { era });
    while (reloads < 20) {
      assert.equal(textOf(await client.call("peek")), "ran peek");
      assert.ok((await client.call("post", { text: "gentle" })).isError);
    }
  }
  async function reload() {
    await eventually(() => remote.calls.length > 0);
    for (; reloads < 20; reloads++) await reloaded(gateway, () => gateway.kill("SIGHUP"));
  }
  await Promise.all([reload(), ...eras.flatMap((era) => [work("ada", era), work("bo", era)])]);
  assert.ok(remote.calls.every(({ name }) => name === "peek"));
  gateway.kill();
  assert.equal(await gateway.ended, 0);
});

test("SIGHUP reloads, and a key that needs a restart is named", async (t) => {
  const { gateway, configure } = await servedTeam(t);
  assert.equal(await reloaded(gateway, () => gateway.kill("SIGHUP")), "settings reloaded");
  await reloaded(gateway, () => configure({ serve: { threads: 1 } }));
  await eventually(() => gateway.err.includes("changes to serve take effect at the next start"));
});

test("a gateway on stdio follows its settings too", async (t) => {
  const { project, client, rec, last } = await gated(t);
  await client.call("peek");
  await reloaded(client, () => project.configure({ mcpServers: { rec: rec.entry }, permissions: { deny: ["mcp__rec"] } }));
  await client.call("peek");
  assert.equal(last().stage, "deny_rule");
});
