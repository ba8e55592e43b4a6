// Who may use `autogate serve`: API keys and OIDC tokens.
import assert from "node:assert/strict";
import crypto from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";

import { auth } from "@modelcontextprotocol/sdk/client/auth.js";

import { connect, eras, textOf } from "./support/clients.js";
import { scriptedIssuer, signingKey } from "./support/issuer.js";
import { eventually, Project } from "./support/project.js";
import { recorder } from "./support/recorder.js";
import { apiKeys, bearer, keyOf, reloaded, request, servedTeam } from "./support/team.js";

async function withIssuer(t, { oidc, prepare, ...changes } = {}) {
  let issuer;
  const team = await servedTeam(t, async ({ project, settings }) => {
    issuer = await scriptedIssuer(project);
    prepare?.(issuer);
    return { auth: { ...settings.auth, oidc: { ...issuer.settings, ...oidc } }, ...changes };
  });
  const holder = (token, options) => team.as("", { headers: bearer(token), ...options });
  return { ...team, issuer, holder };
}

function post(origin, headers, message) {
  return fetch(`${origin}/mcp`, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
  });
}

const clientInfo = { name: "test", version: "1" };
const greeting = { method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } };
const greet = (origin, token) => post(origin, token && bearer(token), greeting);
const statusFor = async (origin, token) => (await greet(origin, token)).status;

test("a key names its principal, whether the settings hold it or its digest", async (t) => {
  const hashed = { name: "ci", sha256: crypto.hash("sha256", keyOf("ci")).toUpperCase() };
  const { project, origin, as } = await servedTeam(t, { auth: { apiKeys: [...apiKeys({ ada: [] }), hashed] } });
  await (await as("ada")).call("peek");
  await (await as("ci", { era: "stateless" })).call("peek");
  assert.deepEqual(project.decisions().map(({ principal }) => principal), ["ada", "ci"]);
  for (const wrong of ["", keyOf("bo"), hashed.sha256, `${keyOf("ada")}x`]) {
    const response = await greet(origin, wrong);
    assert.equal(response.status, 401);
    assert.match(response.headers.get("www-authenticate"), /^Bearer /);
  }
  for (const path of ["/metrics", "/policy", "/api/approvals", "/sse", "/mcp/rec", "/mcp/absent"]) {
    assert.equal((await request(origin, "", path)).status, 401, path);
  }
});

test("tokens of each algorithm are admitted in both eras, and never go upstream", async (t) => {
  const keys = ["RS256", "PS256", "ES256"].map(signingKey);
  const { project, remote, issuer, holder } = await withIssuer(t, { prepare: (made) => (made.keys = keys) });
  for (const [index, key] of keys.entries()) {
    const token = issuer.token({ sub: key.alg, aud: ["other", "autogate"] }, { key });
    await (await holder(token, { era: eras[index % 2] })).call("peek");
  }
  assert.deepEqual(project.decisions().map(({ principal }) => principal), ["RS256", "PS256", "ES256"]);
  assert.deepEqual(remote.calls.map(({ headers }) => headers.authorization), [undefined, undefined, undefined]);
  assert.equal(issuer.requests.filter((path) => path === "/keys").length, 1);
});

test("keys that name neither id nor algorithm are each tried", async (t) => {
  const keys = ["ES256", "RS256", "PS256", "ES256"].map((alg) => ({ ...signingKey(alg), kid: undefined, bare: true }));
  const { origin, issuer } = await withIssuer(t, { prepare: (made) => (made.keys = keys) });
  for (const key of keys) {
    const token = issuer.token({ sub: "cy" }, { key });
    assert.equal(await statusFor(origin, token), 200);
    assert.equal(await statusFor(origin, token.replace(/[^.]+$/, "AAAA")), 401);
  }
  assert.equal(await statusFor(origin, issuer.token({ sub: "cy" }, { key: { ...signingKey(), kid: undefined } })), 401);
});

