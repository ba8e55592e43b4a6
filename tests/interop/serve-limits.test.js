// What one principal may hold of `autogate serve`.
import assert from "node:assert/strict";
import { test } from "node:test";

import { call, mimicProject, opening, RawHttp, saidIn } from "./support/raw.js";
import { apiKeys, bearer, keyOf } from "./support/team.js";

async function served(t, serve, server) {
  const project = mimicProject(t, { auth: { apiKeys: apiKeys({ ada: [], bo: [] }) }, serve, server });
  const { origin } = await project.serve();
  return { project, as: (person, path = "/mcp") => new RawHttp(origin + path, { headers: bearer(keyOf(person)) }) };
}

test("a session beyond the limit is refused, until another has ended", async (t) => {
  const { as } = await served(t, { sessionsPerPrincipal: 2, threads: 4 }, { shared: true });
  const [first] = await Promise.all([as("ada").open(), as("ada").open()]);
  const third = as("ada");
  assert.equal((await third.send(opening())).statusCode, 429);
  assert.match((await third.reply("open")).error.message, /sessionsPerPrincipal allows 2/);
  assert.equal((await as("ada", "/sse").request({})).statusCode, 429);
  assert.ok((await as("bo").open()).opened.result);

  assert.equal(saidIn(await first.ask(1, call(1, "echo", { text: "on" }))), "on");
  await first.request({ method: "DELETE" });
  assert.ok((await third.open()).opened.result);
});

test("a process beyond the limit is not started, until another has gone", async (t) => {
  const { project, as } = await served(t, { processesPerPrincipal: 1 });
  const first = await as("ada").open();
  const stateless = as("ada");
  const echo = () => {
    stateless.sendStateless(1, "tools/call", { name: "echo", arguments: { text: "ran" } });
    return stateless.reply(1);
  };
  for (const { error } of [await as("ada").ask("open", opening()), await echo()]) {
    assert.match(error.message, /"mimic" was not started: serve.processesPerPrincipal allows 1/);
  }
  assert.equal(project.got("initialize").length, 1);
  assert.ok((await as("bo").open()).opened.result);

  await first.request({ method: "DELETE" });
  assert.equal(saidIn(await echo()), "ran");
});
