// Running `autogate serve`: addresses, TLS, metrics, traces, logs and the drain.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { certificateFor } from "./support/certificates.js";
import { connect, eras, textOf } from "./support/clients.js";
import { eventually, Project } from "./support/project.js";
import { recorder } from "./support/recorder.js";
import { bearer, keyOf, reloaded, request, servedTeam } from "./support/team.js";

const linesOf = (text) => text.split("\n").slice(0, -1).map((line) => JSON.parse(line));

/** Starts a call, and returns once the server has it. `finish` lets the server answer. */
async function heldCall(remote, client) {
  const arrived = new Promise((resolve) => (remote.hold = () => new Promise(resolve)));
  const result = client.call("peek").then(textOf, (error) => error.message);
  return { result, finish: await arrived };
}

test("what stops it from starting is named", async (t) => {
  const { project, origin, configure } = await servedTeam(t);
  const failure = async (listen) => {
    const { status, err } = await project.run(["serve", "--listen", listen]);
    assert.equal(status, 1, err);
    return err;
  };
  for (const listen of ["8740", "127.0.0.1", ":8740", "127.0.0.1:65536", "127.0.0.1:-1", "::1:80", origin]) {
    assert.match(await failure(listen), /write HOST:PORT/);
  }
  assert.match(await failure(new URL(origin).host), /cannot listen on .*in use/);
  configure({ serve: { tls: { certificateFile: "absent.pem", keyFile: "absent.pem" } } });
  assert.match(await failure("127.0.0.1:0"), /absent\.pem/);
});

test("it speaks TLS, to a client that verifies it", async (t) => {
  let issued;
  const { origin } = await servedTeam(t, ({ project }) => {
    issued = certificateFor(project);
    return { serve: { tls: { certificateFile: issued.certificateFile, keyFile: issued.keyFile } } };
  });
  assert.match(origin, /^https:/);
  await assert.rejects(fetch(`${origin}/healthz`), ({ cause }) => /UNABLE_TO_VERIFY/.test(cause.code));
  const team = { url: `${origin}/mcp`, headers: bearer(keyOf("ada")), caFile: issued.caFile, delegate: true };
  const client = await connect(new Project(t, { mcpServers: { team } }));
  assert.equal(textOf(await client.call("peek")), "ran peek");
});

test("metrics count decisions by stage and outcome, from every thread", async (t) => {
  const { origin, as } = await servedTeam(t, { serve: { threads: 4 } });
  const clients = await Promise.all(Array.from({ length: 8 }, (_, index) => as("ada", { era: eras[index % 2] })));
  await Promise.all(clients.flatMap((client) => [client.call("peek"), client.call("peek"), client.call("drop")]));
  await clients[0].call("post", { text: "wicked" });
  await request(origin, "stranger", "/metrics");

  const lines = (await request(origin, "ada", "/metrics")).text.split("\n");
  for (const line of [
    'autogate_decisions_total{decision="allow",stage="fast_path"} 16',
    'autogate_decisions_total{decision="refuse",stage="deny_rule"} 8',
    'autogate_decisions_total{decision="refuse",stage="classifier_stage2"} 1',
    'autogate_decision_seconds_count{stage="fast_path"} 16',
    'autogate_decision_seconds_bucket{stage="fast_path",le="+Inf"} 16',
    'autogate_decision_seconds_bucket{stage="guard",le="0.0001"} 0',
    'autogate_decision_seconds_bucket{stage="guard",le="60"} 0',
    'autogate_server_up{server="rec"} 1',
    "autogate_refused_credentials_total 1",
    "autogate_store_up 1",
  ]) {
    assert.ok(lines.includes(line), line);
  }
});

for (const era of eras) {
  test(`a ${era} client's trace context goes upstream and into the audit log`, async (t) => {
    const { project, remote, as } = await servedTeam(t);
    const [inHeader, inMeta] = ["a", "b"].map((digit) => `00-${digit.repeat(32)}-00f067aa0ba902b7-01`);
    const headers = { ...bearer(keyOf("ada")), traceparent: inHeader, tracestate: "vendor=1" };
    await (await as("ada", { era, headers })).call("peek");
    const plain = await as("ada", { era });
    await plain.call("peek", {}, { traceparent: inMeta });
    await plain.call("peek", {}, { traceparent: "nonsense" });

    assert.deepEqual([remote.calls[0].headers.traceparent, remote.calls[0].headers.tracestate], [inHeader, "vendor=1"]);
    assert.equal(remote.calls[1]._meta.traceparent, inMeta);
    assert.deepEqual(project.decisions().map(({ traceparent }) => traceparent), [inHeader, inMeta, undefined]);
  });
}

