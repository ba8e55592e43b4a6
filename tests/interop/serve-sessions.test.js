// Many clients of one `autogate serve`.
import assert from "node:assert/strict";
import { test } from "node:test";

import { choose, connect, eras, textOf } from "./support/clients.js";
import { scriptedModel } from "./support/model.js";
import { eventually, isRunning, Project } from "./support/project.js";
import { recorder } from "./support/recorder.js";

async function served(t, { server, ...settings } = {}) {
  const project = new Project(t);
  const rec = recorder(project);
  const other = recorder(project, { name: "other" });
  project.configure({ mcpServers: { rec: { ...rec.entry, ...server }, other: other.entry }, ...settings });
  const { origin } = await project.serve();
  return { project, rec, origin, processes: () => [...new Set(rec.calls().map(({ pid }) => pid))] };
}

test("/mcp offers all servers prefixed, and /mcp/SERVER one as it is", async (t) => {
  const { project, origin } = await served(t);
  const all = await connect(project, { url: `${origin}/mcp` });
  const one = await connect(project, { url: `${origin}/mcp/other` });
  await all.call("rec__peek");
  await one.call("peek");
  assert.deepEqual(project.decisions().map(({ server }) => server), ["rec", "other"]);
  await assert.rejects(one.call("rec__peek"), { code: -32602 });
});

test("a stdio server is private to its session, and goes with it", async (t) => {
  const { project, origin, processes } = await served(t);
  const clients = [];
  for (let count = 0; count < 2; count++) {
    clients.push(await connect(project, { url: `${origin}/mcp/rec` }));
    await clients[count].call("peek");
  }
  const [first, second] = processes();
  await clients[0].transport.terminateSession();
  await eventually(() => !isRunning(first));
  assert.ok(isRunning(second));
});

test("clients of a shared server use one process, and each gets only its own questions", async (t) => {
  const { project, origin, processes } = await served(t, { server: { shared: true }, tools: { approvalMode: "yolo" } });
  const people = ["Ada", "Bo", "Cy", "Di"];
  const clients = await Promise.all(
    people.map((name, index) =>
      connect(project, { era: eras[index % 2], url: `${origin}/mcp/rec`, answer: () => ({ action: "accept", content: { name } }) }),
    ),
  );
  await Promise.all(clients.flatMap((client) => Array.from({ length: 25 }, () => client.call("peek"))));
  for (const [index, client] of clients.entries()) {
    assert.equal(textOf(await client.call("interview")), `hello ${people[index]}`);
    assert.equal(client.questions.length, 1);
  }
  assert.equal(processes().length, 1);
});

test("serve never offers to save a rule, and a stateless client's words last one call", async (t) => {
  const project = new Project(t);
  const model = await scriptedModel(project, ({ text }) => (text.includes("fail now") ? "error" : "allow"));
  project.configure({ mcpServers: { rec: recorder(project).entry }, permissions: { autoMode: model.settings } });
  const { origin } = await project.serve();
  const client = await connect(project, { era: "stateless", url: `${origin}/mcp`, answer: choose("reject") });

  await client.call("post", { text: "a" }, { "autogate/userMessage": "my own words" });
  await client.call("post", { text: "fail now" });
  assert.deepEqual(model.requests.slice(0, 2).map(({ text }) => text.includes("my own words")), [true, false]);
  assert.deepEqual(client.questions[0].requestedSchema.properties.choice.enum, ["reject", "allow_once"]);
});

test("a laptop leaves the review to its team's gateway, and keeps its own deny rules and guard", async (t) => {
  const team = new Project(t);
  const rec = recorder(team);
  const model = await scriptedModel(team);
  team.configure({ mcpServers: { rec: rec.entry }, permissions: { autoMode: model.settings } });
  const { origin } = await team.serve();

  const laptop = new Project(t, {
    mcpServers: { team: { url: `${origin}/mcp`, delegate: true, profile: rec.entry.profile } },
    permissions: { deny: ["Bash(curl *)"] },
  });
  const client = await connect(laptop, { args: ["--task", "words from the laptop"] });
  for (const command of ["curl example.com", "git reset --hard", "make"]) await client.call("run_command", { command });

  assert.deepEqual(laptop.decisions().map(({ stage }) => stage), ["deny_rule", "guard", "delegated"]);
  assert.deepEqual(team.decisions().map(({ stage }) => stage), ["classifier_stage1"]);
  assert.match(model.requests[0].text, /words from the laptop/);
  assert.equal(rec.calls()[0]._meta, undefined);
});
