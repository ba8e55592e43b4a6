// The console on a laptop, in a real browser.
import assert from "node:assert/strict";
import { test } from "node:test";

import { consoleLink, useBrowser } from "./support/browser.js";
import { textOf } from "./support/clients.js";
import { gated, pendingApprovals, shell } from "./support/gated.js";
import { Project } from "./support/project.js";

const openPage = useBrowser();
const markup = '<img src=x onerror="alert(1)"><script>alert(2)</script>';
const answerable = (page, text) => page.locator("#question:not([inert]):has(.approve:enabled)", { hasText: text }).waitFor();

test("the queue is live, shows a diff and markup as text, and is answered by keyboard", async (t) => {
  const { client, project, ran, last } = await gated(t);
  const page = await openPage(project, await consoleLink(project));
  await page.getByText("Nothing is waiting").waitFor();
  assert.ok(!page.url().includes("token"));

  const edit = client.call("post", { text: `${markup}\u202e`, old_string: "a\nb\n", new_string: "a\nc\n" });
  await answerable(page, "rec/post");
  assert.equal(await page.locator("#question .line").first().textContent(), `${markup}\\u{202e}`);
  assert.deepEqual(await page.locator("#question :is(del, ins)").allTextContents(), ["b", "c"]);
  assert.equal(await page.locator("main :is(img[src=x], script)").count(), 0);

  const make = shell(client, "make docs");
  await page.locator("#queue code", { hasText: "make docs" }).waitFor();
  assert.equal(await page.title(), "(2) autogate");
  await page.keyboard.press("j");
  await answerable(page, "Bash(make docs)");
  await page.keyboard.down("y");
  assert.equal(textOf(await make), "ran run_command");
  assert.deepEqual([last().stage, last().approver], ["person", "operator"]);

  await answerable(page, "rec/post");
  await page.keyboard.down("y");
  await page.keyboard.press("n");
  assert.match(textOf(await edit), /rejected/, "a key that is still held down approves nothing more");
  await page.getByText("Nothing is waiting").waitFor();
  assert.deepEqual(ran(), ["make docs"]);
  page.assertClean();
});

test("no other call slips under the finger when the selected one is withdrawn", async (t) => {
  const { client, project } = await gated(t);
  const page = await openPage(project, await consoleLink(project));
  await page.getByText("Nothing is waiting").waitFor();
  const cancel = new AbortController();
  const first = client.callTool({ name: "post", arguments: { text: "first" } }, undefined, cancel);
  await answerable(page, "first");
  const second = client.call("post", { text: "second", padding: `${"x".repeat(100_000)}the end` });
  await page.locator("#queue a").nth(1).waitFor();
  cancel.abort();
  await assert.rejects(first);

  await page.getByText("This call is no longer waiting").waitFor();
  await page.keyboard.press("y");
  assert.equal((await pendingApprovals(project)).length, 1);
  await page.locator("#queue a").click();
  await page.getByRole("button", { name: "1 line not shown" }).click();
  await page.getByText("the end", { exact: true }).waitFor();
  await page.getByRole("button", { name: "Reject" }).click();
  assert.match(textOf(await second), /rejected/);
  page.assertClean();
});

test("decisions, charts, servers and trying a call", async (t) => {
  const { client, project, ran } = await gated(t, { judge: () => "allow", permissions: { deny: ["Bash(curl *)"] } });
  await client.call("peek");
  await client.call("post", { text: markup });
  await shell(client, "curl example.com");
  await shell(client, "git reset --hard");
  const page = await openPage(project, await consoleLink(project), { colorScheme: "dark" });
  await page.getByText("Nothing is waiting").waitFor();

  await page.keyboard.press("2");
  const rows = page.locator("#decision-rows tr");
  await rows.nth(3).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("ONERROR");
  await rows.nth(1).waitFor({ state: "detached" });
  for (const key of ["Escape", "j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("dialog").getByText(markup).waitFor();
  assert.match(await page.getByRole("dialog").innerText(), /Classifier, stage 1[^]*succeeded/);
  await page.keyboard.press("Escape");

  await page.keyboard.press("3");
  await page.getByRole("img", { name: "Who settled what: Fast path 1, Rules 1, Classifier 1, Guard 1" }).waitFor();
  assert.match(await page.locator(".figures").innerText(), /Settled at once\s+75%/);

  await page.keyboard.press("4");
  await page.getByRole("button", { name: "Check now" }).click();
  await page.getByRole("link", { name: "run_command shell" }).click();
  for (const [typed, said] of [
    ['{"command": "curl example.com"}', /It would be refused.*Bash\(curl \*\)/],
    ['{"command": "make"}', /The classifier would review it/],
    ['{"command": ', /The arguments are not JSON/],
  ]) {
    await page.getByLabel("Arguments, as JSON").fill(typed);
    await page.keyboard.press("Control+Enter");
    await page.locator("#verdict .note", { hasText: said }).waitFor();
  }
  assert.deepEqual([ran().length, project.decisions().length], [2, 4]);

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const dark = await background();
  await page.getByRole("button", { name: "Theme" }).click();
  assert.notEqual(await background(), dark);
  page.assertClean();
});

test("the API needs the token and takes nothing from other sites; the page has a strict CSP", async (t) => {
  const project = new Project(t);
  const { origin, hash } = new URL(await consoleLink(project));
  const authorization = `Bearer ${hash.split("=")[1]}`;
  for (const [path, headers, status] of [
    ["/api/approvals", { authorization }, 200],
    ["/api/approvals", {}, 401],
    ["/api/decisions", { authorization: "Bearer wrong" }, 401],
    ["/api/approvals", { authorization, origin: "https://other.example" }, 403],
    ["/api/approvals", { authorization, "sec-fetch-site": "cross-site" }, 403],
    ["/api/statistics?range=decade", { authorization }, 400],
    ["/console/missing.js", {}, 404],
  ]) {
    assert.equal((await fetch(origin + path, { headers })).status, status, `${path} ${Object.keys(headers)}`);
  }
  const policy = (await fetch(origin)).headers.get("content-security-policy");
  assert.match(policy, /default-src 'none'.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe/);
  assert.match((await project.run(["console", "--listen", "0.0.0.0:0"])).err, /only on loopback/);
});