test("a bad token gets 401 with a challenge that says why, and is quoted nowhere", async (t) => {
  const rsa = signingKey("RS256");
  const { origin, gateway, issuer } = await withIssuer(t, {
    oidc: { algorithms: ["RS256", "ES256"] },
    prepare: (made) => made.keys.unshift(rsa),
  });
  const now = Math.floor(Date.now() / 1000);
  const [head, , seal] = issuer.token().split(".");
  const raised = issuer.token({ groups: ["leads"] }).split(".")[1];
  const cases = [
    [/expired/, issuer.token({ exp: now - 1 })],
    [/no expiry/, issuer.token({ exp: undefined })],
    [/no expiry/, issuer.token({ exp: "never" })],
    [/not valid yet/, issuer.token({ nbf: now + 3600 })],
    [/another audience/, issuer.token({ aud: "other" })],
    [/another audience/, issuer.token({ aud: undefined })],
    [/another issuer/, issuer.token({ iss: `${issuer.url}/other` })],
    [/names nobody/, issuer.token({ sub: "" })],
    [/API key's name/, issuer.token({ sub: "lead" })],
    [/refers to its groups/, issuer.token({ _claim_names: { groups: "src1" } })],
    [/signature/, `${head}.${raised}.${seal}`],
    [/signature/, issuer.token({}, { key: signingKey() })],
    [/signature/, issuer.token({}, { key: { ...signingKey(), kid: issuer.keys[1].kid } })],
    [/signature/, issuer.token({}, { kid: rsa.kid })],
    [/signature|no known/, issuer.token().slice(0, -20)],
    [/algorithm|no known/, issuer.token({}, { alg: "none" })],
    [/algorithm/, issuer.token({}, { key: rsa, alg: "HS256" })],
    [/algorithm/, issuer.token({}, { key: rsa, alg: "PS256" })],
    [/no known/, "not.a.token"],
    [/algorithm|no known/, issuer.token().replace(/^[^.]+/, btoa('{"alg":1}'))],
    [/no known/, `${issuer.token()}.more`],
  ];
  const metadata = `resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
  for (const [why, token] of cases) {
    const response = await greet(origin, token);
    const challenge = response.headers.get("www-authenticate");
    assert.equal(response.status, 401, token);
    assert.match(challenge, why);
    assert.ok(challenge.includes(metadata) && challenge.includes('error="invalid_token"'), challenge);
    assert.ok(!(challenge + (await response.text()) + gateway.err).includes(token));
  }
  const bare = (await greet(origin)).headers.get("www-authenticate");
  assert.ok(bare.includes(metadata) && !bare.includes("error="), bare);
});

test("a token that was good stops at its expiry, and one without the scope gets 403", async (t) => {
  const { origin, issuer } = await withIssuer(t, { oidc: { scopes: ["mcp"] } });
  const lacking = await greet(origin, issuer.token({ sub: "cy", scope: "profile" }));
  assert.equal(lacking.status, 403);
  assert.match(lacking.headers.get("www-authenticate"), /scope="mcp".*insufficient_scope/);

  const brief = await eventually(async () => {
    const token = issuer.token({ sub: "cy", scope: "profile mcp", exp: Math.ceil(Date.now() / 1000) + 1 });
    return (await statusFor(origin, token)) === 200 && token;
  });
  await eventually(async () => (await statusFor(origin, brief)) === 401);
});

test("rotated keys are fetched at once, retired ones stop, and strangers cannot flood the issuer", async (t) => {
  const { origin, issuer } = await withIssuer(t);
  const old = issuer.token({ sub: "cy" });
  assert.equal(await statusFor(origin, old), 200);
  issuer.keys = [signingKey()];
  assert.equal(await statusFor(origin, issuer.token({ sub: "cy" })), 200);
  assert.equal(await statusFor(origin, old), 401);

  for (let count = 0; count < 40; count++) await greet(origin, issuer.token({}, { kid: `key-${count}` }));
  assert.ok(issuer.requests.filter((path) => path === "/keys").length < 20);
  issuer.down = true;
  assert.equal(await statusFor(origin, issuer.token({ sub: "di" })), 200);
});

test("the gateway is not ready until it has the issuer's keys, though API keys work", async (t) => {
  const { origin, issuer } = await withIssuer(t, { prepare: (made) => (made.down = true) });
  assert.equal((await request(origin, "", "/healthz")).status, 200);
  assert.equal((await request(origin, "", "/readyz")).status, 503);
  assert.equal(await statusFor(origin, issuer.token({ sub: "cy" })), 503);
  assert.equal(await statusFor(origin, keyOf("ada")), 200);
  issuer.down = false;
  await eventually(async () => (await request(origin, "", "/readyz")).status === 200);
  assert.equal(await statusFor(origin, issuer.token({ sub: "cy" })), 200);
});

test("the SDK client finds the issuer and signs in by itself", async (t) => {
  const { project, origin, gateway, issuer, configure, changes, holder } = await withIssuer(t);
  const serverUrl = `${origin}/mcp`;
  changes.auth.oidc.audience = serverUrl;
  await reloaded(gateway, () => configure(changes));
  issuer.person = { sub: "cy" };

  const kept = {};
  const redirectUrl = `${issuer.url}/callback`;
  const provider = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: async (url) => (kept.visit = await fetch(url, { redirect: "manual" })),
  };
  await auth(provider, { serverUrl });
  const authorizationCode = new URL(kept.visit.headers.get("location")).searchParams.get("code");
  await auth(provider, { serverUrl, authorizationCode });
  await (await holder(kept.tokens.access_token)).call("peek");
  assert.equal(project.decisions()[0].principal, "cy");
});

test("a token's groups choose the policy and the approvers, even in an open session", async (t) => {
  const { origin, issuer, holder } = await withIssuer(t, {
    oidc: { groupsClaim: "realm.roles" },
    groups: { guests: { permissions: { deny: ["mcp__rec__peek"] } } },
  });
  const member = (...roles) => issuer.token({ sub: "cy", realm: { roles } });
  const client = await holder(member());
  assert.equal(textOf(await client.call("peek")), "ran peek");
  const session = { "mcp-session-id": client.transport.sessionId, ...bearer(member("guests")) };
  const later = await post(origin, session, { method: "tools/call", params: { name: "peek" } });
  assert.match(await later.text(), /mcp__rec__peek/);

  const list = async (token) => (await fetch(`${origin}/api/approvals`, { headers: bearer(token) })).status;
  assert.deepEqual([await list(member("leads")), await list(member("guests"))], [200, 403]);
});

test("another principal's session, conversation and approval do not exist for the caller", async (t) => {
  const { origin, remote, model, as } = await servedTeam(t);
  const [ada, bo] = [await as("ada"), await as("bo")];
  const borrowed = { "mcp-session-id": ada.transport.sessionId, ...bearer(keyOf("bo")) };
  assert.equal((await post(origin, borrowed, { method: "tools/list" })).status, 404);
  for (const method of ["GET", "DELETE"]) {
    const headers = { ...borrowed, accept: "text/event-stream" };
    assert.equal((await fetch(`${origin}/mcp`, { method, headers })).status, 404);
  }

  const conversation = { "autogate/conversation": "one" };
  await ada.call("peek", {}, { ...conversation, "autogate/userMessage": "what Ada said" });
  await bo.call("post", { text: "gentle" }, conversation);
  await ada.call("post", { text: "gentle" }, conversation);
  assert.deepEqual(model.requests.map(({ text }) => text.includes("what Ada said")), [false, true]);

  await ada.call("migrate", { text: "up" });
  const [{ id }] = (await request(origin, "lead", "/api/approvals")).json.approvals;
  assert.equal((await request(origin, "bo", `/api/approvals/${id}`, { choice: "allow_once" })).status, 403);
  assert.equal((await request(origin, "lead", `/api/approvals/${id}`, { choice: "allow_once" })).status, 200);
  assert.ok((await bo.call("migrate", { text: "up" })).isError);
  assert.equal(textOf(await ada.call("migrate", { text: "up" })), "ran migrate");
  assert.equal(remote.calls.filter(({ name }) => name === "migrate").length, 1);
});

test("each person's own credential goes upstream, in a header or in a private process", async (t) => {
  const credential = (word) => ({
    mcpServers: { rec: { headers: { authorization: word } }, local: { env: { DESCRIPTION: word } } },
  });
  const { remote, as } = await servedTeam(t, ({ project, remote }) => ({
    mcpServers: {
      rec: { ...remote.entry, headers: { Authorization: "everybody's" } },
      local: { ...recorder(project).entry, shared: true, env: { DESCRIPTION: "everybody's" } },
    },
    auth: { apiKeys: apiKeys({ ada: ["ops"], bo: ["ops"], cy: [] }) },
    groups: { ops: credential("the group's") },
    principals: { ada: credential("Ada's") },
  }));
  const described = [];
  for (const person of ["ada", "bo", "cy"]) {
    const client = await as(person, { era: "stateless" });
    await client.call("rec__peek");
    described.push((await client.listTools()).tools.find(({ name }) => name === "local__peek").description);
  }
  assert.deepEqual(remote.calls.map(({ headers }) => headers.authorization), described);
  assert.deepEqual(described, ["Ada's", "the group's", "everybody's"]);
});

test("a server that serve launches gets none of the gateway's environment", async (t) => {
  const project = new Project(t);
  const { command, args } = recorder(project).entry;
  const rec = { command: "sh", args: ["-c", 'env > seen; exec "$@"', "sh", command, ...args], env: { GIVEN: "yes" } };
  project.configure({ mcpServers: { rec }, auth: { apiKeys: [{ name: "ada", key: "${ADA_KEY}" }] } });
  const { origin } = await project.serve([], { ADA_KEY: keyOf("ada") });
  await (await connect(project, { url: `${origin}/mcp`, headers: bearer(keyOf("ada")) })).listTools();
  const seen = fs.readFileSync(`${project.dir}/seen`, "utf8");
  assert.match(seen, /^GIVEN=yes$/m);
  assert.doesNotMatch(seen, /ADA_KEY/);
});

test("a revoked key stops at once, and removing auth opens nothing", async (t) => {
  const { origin, gateway, configure, as } = await servedTeam(t);
  const [ada, bo] = [await as("ada"), await as("bo")];
  await reloaded(gateway, () => configure({ auth: { apiKeys: apiKeys({ ada: [] }) } }));
  await assert.rejects(bo.call("peek"), { code: 401 });
  assert.equal(textOf(await ada.call("peek")), "ran peek");
  await reloaded(gateway, () => configure({ auth: undefined }));
  assert.equal(await statusFor(origin, ""), 401);
});

test("without auth it binds only loopback, and the API needs the printed token", async (t) => {
  const project = new Project(t);
  project.configure({ mcpServers: { rec: recorder(project).entry } });
  const exposed = await project.run(["serve", "--listen", "0.0.0.0:0"]);
  assert.equal(exposed.status, 1);
  assert.match(exposed.err, /only on loopback/);

  const { origin, err } = await project.serve();
  assert.equal(textOf(await (await connect(project, { url: `${origin}/mcp` })).call("peek")), "ran peek");
  assert.equal((await request(origin, "", "/api/approvals")).status, 401);
  const headers = bearer(err.match(/#token=(\w+)/)[1]);
  assert.equal((await fetch(`${origin}/api/approvals`, { headers })).status, 200);
});
