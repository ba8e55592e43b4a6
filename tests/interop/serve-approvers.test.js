// A team's approvers: the approvals API, and signing in to the console.
import assert from "node:assert/strict";
import { test } from "node:test";

import { useBrowser } from "./support/browser.js";
import { connect, textOf } from "./support/clients.js";
import { post } from "./support/gated.js";
import { scriptedIssuer } from "./support/issuer.js";
import { eventually, Project } from "./support/project.js";
import { recorder } from "./support/recorder.js";
import { startRedis } from "./support/redis.js";
import { apiKeys, bearer, keyOf } from "./support/team.js";

const openPage = useBrowser();

async function team(project, { oidc, store } = {}) {
  const rec = recorder(project);
  const people = { bot: [], lead: ["leads"], chief: ["leads"] };
  project.configure({
    mcpServers: { rec: rec.entry },
    auth: { apiKeys: apiKeys(people), oidc, approvers: ["leads"] },
    approvals: { approverOnly: ["mcp__rec__post"] },
    store,
  });
  const { origin } = await project.serve();
  const api = async (name, path, body) => {
    const sent = body && { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
    const response = await fetch(`${origin}/api/${path}`, { headers: bearer(keyOf(name)), ...sent });
    return { status: response.status, ...(await response.json()) };
  };
  const clientOf = (name) => connect(project, { url: `${origin}/mcp`, headers: bearer(keyOf(name)) });
  return { origin, api, clientOf, rec };
}

test("only an approver answers, never for their own call, and only once", async (t) => {
  const project = new Project(t);
  const { api, clientOf, rec } = await team(project);
  const client = await clientOf("lead");
  await post(client, "a");
  const [{ id, principal, arguments: args }] = (await api("chief", "approvals")).approvals;
  assert.deepEqual([principal, args], ["lead", { text: "a" }]);
  assert.equal((await api("bot", "approvals")).status, 403);

  const yes = { choice: "allow_once" };
  for (const [name, which, body, status] of [
    ["stranger", id, yes, 401],
    ["bot", id, yes, 403],
    ["lead", id, yes, 403],
    ["chief", "nosuchid", yes, 404],
    ["chief", id, { choice: "allow_always" }, 400],
    ["chief", id, "yes", 400],
    ["chief", id, '{"choice": "reject", "choice": "allow_once"}', 400],
    ["chief", id, yes, 200],
    ["chief", id, { choice: "reject" }, 409],
  ]) {
    assert.equal((await api(name, `approvals/${which}`, body)).status, status, `${name} ${JSON.stringify(body)}`);
  }
  assert.equal((await post(await clientOf("bot"), "a")).isError, true);
  await Promise.all([post(client, "a"), post(client, "a")]);
  assert.equal(rec.calls().length, 1);
  assert.equal(project.decisions().find(({ decision }) => decision === "allow").approver, "chief");
});

test("a link to an approval leads through the identity provider and back to it", async (t) => {
  const project = new Project(t);
  const issuer = await scriptedIssuer(project);
  const { origin, api, clientOf } = await team(project, { oidc: { ...issuer.settings, clientId: "console" } });
  await eventually(async () => (await api("bot", "sign-in")).oidc);
  const client = await clientOf("bot");
  await post(client, "first");
  await post(client, "second");
  const { id } = (await api("lead", "approvals")).approvals[1];

  const page = await openPage(project, `${origin}/?code=planted&state=planted`);
  await page.getByText("not started in this tab").waitFor();
  await page.goto(`${origin}/#/approvals/${id}`);
  await page.getByRole("button", { name: "single sign-on" }).click();
  await page.getByText("ada is in no group of auth.approvers").waitFor();

  issuer.person = { sub: "grace", groups: ["leads"] };
  await page.getByRole("button", { name: "single sign-on" }).click();
  await page.locator("#question", { hasText: "second" }).getByRole("button", { name: "Approve" }).click();
  await page.getByText("Approved rec/post").waitFor();
  assert.equal(textOf(await post(client, "second")), "ran post");
  assert.equal(project.decisions().at(-1).approver, "grace");
  page.assertClean();
});

test("with a key, the console shows health, and rides out a Redis that is away", async (t) => {
  const project = new Project(t);
  const redis = await startRedis(project);
  const { origin, clientOf } = await team(project, { store: { redisUrl: redis.url } });
  const page = await openPage(project, origin);
  await page.getByLabel("API key").fill("wrong");
  await page.keyboard.press("Enter");
  await page.locator("#sign-in-problem").waitFor();
  await page.getByLabel("API key").fill(keyOf("lead"));
  await page.keyboard.press("Enter");
  await page.getByText("Nothing is waiting").waitFor();

  await redis.stop();
  await page.getByText("The queue is not live").waitFor();
  await redis.start();
  await page.locator("#trouble").waitFor({ state: "hidden" });
  const held = post(await clientOf("bot"), "a");
  await page.getByRole("button", { name: "Approve" }).click();
  assert.equal(textOf(await held), "ran post");

  await page.keyboard.press("4");
  await page.locator("#server-cards", { hasText: /rec\s*Up/ }).waitFor();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("API key").waitFor();
  page.assertClean();
});