test("logs can be JSON and the audit can go to stdout, and neither holds a secret", async (t) => {
  const secret = `ghp_${"a1B2".repeat(9)}`;
  const { project, origin, gateway, model, as } = await servedTeam(t, ({ project, remote }) => ({
    mcpServers: {
      rec: remote.entry,
      local: recorder(project).entry,
      broken: { command: "sh", args: ["-c", "exit 1", secret] },
      lost: { url: `${remote.entry.url}?token=${secret}`, headers: { "X-Key": secret }, transport: "sse" },
    },
    serve: { logFormat: "json" },
    audit: { stdout: true, path: "" },
  }));
  const client = await as("ada");
  await client.listTools();
  const results = [];
  for (const tool of ["post", "drop", "migrate"]) results.push(await client.call(`rec__${tool}`, { text: `use ${secret}` }));
  const paths = ["/metrics", "/policy", "/api/approvals", "/api/servers", "/api/decisions", "/readyz"];
  const pages = await Promise.all(paths.map((path) => request(origin, "lead", path)));
  pages.push(await request(origin, "stranger", "/mcp", {}));
  gateway.kill();
  assert.equal(await gateway.ended, 0);

  assert.equal(linesOf(gateway.out).filter(({ decision }) => decision).length, 3);
  assert.ok(!fs.existsSync(`${project.home}/.autogate/audit.jsonl`));
  assert.ok(linesOf(gateway.err).every(({ time, level, message }) => time && level && message));
  assert.match(gateway.err, /broken/);
  const shown = JSON.stringify([gateway.out, gateway.err, results, pages, model.requests]);
  assert.ok(!shown.includes(secret) && !shown.includes("key-of-"));
});

test("a webhook links to the gateway itself, or to its publicUrl", async (t) => {
  const links = [];
  const receiver = http.createServer(async (incoming, response) => {
    links.push((await json(incoming)).approval.url);
    response.end("ok");
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const approvals = { webhook: `http://127.0.0.1:${receiver.address().port}`, waitSeconds: 0 };
  const { origin, gateway, configure, as } = await servedTeam(t, { approvals });
  const client = await as("ada");
  await client.call("deploy", { text: "v1" });
  await reloaded(gateway, () => configure({ approvals, serve: { publicUrl: "https://gate.example.com/" } }));
  await client.call("deploy", { text: "v2" });
  await eventually(() => links.length === 2);
  assert.deepEqual(links.map((link) => link.split("/#/approvals/")[0]), [origin, "https://gate.example.com"]);
});

test("SIGTERM lets calls under way finish, takes no new ones, and ends the servers", async (t) => {
  let local;
  const { project, origin, gateway, remote, as } = await servedTeam(t, ({ project, remote }) => {
    local = recorder(project);
    return { mcpServers: { rec: remote.entry, local: local.entry } };
  });
  await (await as("bo")).call("local__peek");
  const calls = [];
  for (const era of eras) calls.push(await heldCall(remote, await as("ada", { era, url: `${origin}/mcp/rec` })));

  gateway.kill("SIGTERM");
  await eventually(() => gateway.err.includes("draining"));
  await eventually(() => fetch(`${origin}/readyz`).then(({ ok }) => !ok, () => true));
  for (const { finish, result } of calls) {
    finish();
    assert.equal(await result, "ran peek");
  }
  assert.equal(await gateway.ended, 0);
  assert.equal(project.audit().filter(({ outcome }) => outcome === "succeeded").length, 3);
  assert.throws(() => process.kill(local.calls()[0].pid, 0), { code: "ESRCH" });
});

test("a call that outlasts the drain gets an error", async (t) => {
  const { gateway, remote, as } = await servedTeam(t, { serve: { drainSeconds: 0 } });
  const { result } = await heldCall(remote, await as("ada"));
  gateway.kill("SIGTERM");
  assert.equal(await gateway.ended, 0);
  assert.doesNotMatch(await result, /ran peek|timed out/);
});

test("a second signal ends the drain", async (t) => {
  const { gateway, remote, as } = await servedTeam(t, { serve: { drainSeconds: 3600 } });
  await heldCall(remote, await as("ada"));
  gateway.kill("SIGTERM");
  await eventually(() => gateway.err.includes("draining"));
  gateway.kill("SIGINT");
  assert.equal(await gateway.ended, 1);
});
