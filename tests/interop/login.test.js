// Remote servers that need OAuth.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { connect, textOf } from "./support/clients.js";
import { scriptedIssuer } from "./support/issuer.js";
import { autogate, eventually, Project } from "./support/project.js";
import { recorder } from "./support/recorder.js";
import { freePort } from "./support/ports.js";
import { modernRemote } from "./support/remote.js";

const yolo = { approvalMode: "yolo" };
const claimsIn = (authorization) => JSON.parse(Buffer.from(authorization.split(".")[1], "base64url"));
const echo = async (client) => textOf(await client.call("echo", { text: "hi" }));

/** The server `wiki`, which takes the issuer's tokens for it until `expireTokens`. */
async function guarded(t, entry) {
  const project = new Project(t);
  const issuer = await scriptedIssuer(project);
  const expired = new Set();
  const remote = await modernRemote(project);
  remote.intercept = ({ url, headers: { authorization } }, response) => {
    if (url === "/metadata") {
      return response.end(JSON.stringify({ resource: remote.url, authorization_servers: [issuer.url] }));
    }
    if (authorization && !expired.has(authorization) && claimsIn(authorization).aud === remote.url) return false;
    const challenge = `Bearer scope="read", resource_metadata="${new URL("/metadata", remote.url)}"`;
    return response.writeHead(401, { "www-authenticate": challenge }).end();
  };
  project.configure({ mcpServers: { wiki: { url: remote.url, ...entry } }, tools: yolo });
  const expireTokens = () => remote.requests.forEach(({ authorization }) => expired.add(authorization));
  const tokenRequests = () => issuer.requests.filter((path) => path === "/token").length;
  return { project, issuer, remote, expireTokens, tokenRequests };
}

/** The browser is a program that fetches the page, and so follows the issuer back. */
function logIn(project, ...args) {
  const BROWSER = project.write(`${project.root}/browser`, `#!${process.execPath}\nfetch(process.argv[2]);`, 0o700);
  return project.run(["login", ...args], { env: { BROWSER } });
}

test("a login's token serves the gateway, is the owner's alone, and is never shown", async (t) => {
  const { project, issuer, remote } = await guarded(t);
  await assert.rejects(connect(project), /needs you to sign in.*`autogate login wiki`/);
  const login = await logIn(project, "wiki", "--scope", "write");
  assert.equal(login.status, 0, login.err);
  assert.ok(issuer.requests.includes("/register"));

  const client = await connect(project);
  assert.equal(await echo(client), "hi");
  const { authorization } = remote.requests.at(-1);
  assert.equal(claimsIn(authorization).scope, "read write");

  const tokens = `${project.home}/.autogate/tokens`;
  assert.equal(fs.statSync(tokens).mode & 0o777, 0o700);
  for (const name of fs.readdirSync(tokens)) assert.equal(fs.statSync(`${tokens}/${name}`).mode & 0o777, 0o600);
  const shown = [login.out, login.err, client.err, JSON.stringify(project.audit())].join();
  assert.ok(!shown.includes(authorization.split(".")[2]));
});

test("gateways that meet an expired token together spend the refresh token once", async (t) => {
  const { project, expireTokens, tokenRequests } = await guarded(t);
  await logIn(project, "wiki");
  const clients = await Promise.all([connect(project), connect(project, { era: "stateless" })]);
  for (const expected of [2, 3]) {
    expireTokens();
    assert.deepEqual(await Promise.all([...clients, ...clients].map(echo)), ["hi", "hi", "hi", "hi"]);
    assert.equal(tokenRequests(), expected);
  }
});

test("a token is renewed before the server refuses it", async (t) => {
  const { project, issuer, tokenRequests } = await guarded(t);
  issuer.expiresIn = 1;
  await logIn(project, "wiki");
  const client = await connect(project);
  await eventually(async () => (await echo(client)) && tokenRequests() > 1);
});

test("when the grant is revoked, a call says what to do, and a new login needs no restart", async (t) => {
  const { project, issuer, expireTokens } = await guarded(t);
  await logIn(project, "wiki");
  const client = await connect(project);
  await echo(client);
  issuer.revokeGrants();
  expireTokens();
  await assert.rejects(echo(client), /`autogate login wiki`.*invalid_grant/);
  await logIn(project, "wiki");
  assert.equal(await echo(client), "hi");
});

test("a token belongs to its URL, and does not follow the name elsewhere", async (t) => {
  const { project, remote } = await guarded(t);
  assert.equal((await logIn(project, "--url", remote.url)).status, 0);
  assert.equal(await echo(await connect(project, { args: ["--url", remote.url] })), "hi");

  const other = await modernRemote(project);
  project.configure({ mcpServers: { wiki: { url: other.url } }, tools: yolo });
  await echo(await connect(project));
  assert.ok(other.requests.every(({ authorization }) => !authorization));
});

test("login waits for its own redirect, and reports a refusal", async (t) => {
  const { project } = await guarded(t);
  const login = project.start(autogate, ["login", "wiki", "--no-browser"]);
  const query = new URL(await eventually(() => login.out.match(/(http\S+)\n/)?.[1])).searchParams;
  assert.equal((await fetch(`${query.get("redirect_uri")}?code=stale&state=earlier`)).status, 400);
  await fetch(`${query.get("redirect_uri")}?error=access_denied&state=${query.get("state")}`);
  assert.equal(await login.ended, 1);
  assert.match(login.err, /refused: access_denied/);
});

test("login names what is wrong with its arguments", async (t) => {
  const mcpServers = { local: { command: "true" }, keyed: { url: "http://127.0.0.1:1", headers: { authorization: "k" } } };
  const project = new Project(t, { mcpServers });
  for (const [args, cause] of [[[], /name a server/], [["none"], /no server "none"/], [["local"], /local server/], [["keyed"], /Authorization header/]]) {
    const { status, err } = await project.run(["login", ...args]);
    assert.equal(status, 1);
    assert.match(err, cause);
  }
});

test("client credentials need no login, and their secret is not stored", async (t) => {
  const oauth = { clientId: "robot", clientSecret: "${SECRET}", clientCredentials: true };
  const { project, remote, expireTokens } = await guarded(t, { oauth });
  await assert.rejects(connect(project, { env: { SECRET: "wrong" } }), /refused the credentials.*invalid_grant/);
  const client = await connect(project, { env: { SECRET: "robot-secret" } });
  expireTokens();
  assert.equal(await echo(client), "hi");
  assert.equal(claimsIn(remote.requests.at(-1).authorization).sub, "robot");
  const tokens = `${project.home}/.autogate/tokens`;
  for (const name of fs.readdirSync(tokens)) assert.doesNotMatch(fs.readFileSync(`${tokens}/${name}`, "utf8"), /robot-secret/);
});

test("a laptop signs in to its team's gateway", async (t) => {
  const team = new Project(t);
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}/mcp`;
  const issuer = await scriptedIssuer(team, { audience: url });
  team.configure({ mcpServers: { rec: recorder(team).entry }, auth: { oidc: issuer.settings }, tools: yolo });
  const gateway = team.start(autogate, ["serve", "--listen", address]);
  await eventually(() => /listening on/.test(gateway.err));

  const laptop = new Project(t, { mcpServers: { team: { url } }, tools: yolo });
  const login = await logIn(laptop, "team");
  assert.equal(login.status, 0, login.err);
  assert.equal(textOf(await (await connect(laptop)).call("peek")), "ran peek");
  assert.match(team.decisions()[0].principal, /ada/);
});
